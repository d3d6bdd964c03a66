"""Pairs to JSON Lines, an object a line."""

import json
from collections.abc import Iterable
from pathlib import Path

from rejoinder.corpus.pairs import Pair


def write_jsonl(path: Path, pairs: Iterable[Pair]) -> None:
    encoder = json.JSONEncoder(ensure_ascii=False)
    with path.open("w", encoding="utf-8", newline="\n") as file:
        for pair in pairs:
            file.write(encoder.encode({name: value for name, value in pair._asdict().items() if value}) + "\n")
