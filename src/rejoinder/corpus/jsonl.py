"""JSON Lines: an object a line."""

import json
from collections.abc import Iterable, Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any

from rejoinder.corpus.lines import read_lines
from rejoinder.corpus.pairs import Needed, Pair, clean, locate_fields, missing_fields
from rejoinder.errors import RejoinderError

_DECODER = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=lambda _: None)  # 1.50 stays "1.50"
_locate = lru_cache(maxsize=64)(locate_fields)


def read_jsonl(path: Path, needed: Needed) -> Iterator[Pair]:
    for number, line in enumerate(read_lines(path), start=1):
        if not (line := line.strip().lstrip("\ufeff")):  # joined files keep their byte-order marks
            continue
        try:
            yield _pair(_DECODER.decode(line), needed)
        except (json.JSONDecodeError, RecursionError) as error:
            cause = f"{error.msg}, column {error.colno}" if isinstance(error, json.JSONDecodeError) else "too deep"
            raise RejoinderError(
                f"{path}, line {number}: not valid JSON ({cause}). Each line must hold one whole object."
            ) from error
        except RejoinderError as error:
            raise RejoinderError(f"{path}, line {number}: {error}") from error


def write_jsonl(path: Path, pairs: Iterable[Pair]) -> None:
    encoder = json.JSONEncoder(ensure_ascii=False)
    with path.open("w", encoding="utf-8", newline="\n") as file:
        for pair in pairs:
            file.write(encoder.encode({name: value for name, value in pair._asdict().items() if value}) + "\n")


def _pair(record: Any, needed: Needed) -> Pair:
    if not isinstance(record, dict):
        raise RejoinderError('not a JSON object. Write one on each line: {"post": "...", "reply": "..."}')
    places = _locate(tuple(record), needed)
    if places is None:
        raise RejoinderError(missing_fields("fields", list(record), needed) + " Rename or add them.")
    values = list(record.values())
    fields = {field: values[place] for field, place in places.items()}
    references = fields.pop("references", None) or []
    texts = {field: _text(field, value) for field, value in fields.items()}
    others = [_text("references", text) for text in (references if isinstance(references, list) else [references])]
    return Pair.of(texts, others)


def _text(field: str, value: Any) -> str:
    if value is not None and not isinstance(value, str):
        raise RejoinderError(f'"{field}" must be text, in quotes.')
    return clean(value or "")
