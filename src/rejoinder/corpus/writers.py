"""Records to a JSON Lines, CSV or TSV file, which appears whole or not at all."""

import csv
import json
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from rejoinder.corpus.pairs import Pair
from rejoinder.errors import RejoinderError
from rejoinder.files import check_writable, staged

_SEPARATORS = {".csv": ",", ".tsv": "\t", ".tab": "\t", ".txt": "\t"}
_JSON_LINES = (".jsonl", ".ndjson", ".json")


def check_file_destination(path: Path, force: bool, source: Path | None = None) -> None:
    if path.suffix.lower() not in (*_SEPARATORS, *_JSON_LINES):
        raise RejoinderError(f"{path}: cannot tell the format. The name must end in .jsonl, .csv or .tsv.")
    if source and source.exists() and path.exists() and path.samefile(source):
        raise RejoinderError(f"{path} is the file being read, whose other columns would be lost. Choose another --out.")
    check_writable(path, force)


def write_records(path: Path, records: Sequence[Mapping[str, object]]) -> None:
    separator = _SEPARATORS.get(path.suffix.lower())
    encoding = "utf-8-sig" if separator == "," else "utf-8"  # without the mark, Excel reads CSV in the local code page
    with staged(path) as staging, staging.open("w", encoding=encoding, newline="") as file:
        if separator:
            rows = ([_cell(value) for value in record.values()] for record in records)
            csv.writer(file, delimiter=separator).writerows([*map(list, records[:1]), *rows])
        else:
            encoder = json.JSONEncoder(ensure_ascii=False)
            file.writelines(encoder.encode(record) + "\n" for record in records)


def write_pairs(path: Path, pairs: Iterable[Pair]) -> None:
    """As JSON Lines, without the fields that are empty. Encoding value by value is twice as quick as whole records."""
    encode, keys = json.JSONEncoder(ensure_ascii=False).encode, [f'"{name}": ' for name in Pair._fields]
    with path.open("w", encoding="utf-8", newline="\n") as file:
        for pair in pairs:
            fields = [key + encode(value) for key, value in zip(keys, pair) if value]  # noqa: B905
            file.write(f"{{{', '.join(fields)}}}\n")


def _cell(value: object) -> str:
    """A space keeps a spreadsheet from running a text as a formula, and the readers trim it off again."""
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False) if value else ""
    return f" {text}" if text.startswith(("=", "+", "-", "@")) else text
