"""Records of JSON, YAML or Parquet: each a pair, a message or a whole conversation."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache, partial
from typing import Any

from rejoinder.corpus.conversations import Conversation, Message
from rejoinder.corpus.formats.columns import chosen_columns, locate, locate_message, missing, plain
from rejoinder.corpus.formats.job import Items, Job, of_turns
from rejoinder.corpus.formats.log import Log
from rejoinder.corpus.formats.rows import pair_maker
from rejoinder.corpus.formats.values import as_text, message_text
from rejoinder.corpus.pairs import Pair
from rejoinder.corpus.roles import Side, sides_of
from rejoinder.corpus.sources import Unrecognised
from rejoinder.errors import RejoinderError

# Fields that hold a conversation's messages.
NESTED = (
    *("messages", "conversations", "conversation", "dialog", "dialogue", "turns", "utterances"),
    *("comments", "chat", "completion"),
)
_IDS = ("conversationid", "dialogueid", "dialogid", "ticketid", "id")
_MOST_SHAPES = 1024
_locate_message = lru_cache(maxsize=64)(locate_message)

Shape = Callable[[dict[str, Any]], Iterable[Pair | Conversation]]


def read_records(job: Job, records: Iterable[tuple[int, Any]], unit: str) -> Items:
    """`records` come with their numbers, which messages count in `unit`s."""
    shapes: dict[tuple[str, ...], Shape] = {}
    log, recognised = Log(job), False
    for number, record in records:
        try:
            if isinstance(record, dict):
                if (shape := shapes.get(names := tuple(record))) is None:
                    if len(shapes) >= _MOST_SHAPES:
                        shapes.clear()
                    shape = shapes[names] = _shape(job, record, log)
                yield from shape(record)
            elif isinstance(record, list):
                job.format = (
                    "lccc" if job.format in ("json", "jsonl") and record and type(record[0]) is str else job.format
                )
                yield from _conversations(job, record, "")
            elif isinstance(record, str) and job.needed != "both":
                yield job.lone(record)
            elif recognised and job.format == "chatterbot":
                job.pass_over("texts outside a conversation")
            else:
                raise Unrecognised('not a JSON object. Write one for each pair: {"post": "...", "reply": "..."}')
        except RejoinderError as error:
            kind = RejoinderError if recognised else type(error)
            raise kind(f"{job.source.name}, {unit} {number}: {error}") from error
        recognised = True
    if log.texts:
        yield from log.conversations()


def _shape(job: Job, record: dict[str, Any], log: Log) -> Shape:
    """How to read the records that have these fields."""
    names, chosen = list(record), chosen_columns(job.reading)
    lists = {plain(name): name for name, value in record.items() if isinstance(value, list)}
    nested = next((lists[name] for name in NESTED if name in lists), None)
    places = locate(names, job.reading, job.needed)
    is_pair = places and {"post", "reply"} <= places.keys() and names[places["reply"]] != nested
    if nested and not is_pair:
        by_name = {plain(name): name for name in names}
        wanted = [plain(chosen["conversation"])] if "conversation" in chosen else _IDS
        id = next((by_name[name] for name in wanted if name in by_name), None)
        return partial(
            _nested,
            job,
            [lists["prompt"], nested] if plain(nested) == "completion" and "prompt" in lists else [nested],
            id,
        )
    if not places:
        if "tool_calls" in record or (log.texts and locate_message([*names, "text"]).keys() - {"text"}):
            return partial(_textless, job)
        raise Unrecognised(missing("fields", names, job.reading, job.needed))
    if "text" in places:
        _name_format(job, "convokit" if "reply-to" in record or "reply_to" in record else None)

        def add(record: dict[str, Any]) -> Iterable[Pair]:
            log.extend([list(record.values())], names, places)
            return ()

        return add
    _name_format(job, "alpaca" if "instruction" in record else None)
    make = pair_maker(places)
    return lambda record: (make(tuple(record.values())),)


def _textless(job: Job, record: dict[str, Any]) -> Iterable[Pair]:
    job.pass_over("messages without text")
    return ()


def _name_format(job: Job, format: str | None) -> None:
    if format and job.format in ("json", "jsonl"):
        job.format = format


def _nested(job: Job, fields: list[str], id: str | None, record: dict[str, Any]) -> Iterable[Pair | Conversation]:
    if not all(isinstance(record[field], list | None) for field in fields):
        raise RejoinderError(f'"{fields[-1]}" must be a list of messages.')
    turns = [turn for field in fields for turn in record[field] or ()]
    return _conversations(job, turns, as_text(record[id], id) if id else "")


def _conversations(job: Job, turns: Sequence[Any], id: str) -> Iterable[Pair | Conversation]:
    if not any(isinstance(turn, dict) for turn in turns):
        return (of_turns([as_text(turn, "a turn") for turn in turns], id),)
    if not all(isinstance(turn, dict) for turn in turns):
        raise RejoinderError("a conversation's messages must be all objects, or all texts.")
    _name_format(job, "sharegpt" if "value" in turns[0] else "openai" if "role" in turns[0] else None)
    chosen = {field: name for field, name in chosen_columns(job.reading).items() if field != "conversation"}
    for who, what in () if chosen else (("role", "content"), ("from", "value")):
        if all(len(turn) == 2 and what in turn and type(turn.get(who)) is str for turn in turns):  # most are this plain
            messages = [Message(message_text(turn[what]), turn[who], turn[who]) for turn in turns]
            return (Conversation(messages, id, _sides(frozenset(message.role for message in messages))),)
    names = tuple(dict.fromkeys(name for turn in turns for name in turn))
    if chosen:
        places = locate(names, {f"{field}_column": name for field, name in chosen.items()}, "both")  # type: ignore[arg-type]
    else:
        places = _locate_message(names) or locate(names, {}, "both")
    if not places:
        raise Unrecognised(missing("fields", names, job.reading, "both"))
    rows = [[turn.get(name) for name in names] for turn in turns]
    if "text" not in places:  # each turn is a post with its reply
        pairs = list(map(pair_maker(places), rows))
        messages = [
            Message(text, role, role)
            for pair in pairs
            for text, role in ((pair.post, "user"), (pair.reply, "assistant"))
        ]
        return (Conversation(messages, id, _sides(frozenset(("user", "assistant")))),)
    log = Log(job, id, whole_file=False)
    log.extend(rows, names, places)
    return log.conversations()


@lru_cache(maxsize=256)
def _sides(roles: frozenset[str]) -> dict[str, Side]:
    return sides_of(Counter(roles))
