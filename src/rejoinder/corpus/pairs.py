"""The unit of every corpus, and the names that its fields go by in people's files."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Literal, NamedTuple

from rejoinder.errors import RejoinderError

# Earlier names win when a file has several.
_TEXT_NAMES = [
    ("post", "reply"),
    ("post", "response"),
    ("message", "reply"),
    ("message", "response"),
    ("prompt", "response"),
    ("prompt", "completion"),
    ("query", "response"),
    ("context", "response"),
    ("question", "answer"),
    ("source", "target"),
]
_LONE_REPLY_NAMES = [
    "text",
    "sentence",
    "utterance",
    "candidate",
    "suggestion",
    "replies",
    "responses",
    "answers",
    "candidates",
]
_OPTIONAL_NAMES = {
    "postfunction": "post_function",
    "replyfunction": "reply_function",
    "references": "references",
    "conversation": "conversation",
    "conversationid": "conversation",
}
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


def locate_fields(names: Sequence[str], needed: Needed) -> dict[str, int] | None:
    """Map the fields of a pair to their places among column names. None means that these are not such names."""
    plain = [re.sub(r"[\W_]+", "", name).casefold() for name in names]
    choices = [{post: "post", reply: "reply"} for post, reply in _TEXT_NAMES]
    if needed in ("reply", "either"):
        choices += [{reply: "reply"} for reply in [*(reply for _, reply in _TEXT_NAMES), *_LONE_REPLY_NAMES]]
    if needed in ("post", "either"):
        choices += [{post: "post"} for post, _ in _TEXT_NAMES]
    sides = next((sides for sides in choices if all(side in plain for side in sides)), None)
    if sides is None:
        return None
    wanted = sides | _OPTIONAL_NAMES
    for name in wanted:
        if plain.count(name) > 1:
            raise RejoinderError(f'"{names[plain.index(name)]}" is named twice. Remove or rename one of the two.')
    return {field: plain.index(name) for name, field in wanted.items() if name in plain}


def missing_fields(kind: str, names: Sequence[str], needed: Needed) -> str:
    shown = ", ".join(f'"{name[:40]}"' for name in names[:12] if name.strip()) or "(none)"
    lacks = {"both": 'a pair needs "post" and "reply"', "either": 'none is "text", "post" or "reply"'}
    lack = lacks.get(needed, f'none is "{needed}"')
    return f"found the {kind} {shown}, and {lack}."
