"""Any number of pairs in little memory: in blocks, which go to a temporary file once they are many."""

import hashlib
import marshal
import tempfile
import threading
import weakref
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any, overload

import numpy as np
from numpy.typing import NDArray

from rejoinder.corpus.pairs import Pair
from rejoinder.errors import RejoinderError

BLOCK = 4096  # pairs
_BYTES_IN_MEMORY = 64 * 2**20
_STABLE_MARSHAL = 2  # later versions depend on which strings happen to be shared
_as_pair = partial(tuple.__new__, Pair)  # several times as quick as Pair._make


class Store:
    def __init__(self) -> None:
        self._file = tempfile.SpooledTemporaryFile(_BYTES_IN_MEMORY)  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        self._ends, self._lock, self._last = [0], threading.Lock(), (-1, list[tuple[Any, ...]]())
        self.digest = hashlib.sha256()

    def add(self, block: Sequence[Pair]) -> None:
        """Every block but the last must be whole."""
        data = marshal.dumps(list(zip(*block, strict=True)), _STABLE_MARSHAL)
        self.digest.update(data)
        try:
            self._ends.append(self._ends[-1] + self._file.write(data))
            self._file.flush()
        except OSError as error:
            raise RejoinderError(
                f"{tempfile.gettempdir()} cannot hold the corpus while it is worked on: {error.strerror}. "
                "Free some space there, or set TMPDIR to another folder."
            ) from error

    def columns(self, number: int) -> list[tuple[Any, ...]]:
        """A block's values, by field."""
        with self._lock:
            if self._last[0] != number:
                self._file.seek(self._ends[number])
                self._last = number, marshal.loads(self._file.read(self._ends[number + 1] - self._ends[number]))
            return self._last[1]


class Pairs(Sequence[Pair]):
    """Some rows of a store. Read them in order: a jump loads a block."""

    def __init__(self, store: Store, rows: NDArray[np.integer]) -> None:
        self.store, self.rows = store, rows

    def __len__(self) -> int:
        return len(self.rows)

    @overload
    def __getitem__(self, place: int) -> Pair: ...
    @overload
    def __getitem__(self, place: slice) -> "Pairs": ...
    def __getitem__(self, place: int | slice) -> "Pair | Pairs":
        if isinstance(place, slice):
            return Pairs(self.store, self.rows[place])
        number, offset = divmod(int(self.rows[place]), BLOCK)
        return Pair._make(column[offset] for column in self.store.columns(number))

    def __iter__(self) -> Iterator[Pair]:
        for rows in np.split(self.rows, np.diff(self.rows // BLOCK).nonzero()[0] + 1) if len(self) else ():
            block = list(zip(*self.store.columns(int(rows[0]) // BLOCK), strict=True))
            yield from map(_as_pair, map(block.__getitem__, (rows % BLOCK).tolist()))
