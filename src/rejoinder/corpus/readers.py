"""The one way in for users' files."""

from collections.abc import Callable, Iterator
from pathlib import Path

from rejoinder.corpus.jsonl import read_jsonl
from rejoinder.corpus.lines import plain_suffix, read_lines
from rejoinder.corpus.pairs import Pair, clean
from rejoinder.corpus.tables import read_table
from rejoinder.errors import RejoinderError

Reader = Callable[[Path, bool], Iterator[Pair]]

READERS: dict[str, Reader] = {"jsonl": read_jsonl, "csv": read_table, "tsv": read_table}
_FORMAT_OF_SUFFIX = {
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".json": "jsonl",
    ".csv": "csv",
    ".tsv": "tsv",
    ".tab": "tsv",
    ".txt": "tsv",
}


def is_readable(path: Path) -> bool:
    return path.is_file() and plain_suffix(path) in _FORMAT_OF_SUFFIX


def read_pairs(path: Path, format: str | None = None, reply_needed: bool = True) -> list[Pair]:
    """Every row of the file, those with an empty side too."""
    if not path.exists():
        raise RejoinderError(f"{path}: no such file or folder.")
    format = format or _FORMAT_OF_SUFFIX.get(plain_suffix(path))
    if format is None:
        raise RejoinderError(
            f"{path}: cannot tell the format. The name must end in .jsonl, .csv or .tsv (or .gz after)."
        )
    if format.lower() not in READERS:
        raise RejoinderError(f'"{format}" is not a format. Choose from {", ".join(READERS)}.')
    return list(READERS[format.lower()](path, reply_needed))


def read_posts(path: Path) -> list[Pair]:
    """Posts to answer: the rows of a file of pairs, where replies may be absent, or the lines of any other file."""
    if plain_suffix(path) in _FORMAT_OF_SUFFIX.keys() - {".txt"}:
        posts = read_pairs(path, reply_needed=False)
    else:
        posts = [Pair(clean(line), "") for line in read_lines(path)]
    if not any(pair.post for pair in posts):
        raise RejoinderError(f"{path} holds no posts.")
    return posts
