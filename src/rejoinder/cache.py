"""Arrays that are slow to make, kept in the user's cache folder."""

import hashlib
import os
from collections.abc import Callable
from contextlib import suppress

import numpy as np
import platformdirs
import safetensors.numpy
from safetensors import SafetensorError

from rejoinder.errors import RejoinderError
from rejoinder.files import write_whole

Arrays = dict[str, np.ndarray]

_MOST_KEPT = 8  # of a kind


def cached(kind: str, name: str, stamp: bytes, make: Callable[[], Arrays]) -> Arrays:
    """One entry for each name. It is made again if it is damaged or has another stamp, and need not be writable."""
    file_name = hashlib.sha256(name.encode(errors="surrogateescape")).hexdigest()[:32]
    entry = platformdirs.user_cache_path("rejoinder") / kind / f"{file_name}.safetensors"
    with suppress(OSError, SafetensorError, KeyError):
        arrays = safetensors.numpy.load(entry.read_bytes())
        if np.array_equal(arrays.pop("seal"), _seal(stamp, arrays)):
            return arrays
    arrays = make()
    with suppress(OSError, RejoinderError):
        entry.parent.mkdir(mode=0o700, parents=True, exist_ok=True)  # it may hold the user's text
        write_whole(entry, safetensors.numpy.save({**arrays, "seal": _seal(stamp, arrays)}))
        for old in sorted(entry.parent.glob("*.safetensors"), key=os.path.getmtime)[:-_MOST_KEPT]:
            old.unlink()
    return arrays


def as_bytes(data: bytes) -> np.ndarray:
    return np.frombuffer(data, np.uint8)


def _seal(stamp: bytes, arrays: Arrays) -> np.ndarray:
    return as_bytes(hashlib.sha256(b"".join([stamp, *(arrays[name].tobytes() for name in sorted(arrays))])).digest())
