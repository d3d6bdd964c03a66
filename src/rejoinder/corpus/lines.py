"""A file's lines as text, whatever its compression and encoding."""

import gzip
import io
import zlib
from collections.abc import Iterator
from pathlib import Path

import chardet

from rejoinder.errors import RejoinderError

MAX_RECORD = 16 * 2**20
_SAMPLE_BYTES = 2**20


def plain_suffix(path: Path) -> str:
    """ ".jsonl" for both "a.jsonl" and "A.JSONL.GZ"."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def read_lines(path: Path) -> Iterator[str]:
    """Yield each line with its line end."""
    number = 0
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as stream:
            buffered = io.BufferedReader(stream, _SAMPLE_BYTES)  # type: ignore[type-var]
            encoding = chardet.detect(
                buffered.peek(),
                max_bytes=_SAMPLE_BYTES,
                encoding_era=chardet.EncodingEra.MODERN_WEB,
                exclude_encodings=["ascii"],  # the rest of the file may not be
                no_match_encoding=None,
            )["encoding"]
            if encoding is None:
                raise RejoinderError(f"{path} is not a text file. Save it as CSV, TSV or JSON Lines, in UTF-8.")
            text = io.TextIOWrapper(buffered, encoding)
            while line := text.readline(MAX_RECORD + 1):
                number += 1
                if len(line) > MAX_RECORD // 4 and len(line.encode()) > MAX_RECORD:
                    raise RejoinderError(f"{path}, line {number}: longer than 16 MiB, the limit for one record.")
                yield line
    except UnicodeError as error:
        raise RejoinderError(f"{path}, after line {number}: not valid {encoding}. Save the file as UTF-8.") from error
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise RejoinderError(f"{path} is not a whole gzip file: {error}.") from error
    except OSError as error:
        raise RejoinderError(f"{path}: {error.strerror}.") from error
