"""Telegram Desktop's JSON export, of one chat or of a whole account."""

from collections.abc import Iterable
from typing import Any

from rejoinder.corpus.conversations import Message, split_at_silences
from rejoinder.corpus.formats.cursor import Cursor
from rejoinder.corpus.formats.job import Items, Job
from rejoinder.corpus.pairs import clean
from rejoinder.corpus.times import column_seconds
from rejoinder.errors import RejoinderError


def read_telegram(job: Job) -> Items:
    cursor = Cursor(job.source)
    while cursor.peek():
        yield from _read_object(job, cursor, ("chats", "left_chats"))


def _read_object(job: Job, cursor: Cursor, inner: tuple[str, ...]) -> Items:
    """An account holds "chats", those hold a "list", and each chat in it holds "messages"."""
    for key in cursor.members():
        if key == "messages" and cursor.peek() == "[":
            yield from _read_chat(job, cursor.values())
        elif key not in inner:
            cursor.skip()
        elif cursor.peek() == "[":
            for _ in cursor.elements():
                yield from _read_object(job, cursor, ())
        else:
            yield from _read_object(job, cursor, ("list",) if key != "list" else ())


def _read_chat(job: Job, records: Iterable[Any]) -> Items:
    messages, times = [], []
    for number, record in enumerate(records, start=1):
        if not isinstance(record, dict):
            raise RejoinderError(f"{job.source.name}, message {number}: not a JSON object. Export the chat again.")
        if record.get("type") == "service":
            job.pass_over("system lines")
        elif "forwarded_from" in record:
            job.pass_over("forwarded messages")
        elif not (text := _text(record.get("text") or record.get("text_entities"))):
            job.pass_over("media placeholders")
        else:
            name, sender, id, parent = (
                clean(str(record.get(field) or "")) for field in ("from", "from_id", "id", "reply_to_message_id")
            )
            messages.append(Message(text, name or sender, sender, id, parent))
            times.append(str(record.get("date_unixtime") or record.get("date") or ""))
    return split_at_silences(messages, next(iter(column_seconds(times)), []), {})


def _text(value: Any) -> str:
    """Formatted text is a list of plain runs and of entities, such as links."""
    runs = (
        run.get("text") if isinstance(run, dict) else run for run in (value if isinstance(value, list) else [value])
    )
    return clean("".join(run for run in runs if isinstance(run, str)))
