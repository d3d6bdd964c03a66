"""A file's lines as text, whatever its compression and encoding."""

import gzip
import io
import zlib
from collections.abc import Iterator
from pathlib import Path

import chardet

from rejoinder.errors import RejoinderError

MAX_RECORD = 16 * 2**20


def plain_suffix(path: Path) -> str:
    """ ".jsonl" for both "a.jsonl" and "A.JSONL.GZ"."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def read_lines(path: Path) -> Iterator[str]:
    """Each line, with its line end."""
    data = _read_bytes(path)
    # The whole file is examined: a long start in plain ASCII says nothing about the rest.
    found = chardet.detect(
        data, encoding_era=chardet.EncodingEra.MODERN_WEB, max_bytes=len(data) + 1, no_match_encoding=None
    )
    if found["encoding"] is None:
        raise RejoinderError(f"{path} is not a text file. Save it as CSV, TSV or JSON Lines, in UTF-8.")
    try:
        yield from io.TextIOWrapper(io.BytesIO(data), found["encoding"])
    except UnicodeError as error:
        raise RejoinderError(f"{path} is not valid {found['encoding']}: {error}. Save it again as UTF-8.") from error


def _read_bytes(path: Path) -> bytes:
    """Stop at the first record past the limit, however much a compressed file would go on to unpack."""
    data, line_start = io.BytesIO(), 0
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as stream:
            while block := stream.read(2**20):
                ends = [place for place in (block.find(b"\n"), block.find(b"\r")) if place >= 0]
                if data.tell() + min(ends, default=len(block)) - line_start > MAX_RECORD:
                    number = data.getvalue().count(b"\n") + 1
                    raise RejoinderError(f"{path}, line {number}: longer than 16 MiB, the limit for one record.")
                if ends:
                    line_start = data.tell() + max(block.rfind(b"\n"), block.rfind(b"\r")) + 1
                data.write(block)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise RejoinderError(f"{path} is not a whole gzip file: {error}.") from error
    except OSError as error:
        raise RejoinderError(f"{path}: {error.strerror}.") from error
    return data.getvalue()
