"""Records of JSON, YAML or Parquet: each a pair, a message or a whole conversation."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

from rejoinder.corpus.conversations import Conversation
from rejoinder.corpus.formats.columns import locate, locate_message, missing
from rejoinder.corpus.formats.job import Items, Job
from rejoinder.corpus.formats.log import Log
from rejoinder.corpus.formats.nested import id_field, message_fields, read_nested, read_turn_list
from rejoinder.corpus.formats.rows import pair_maker
from rejoinder.corpus.pairs import Pair
from rejoinder.corpus.sources import Unrecognised
from rejoinder.errors import RejoinderError

_MOST_SHAPES = 1024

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
                yield from read_turn_list(job, record, "")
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
    if len(log):
        yield from log.conversations()


def _shape(job: Job, record: dict[str, Any], log: Log) -> Shape:
    """How to read the records that have these fields."""
    names, nested = list(record), message_fields(record)
    places = locate(names, job.reading, job.needed)
    if nested and not (places and {"post", "reply"} <= places.keys() and names[places["reply"]] not in nested):
        return partial(read_nested, job, nested, id_field(names, job.reading))
    if not places:
        if "tool_calls" in record or (len(log) and locate_message([*names, "text"]).keys() - {"text"}):
            return partial(_textless, job)
        raise Unrecognised(missing("fields", names, job.reading, job.needed))
    if "text" in places:
        if "reply-to" in record or "reply_to" in record:
            job.name_format("convokit")

        def add(record: dict[str, Any]) -> Iterable[Pair]:
            log.extend([list(record.values())], names, places)
            return ()

        return add
    if "instruction" in record:
        job.name_format("alpaca")
    make = pair_maker(places)
    return lambda record: (make(tuple(record.values())),)


def _textless(job: Job, record: dict[str, Any]) -> Iterable[Pair]:
    job.pass_over("messages without text")
    return ()
