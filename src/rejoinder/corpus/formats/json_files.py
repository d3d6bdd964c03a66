"""JSON and JSON Lines."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

from rejoinder.corpus.folders import SPLIT_OF_NAME
from rejoinder.corpus.formats.columns import locate
from rejoinder.corpus.formats.cursor import DECODER, Cursor, skip_space
from rejoinder.corpus.formats.job import Items, Job
from rejoinder.corpus.formats.records import read_records
from rejoinder.corpus.lines import read_head, read_lines, read_text
from rejoinder.corpus.sources import Source, Unrecognised
from rejoinder.errors import RejoinderError

_TRAIN_KEY = re.compile(r'("|^)train(ing)?"?\s*:', re.I | re.M)


def read_json(job: Job) -> Items:
    by_line = _has_a_record_a_line(job)
    if job.format in ("json", "jsonl"):
        job.format = "jsonl" if by_line else "json"
    return read_records(job, _lines(job.source), "line") if by_line else _read_document(job)


def _has_a_record_a_line(job: Job) -> bool:
    head = read_head(job.source)
    first, _, rest = head[skip_space(head) :].partition("\n")
    first = first.strip()
    if job.format == "jsonl" and first != "{" and not first.startswith("["):
        return True
    try:
        DECODER.decode(first)
    except (ValueError, RecursionError):
        return False
    return skip_space(rest) < len(rest) or (job.format == "jsonl" and not re.match(r"\[\s*[\[{]", first))


def _lines(source: Source) -> Iterator[tuple[int, Any]]:
    decode = DECODER.raw_decode
    for number, line in enumerate(read_lines(source), start=1):
        if line := line.strip().lstrip("\ufeff"):  # joined files keep their byte-order marks
            try:
                record, end = decode(line)
                if end < len(line) and line[end:] != ",":
                    raise json.JSONDecodeError("Extra data", line, end)
            except (json.JSONDecodeError, RecursionError) as error:
                if skip_space(line) == len(line):
                    continue
                cause = f"{error.msg}, column {error.colno}" if isinstance(error, json.JSONDecodeError) else "too deep"
                raise RejoinderError(
                    f"{source.name}, line {number}: not valid JSON ({cause}). Each line must hold one whole object."
                ) from error
            yield number, record


def _read_document(job: Job) -> Items:
    cursor = Cursor(job.source)
    while mark := cursor.peek():
        if mark == "{":
            members = ((key, cursor.values() if cursor.peek() == "[" else cursor.value()) for key in cursor.members())
            yield from read_object(job, members)
        else:
            yield from read_records(job, enumerate(cursor.values(), start=1), "record")


def read_object(job: Job, members: Iterable[tuple[str, Any]]) -> Items:
    """An object of splits, one that wraps a list of records, one of records by id or of columns, or a single record.

    Its lists come as iterators.
    """
    rest: dict[str, Any] = {}
    given, refusal, found = job.split, None, False
    for key, value in members:
        if not isinstance(value, Iterator):
            rest[key] = value
        elif not isinstance(first := next(value, None), dict | list):
            rest[key] = [] if first is None else [first, *value]
        else:
            job.split = given or _split(key, job.source)
            try:
                yield from read_records(job, enumerate(chain([first], value), start=1), f'"{key}", record')
                found = True
            except Unrecognised as error:
                refusal = refusal or error
                job.pass_over("lists that hold no conversations")
                for _ in value:
                    pass
    job.split = given
    if found:
        return
    try:
        yield from read_records(job, enumerate(_records(job, rest), start=1), "record")
    except Unrecognised as error:
        raise refusal or error from None


def _split(key: str, source: Source) -> str | None:
    """With no training split beside them, the others are all that there is to train on."""
    split = SPLIT_OF_NAME.get(key.lower())
    if split in (None, "train"):
        return split
    text = ""
    return split if any(_TRAIN_KEY.search(text := text[-32:] + block) for block in read_text(source)) else None


def _records(job: Job, members: dict[str, Any]) -> Iterable[Any]:
    values = list(members.values())
    by_id = bool(values) and all(isinstance(value, dict) for value in values)
    lists = bool(values) and all(isinstance(value, list) for value in values)
    if (by_id or lists) and len(set(map(len, values))) == 1 and locate(list(members), job.reading, job.needed):
        columns = [[value.get(id) for id in values[0]] for value in values] if by_id else values  # as pandas writes
        return (dict(zip(members, row, strict=True)) for row in zip(*columns, strict=True))
    if lists and len(values) == 1 and job.needed != "both":
        return values[0]
    return values if by_id else [members]
