"""Indexes kept in the user's cache folder, one for each file or folder and tokenizer."""

import hashlib
import os
import tempfile
from contextlib import suppress
from pathlib import Path

import numpy as np
import platformdirs
import safetensors.numpy
from safetensors import SafetensorError

from rejoinder.candidates.index import Index
from rejoinder.corpus.readers import read_replies
from rejoinder.corpus.sources import files_under
from rejoinder.errors import RejoinderError
from rejoinder.models.model import Codec

_MOST_KEPT = 8
_LAYOUT = 3  # raise it when an index, or the way that files are read, changes


def cached_index(path: Path, codec: Codec) -> Index:
    """A stale or damaged index is built again, and one that cannot be written is done without."""
    reading = f"{_LAYOUT} {path.resolve()} {codec.text} {codec.tokenizer.to_json()}"
    name = hashlib.sha256(reading.encode(errors="surrogateescape")).hexdigest()[:32]
    entry, digest = platformdirs.user_cache_path("rejoinder") / "candidates" / f"{name}.safetensors", _digest(path)
    with suppress(OSError, SafetensorError, KeyError, ValueError):
        arrays = safetensors.numpy.load(entry.read_bytes())
        if arrays["digest"].tobytes() == digest:
            return Index.from_arrays(arrays)
    index = Index.build(read_replies(path), codec)
    with suppress(OSError):
        entry.parent.mkdir(mode=0o700, parents=True, exist_ok=True)  # it holds the user's text
        with tempfile.TemporaryDirectory(dir=entry.parent) as staging:
            written = Path(staging) / entry.name
            written.write_bytes(
                safetensors.numpy.save({**index.to_arrays(), "digest": np.frombuffer(digest, np.uint8)})
            )
            written.replace(entry)
        for old in sorted(entry.parent.glob("*.safetensors"), key=os.path.getmtime)[:-_MOST_KEPT]:
            old.unlink()
    return index


def _digest(path: Path) -> bytes:
    if path.is_dir():
        return hashlib.sha256(b"".join(os.fsencode(file) + _digest(file) for file in files_under(path))).digest()
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").digest()
    except OSError as error:
        raise RejoinderError(f"{path}: {error.strerror}.") from error
