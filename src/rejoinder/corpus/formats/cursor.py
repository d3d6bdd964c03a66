"""A walk through a JSON document of any size, which holds one record at a time."""

import json
import re
from collections.abc import Iterator
from typing import Any

from rejoinder.corpus.lines import byte_size, read_text
from rejoinder.corpus.sources import MAX_RECORD, Source, too_long
from rejoinder.errors import RejoinderError

DECODER = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=lambda _: None, strict=False)  # 1.50 stays
# What pasted JSON has around it: a Markdown fence, or a comment.
_SPACE = re.compile(r"(?:[\s\ufeff]+|```\w*|(?://|#).*)*+")
_LONGEST_TOKEN = 16  # characters: an error this near the end may be only where the text was cut
_DEEPEST = 100


def skip_space(text: str, start: int = 0) -> int:
    return _SPACE.match(text, start).end()  # type: ignore[union-attr]


class Cursor:
    def __init__(self, source: Source) -> None:
        self.name, self.blocks = source.name, read_text(source)
        self.text, self.at, self.line = "", 0, 1

    def peek(self) -> str:
        """The next character that is not a space, or "" at the end."""
        while True:
            end = skip_space(self.text, self.at)
            if end < len(self.text) - _LONGEST_TOKEN or not self._read_more():
                self.at = end
                return self.text[end : end + 1]

    def value(self) -> Any:
        self.peek()
        while True:
            try:
                value, end = DECODER.raw_decode(self.text, self.at)
            except RecursionError as error:
                raise self._invalid("too deep", self.at) from error
            except json.JSONDecodeError as error:
                cut = error.msg.startswith("Unterminated") or error.pos > len(self.text) - _LONGEST_TOKEN
                if cut and self._read_more():
                    continue
                raise self._invalid(error.msg, error.pos) from error
            if end > len(self.text) - _LONGEST_TOKEN and self._read_more():  # a number may go on
                continue
            if end - self.at > MAX_RECORD // 4 and byte_size(self.text[self.at : end]) > MAX_RECORD:
                raise too_long(self._where(self.at))
            self.at = end
            return value

    def elements(self) -> Iterator[None]:
        """Stops at each element of an array, which the caller must take."""
        return self._inside("[", "]")

    def values(self) -> Iterator[Any]:
        return (self.value() for _ in self.elements())

    def members(self) -> Iterator[str]:
        """Each key of an object, stopping at its value, which the caller must take."""
        for _ in self._inside("{", "}"):
            if self.peek() != '"':
                raise self._invalid("Expecting a name in double quotes", self.at)
            key = self.value()
            self._take(":")
            yield key

    def skip(self, depth: int = 0) -> None:
        if depth > _DEEPEST:
            raise self._invalid("too deep", self.at)
        if self.peek() not in ("[", "{"):
            self.value()
        else:
            for _ in self.elements() if self.peek() == "[" else self.members():
                self.skip(depth + 1)

    def _inside(self, opening: str, closing: str) -> Iterator[None]:
        self._take(opening)
        while self.peek() != closing:
            yield
            if self.peek() != closing:
                self._take(",")
        self.at += 1

    def _take(self, mark: str) -> None:
        if self.peek() != mark:
            raise self._invalid(f"Expecting '{mark}'", self.at)
        self.at += 1

    def _read_more(self) -> bool:
        """At least as much again as is left, so that a long record is parsed only a few times."""
        left = len(self.text) - self.at
        if left > MAX_RECORD + _LONGEST_TOKEN:
            raise too_long(self._where(self.at))
        more, size = [], 0
        while size <= left and (block := next(self.blocks, "")):
            more.append(block)
            size += len(block)
        if more:
            self.line += self.text.count("\n", 0, self.at)
            self.text, self.at = "".join([self.text[self.at :], *more]), 0
        return bool(more)

    def _where(self, place: int) -> str:
        line = self.line + self.text.count("\n", 0, place)
        return f"{self.name}, line {line}"

    def _invalid(self, cause: str, place: int) -> RejoinderError:
        return RejoinderError(f"{self._where(place)}: not valid JSON ({cause}). Mend it, or export the file again.")
