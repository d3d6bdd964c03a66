"""A whole conversation in one record, as OpenAI, ShareGPT, LCCC and ChatterBot have it."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Any

from rejoinder.corpus.conversations import Conversation, Message
from rejoinder.corpus.formats.columns import Places, locate, locate_message, missing, plain
from rejoinder.corpus.formats.job import Job, of_turns
from rejoinder.corpus.formats.log import Log
from rejoinder.corpus.formats.rows import pair_maker
from rejoinder.corpus.formats.values import as_text, message_text
from rejoinder.corpus.reading import Reading
from rejoinder.corpus.roles import Side, sides_of
from rejoinder.corpus.sources import Unrecognised
from rejoinder.errors import RejoinderError

NESTED = (
    *("messages", "conversations", "conversation", "dialog", "dialogue", "turns", "utterances"),
    *("comments", "chat", "completion"),
)
_IDS = ("conversationid", "dialogueid", "dialogid", "ticketid", "id")
_PLAIN_FIELDS = {"openai": ("role", "content"), "sharegpt": ("from", "value")}


def message_fields(record: Mapping[str, Any]) -> list[str]:
    """The field that lists the record's messages, or the two of a prompt and its completion."""
    lists = {plain(name): name for name, value in record.items() if isinstance(value, list)}
    found = next((name for name in NESTED if name in lists), "")
    return [lists[name] for name in (("prompt", found) if found == "completion" else (found,)) if name in lists]


def id_field(names: Sequence[str], reading: Reading) -> str | None:
    by_name, chosen = {plain(name): name for name in names}, reading.get("conversation_column")
    return next((by_name[name] for name in ([plain(chosen)] if chosen else _IDS) if name in by_name), None)


def read_nested(job: Job, fields: list[str], id: str | None, record: Mapping[str, Any]) -> Iterable[Conversation]:
    turns: list[Any] = []
    for field in fields:
        if not isinstance(record[field], list | None):
            raise RejoinderError(f'"{field}" must be a list of messages.')
        turns += record[field] or ()
    return read_turn_list(job, turns, as_text(record[id], id) if id else "")


def read_turn_list(job: Job, turns: Sequence[Any], id: str) -> Iterable[Conversation]:
    objects = sum(isinstance(turn, dict) for turn in turns)
    if not objects:
        if turns:
            job.name_format("lccc")
        return (of_turns([as_text(turn, "a turn") for turn in turns], id),)
    if objects < len(turns):
        raise RejoinderError("a conversation's messages must be all objects, or all texts.")
    text, speaker = job.reading.get("text_column"), job.reading.get("speaker_column")
    for format, (who, what) in _PLAIN_FIELDS.items():
        if who in turns[0] and not text and not speaker:
            job.name_format(format)
            if all(len(turn) == 2 and what in turn and type(turn.get(who)) is str for turn in turns):  # as most are
                return (_with_roles([Message(message_text(turn[what]), turn[who], turn[who]) for turn in turns], id),)
    names = tuple(dict.fromkeys(name for turn in turns for name in turn))
    if not (places := _places(names, text, speaker)):
        raise Unrecognised(missing("fields", names, job.reading, "both"))
    rows = [[turn.get(name) for name in names] for turn in turns]
    if "text" in places:
        log = Log(job, id, whole_file=False)
        log.extend(rows, names, places)
        return log.conversations()
    exchanges = (zip(pair[:2], ("user", "assistant"), strict=True) for pair in map(pair_maker(places), rows))
    return (_with_roles([Message(said, role, role) for exchange in exchanges for said, role in exchange], id),)


@lru_cache(maxsize=64)
def _places(names: tuple[str, ...], text: str | None, speaker: str | None) -> Places | None:
    """Of a message, or of a post with its reply. A text with no speaker is a message here."""
    found = locate(names, {"text_column": text, "speaker_column": speaker}, "both")
    return found if found or text or speaker else locate_message(names)


def _with_roles(messages: list[Message], id: str) -> Conversation:
    return Conversation(messages, id, _sides(frozenset(message.role for message in messages)))


@lru_cache(maxsize=256)
def _sides(roles: frozenset[str]) -> dict[str, Side]:
    return sides_of(Counter(roles))
