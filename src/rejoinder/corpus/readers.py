"""The one way in for users' files."""

from collections.abc import Callable, Iterator
from pathlib import Path

from rejoinder.corpus.jsonl import read_jsonl
from rejoinder.corpus.lines import plain_suffix, read_lines
from rejoinder.corpus.pairs import Needed, Pair, clean
from rejoinder.corpus.reading import Reading
from rejoinder.corpus.tables import read_table
from rejoinder.errors import RejoinderError

Reader = Callable[[Path, Needed], Iterator[Pair]]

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


def read_pairs(path: Path, reading: Reading | None = None, needed: Needed = "both") -> list[Pair]:
    """Every row of the file, those with an empty side too."""
    if not path.exists():
        raise RejoinderError(f"{path}: no such file or folder.")
    format = (reading or {}).get("format") or _FORMAT_OF_SUFFIX.get(plain_suffix(path))
    if format is None:
        raise RejoinderError(
            f"{path}: cannot tell the format. The name must end in .jsonl, .csv or .tsv (or .gz after)."
        )
    if format.lower() not in READERS:
        raise RejoinderError(f'"{format}" is not a format. Choose from {", ".join(READERS)}.')
    return list(READERS[format.lower()](path, needed))


def read_rows(path: Path, reading: Reading) -> list[Pair]:
    """Pairs to score, those with an empty side too."""
    rows = read_pairs(path, reading)
    if not rows:
        raise RejoinderError(f"{path} holds no pairs. A pair is a post and a reply.")
    return rows


def read_posts(path: Path) -> list[Pair]:
    """Posts to answer, empty ones too."""
    posts = _read_side(path, "post")
    if not any(pair.post for pair in posts):
        raise RejoinderError(f"{path} holds no posts.")
    return posts


def read_texts(path: Path, reading: Reading) -> list[Pair]:
    """Rows to label, empty ones too: pairs, or texts that stand alone on either side."""
    rows = read_pairs(path, reading, "either") if reading.get("format") else _read_side(path, "either")
    if not any(row.post or row.reply for row in rows):
        raise RejoinderError(f"{path} holds no text.")
    return rows


def read_replies(path: Path) -> list[Pair]:
    """Replies to choose among, with their posts where the file has them."""
    replies = [pair for pair in _read_side(path, "reply") if pair.reply]
    if not replies:
        raise RejoinderError(f"{path} holds no replies.")
    if not any(pair.post for pair in replies) and all("\t" in pair.reply for pair in replies):
        raise RejoinderError(f"{path}: every line has a tab, so these look like pairs. Rename the file to end in .tsv.")
    return replies


def _read_side(path: Path, side: Needed) -> list[Pair]:
    """The rows of a file of pairs, where the other side may be absent, or the lines of any other file."""
    if plain_suffix(path) in _FORMAT_OF_SUFFIX.keys() - {".txt"}:
        return read_pairs(path, needed=side)
    return [Pair(clean(line), "") if side == "post" else Pair("", clean(line)) for line in read_lines(path)]
