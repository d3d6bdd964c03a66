"""YAML, as ChatterBot's corpus is. Every scalar stays text, so that No is not false."""

import re
from collections.abc import Iterator
from typing import Any

from rejoinder.corpus.formats.job import Items, Job
from rejoinder.corpus.formats.json_files import read_object
from rejoinder.corpus.formats.records import read_records
from rejoinder.corpus.lines import byte_size, read_passages
from rejoinder.corpus.sources import BLOCK, MAX_RECORD, Source, too_long
from rejoinder.errors import RejoinderError

_DEEPEST = 50
_FENCE = re.compile("^```", re.M)  # around pasted text


def read_chatterbot(job: Job) -> Items:
    import yaml

    try:
        for document in _documents(job.source):
            if isinstance(document, dict):
                members = (
                    (key, map(_mended, value) if isinstance(value, list) else value) for key, value in document.items()
                )
                yield from read_object(job, members)
            elif document:
                records = document if isinstance(document, list) else [document]
                yield from read_records(job, enumerate(map(_mended, records), start=1), "item")
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        where = job.source.name + (f", line {mark.line + 1}" if mark else "")
        cause = getattr(error, "problem", None) or getattr(error, "reason", "")
        raise RejoinderError(f"{where}: not valid YAML ({cause}). Put the text there in quotes.") from error


def _mended(turns: Any) -> Any:
    """YAML takes a turn with a colon in it for a mapping."""
    if not isinstance(turns, list) or not any(isinstance(turn, str) for turn in turns):
        return turns
    return [
        ", ".join(f"{key}: {value}" for key, value in turn.items()) if isinstance(turn, dict) else turn
        for turn in turns
    ]


class _Feed:
    """The parser's input, which stops when one scalar goes on past the limit."""

    def __init__(self, source: Source) -> None:
        self.name, self.passages, self.unparsed = source.name, filter(None, read_passages(source)), 0

    def read(self, size: int = -1) -> str:
        if self.unparsed > MAX_RECORD + 2 * BLOCK:
            raise too_long(self.name)
        passage = next(self.passages, "")
        self.unparsed += byte_size(passage)
        return _FENCE.sub("#", passage)


def _documents(source: Source) -> Iterator[Any]:
    """Built from the parser's events, to count what aliases would expand to and to bound the depth."""
    import yaml

    feed, size, repeated = _Feed(source), 0, 0
    anchors: dict[str | None, tuple[Any, int]] = {}
    unfinished: list[tuple[Any, list[Any], int]] = []  # each open collection's event and items, and the size before it
    event: Any
    value: Any
    for event in yaml.parse(feed, getattr(yaml, "CBaseLoader", yaml.BaseLoader)):
        feed.unparsed, before, where = 0, size, f"{source.name}, line {event.start_mark.line + 1}"
        if isinstance(event, yaml.CollectionStartEvent):
            unfinished.append((event, [], size))
            size += 1
            if len(unfinished) > _DEEPEST:
                raise RejoinderError(f"{where}: nested more than {_DEEPEST} deep, which no conversation is.")
            continue
        if isinstance(event, yaml.CollectionEndEvent):
            event, value, before = unfinished.pop()
            if isinstance(event, yaml.MappingStartEvent):
                value = _mapping(value, where)
        elif isinstance(event, yaml.ScalarEvent):
            value, size = event.value, size + byte_size(event.value) + 1
            if size - before > MAX_RECORD:
                raise too_long(where)
        elif isinstance(event, yaml.AliasEvent):
            if event.anchor not in anchors:
                raise RejoinderError(f"{where}: YAML takes *{event.anchor} for an alias. Put the text in quotes.")
            value, expanded = anchors[event.anchor]
            size, repeated = size + expanded, repeated + expanded
            if repeated > MAX_RECORD:
                raise RejoinderError(f"{where}: its aliases expand to more than 16 MiB, the limit. Write them out.")
        else:
            continue
        if event.anchor:
            anchors[event.anchor] = value, size - before
        if unfinished:
            unfinished[-1][1].append(value)
        else:
            yield value


def _mapping(items: list[Any], where: str) -> dict[str, Any]:
    """Files that were joined repeat their keys, and their lists are joined too."""
    mapping: dict[str, Any] = {}
    for key, value in zip(items[::2], items[1::2], strict=True):
        if not isinstance(key, str):
            raise RejoinderError(f"{where}: a key that is not text. Put the text there in quotes.")
        joined = isinstance(value, list) and isinstance(mapping.get(key), list)
        mapping[key] = mapping[key] + value if joined else value
    return mapping
