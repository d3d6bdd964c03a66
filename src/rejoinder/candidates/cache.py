"""Indexes kept in the user's cache folder, one for each file or folder and tokenizer."""

import hashlib
import os
from pathlib import Path

from rejoinder.cache import cached
from rejoinder.candidates.index import Index
from rejoinder.corpus.readers import read_replies
from rejoinder.corpus.sources import files_under
from rejoinder.errors import RejoinderError
from rejoinder.models.model import Codec

_LAYOUT = 3  # raise it when an index, or the way that files are read, changes


def cached_index(path: Path, codec: Codec) -> Index:
    name = f"{_LAYOUT} {path.resolve()} {codec.text} {codec.tokenizer.to_json()}"
    arrays = cached("candidates", name, _digest(path), lambda: Index.build(read_replies(path), codec).to_arrays())
    return Index.from_arrays(arrays)


def _digest(path: Path) -> bytes:
    if path.is_dir():
        return hashlib.sha256(b"".join(os.fsencode(file) + _digest(file) for file in files_under(path))).digest()
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").digest()
    except OSError as error:
        raise RejoinderError(f"{path}: {error.strerror}.") from error
