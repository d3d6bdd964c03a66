"""Where candidates come from, and keeping the last few ready."""

import os
import threading
from collections.abc import Iterable
from pathlib import Path

from rejoinder.candidates.cache import cached_index
from rejoinder.candidates.chooser import Chooser
from rejoinder.candidates.index import Index
from rejoinder.corpus.pairs import Pair, clean
from rejoinder.corpus.readers import read_replies
from rejoinder.corpus.sources import files_under
from rejoinder.errors import RejoinderError
from rejoinder.files import PathName
from rejoinder.models.model import Model

_KEPT_READY = 4


class Choosers:
    def __init__(self, model: Model) -> None:
        self.model, self.lock = model, threading.Lock()
        self.ready: list[tuple[object, Chooser]] = []  # the latest used first

    def __call__(self, candidates: PathName | Iterable[str | Pair]) -> Chooser:
        """A file is checked at every call, so a reply that is taken out of it is never suggested again."""
        source = Path(candidates) if isinstance(candidates, str | os.PathLike) else list(candidates)
        key = _stamp(source) if isinstance(source, Path) else source
        with self.lock:
            chooser = next((chooser for known, chooser in self.ready if known == key), None)
            chooser = chooser or Chooser(self.model, self._index(source))
            self.ready = [(key, chooser), *(entry for entry in self.ready if entry[1] is not chooser)][:_KEPT_READY]
        return chooser

    def _index(self, source: Path | list[str | Pair]) -> Index:
        if isinstance(source, Path):
            # A pipe can be read only once.
            return (
                cached_index(source, self.model.codec)
                if source.is_file() or source.is_dir()
                else Index.build(read_replies(source), self.model.codec)
            )
        pairs = [item if isinstance(item, Pair) else Pair("", item) for item in source]
        if not all(isinstance(pair.post, str) and isinstance(pair.reply, str) for pair in pairs):
            raise RejoinderError("Each candidate must be a text, or a Pair of texts.")
        pairs = [pair._replace(post=clean(pair.post), reply=clean(pair.reply)) for pair in pairs if pair.reply.strip()]
        if not pairs:
            raise RejoinderError("There are no candidates to choose from. Give at least one reply.")
        return Index.build(pairs, self.model.codec)


def _stamp(path: Path) -> object:
    if path.is_dir():
        return [path.absolute(), *map(_stamp, files_under(path))]
    try:
        status = path.stat()
    except OSError as error:
        raise RejoinderError(f"{path}: {error.strerror}.") from error
    return (
        path.absolute(),
        status.st_ino,
        *((status.st_size, status.st_mtime_ns, status.st_ctime_ns) if path.is_file() else ()),
    )
