"""The unit of every corpus."""

import re
from collections.abc import Iterable, Mapping
from typing import Literal, NamedTuple

from rejoinder.errors import RejoinderError

Needed = Literal["post", "reply", "both", "either"]  # the side that a file must have
_SURROGATE = re.compile("[\ud800-\udfff]")


class Pair(NamedTuple):
    post: str
    reply: str
    post_function: str | None = None
    reply_function: str | None = None
    references: tuple[str, ...] = ()  # other good replies to the post
    conversation: str | None = None

    @classmethod
    def of(cls, fields: Mapping[str, str], references: Iterable[str] = ()) -> "Pair":
        """An optional field that is absent or empty is unknown."""
        return cls(
            fields.get("post", ""),
            fields.get("reply", ""),
            fields.get("post_function") or None,
            fields.get("reply_function") or None,
            tuple(filter(None, references)),
            fields.get("conversation") or None,
        )


def clean(text: str) -> str:
    """Trim the text, make its line ends plain, and mark any half character, which no tokenizer accepts."""
    text = text.strip().replace("\r\n", "\n")
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)


def as_pairs(given: Iterable[Pair | tuple[str, str]]) -> list[Pair]:
    """Pairs from Python, checked and cleaned as a file's are."""
    pairs = []
    for number, pair in enumerate(given, start=1):
        if not isinstance(pair, tuple | list) or [isinstance(text, str) for text in pair[:2]] != [True, True]:
            raise RejoinderError(f"Pair {number} is not a post and a reply. Give a list of such pairs of texts.")
        whole = pair if isinstance(pair, Pair) else Pair(*pair[:2])
        pairs.append(whole._replace(post=clean(whole.post), reply=clean(whole.reply)))
    return pairs
