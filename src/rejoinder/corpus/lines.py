"""A file as a stream of text, whatever its encoding."""

import codecs
import io
import re
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from itertools import chain

from rejoinder.corpus.sources import BLOCK, MAX_RECORD, Source, Unrecognised, too_long
from rejoinder.errors import RejoinderError

_BEYOND_ASCII = re.compile(rb"[\x00\x80-\xff]")  # UTF-16 without a byte-order mark shows in its zeros
_CONTEXT = 256  # bytes of ASCII that the detector sees before the first such byte


def read_text(source: Source) -> Generator[str, None, None]:
    """Blocks of text, with plain line ends.

    The encoding is detected at the first byte beyond ASCII, since a long start in ASCII says nothing about the rest.
    """
    line_ends, decoder = io.IncrementalNewlineDecoder(None, translate=True), None
    line, first = 1, True
    with source.open() as stream:
        while True:
            block = stream.read(BLOCK)
            if source.encoding is None and (not block.isascii() or b"\0" in block):
                block += stream.read(BLOCK)
                source.encoding = _detect(block, source.name)
            if decoder is None and source.encoding:
                decoder = codecs.getincrementaldecoder(source.encoding)()
            try:
                text = decoder.decode(block, not block) if decoder else block.decode("ascii")
            except UnicodeError as error:
                line += block.count(b"\n", 0, getattr(error, "start", 0))
                raise RejoinderError(
                    f"{source.name}, line {line}: not valid {source.encoding}. "
                    "Name the right encoding with --encoding, or save the file again as UTF-8."
                ) from error
            text = line_ends.decode(text.lstrip("\ufeff") if first else text, not block)
            line, first = line + text.count("\n"), False
            if text:
                yield text
            if not block:
                return


def read_head(source: Source) -> str:
    with closing(read_text(source)) as blocks:
        return next(blocks, "")


def read_passages(source: Source) -> Iterator[str]:
    """Blocks of whole lines. Stops at the first line past the limit, however much more a file would unpack to."""
    unfinished: list[str] = []
    size, line = 0, 1
    for block in read_text(source):
        size += byte_size(block.partition("\n")[0])
        if size > MAX_RECORD:
            raise too_long(f"{source.name}, line {line}")
        if end := block.rfind("\n") + 1:
            yield "".join([*unfinished, block[:end]])
            unfinished, size, line = [], byte_size(block[end:]), line + block.count("\n")
        unfinished.append(block[end:])
    yield "".join(unfinished)


def read_lines(source: Source) -> Iterator[str]:
    """Each line, with its line end."""
    return split_lines(read_passages(source))


def split_lines(passages: Iterable[str]) -> Iterator[str]:
    return chain.from_iterable(map(io.StringIO, passages))


def byte_size(text: str) -> int:
    return len(text) if text.isascii() else len(text.encode(errors="replace"))


def _detect(block: bytes, name: str) -> str:
    import chardet

    beyond = _BEYOND_ASCII.search(block)
    sample = block[max(0, beyond.start() - _CONTEXT) if beyond else 0 :]
    found = chardet.detect(
        sample, encoding_era=chardet.EncodingEra.MODERN_WEB, prefer_superset=True, no_match_encoding=None
    )
    if found["encoding"] is None:
        raise Unrecognised(f"{name} is not a text file, nor Excel or Parquet. Save it as CSV or JSON Lines, in UTF-8.")
    return "utf-8" if sample.isascii() and not found["encoding"].lower().startswith("utf") else found["encoding"]
