"""Labelling texts as training would, with no model."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rejoinder.corpus.batches import Sequences
from rejoinder.corpus.pairs import Pair
from rejoinder.corpus.tokenizer import END, LONGEST_TOKEN, Tokenizer
from rejoinder.functions.completion import Labels, choose_labeller, complete_by_classifier
from rejoinder.functions.features import Features
from rejoinder.functions.knowledge import SIDES, Side
from rejoinder.functions.labeller import functions_of
from rejoinder.settings import TextSettings


class Label(NamedTuple):
    text: str
    function: str | None  # None for an empty text, another language, or none of the user's own functions
    side: Side | None = None  # of a pair


def completed(texts: Sequence[str], labels: Labels) -> list[str | None]:
    labeller = choose_labeller(texts, labels)
    if labeller == "rules":
        ruled = iter(functions_of([text for text, label in zip(texts, labels, strict=True) if not label]))
        return [label or next(ruled) for label in labels]
    rows = [row for row, text in enumerate(texts) if text]
    if labeller == "none" or all(labels[row] for row in rows):
        return list(labels)
    window = TextSettings.reply_window
    starts = [texts[row][: window * LONGEST_TOKEN] for row in rows]
    tokenizer = Tokenizer.train(list(dict.fromkeys(starts)), TextSettings.vocabulary)
    tokens = Sequences.of([[*ids[:window], END] for ids in tokenizer.encode(starts)])
    given, generator = [labels[row] for row in rows], np.random.default_rng(0)
    found = dict(zip(rows, complete_by_classifier(Features(tokenizer.texts), tokens, given, generator), strict=True))
    return [found.get(row, label) for row, label in enumerate(labels)]


def label_rows(rows: Sequence[Pair], keep: bool) -> list[Label]:
    """A label for each row or, where the rows are pairs, for each side in turn. `keep` keeps those that are given."""
    sides = [side for side in SIDES if any(getattr(row, side) for row in rows)] or ["reply"]
    columns = []
    for side in sides:
        texts = [getattr(row, side) for row in rows]
        functions = completed(texts, [getattr(row, f"{side}_function") if keep else None for row in rows])
        columns.append(
            [Label(*found, side if len(sides) > 1 else None) for found in zip(texts, functions, strict=True)]
        )
    return [label for row in zip(*columns, strict=True) for label in row]


def as_records(rows: Sequence[Pair], labels: Sequence[Label]) -> list[dict[str, object]]:
    """To be written to a file: the pairs with their functions, or else each text with its own."""
    if len(labels) == len(rows):
        return [{"text": label.text, "function": label.function} for label in labels]
    pairs = zip(rows, labels[::2], labels[1::2], strict=True)
    records = [row._replace(post_function=post.function, reply_function=reply.function) for row, post, reply in pairs]
    fields = [name for place, name in enumerate(Pair._fields) if place < 4 or any(row[place] for row in rows)]
    return [{name: getattr(record, name) for name in fields} for record in records]
