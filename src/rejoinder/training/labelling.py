"""From a corpus to the codec, the numbered pairs, and what the model will know of functions."""

import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from rejoinder.corpus.batches import Batch, Integers, Sequences, spread
from rejoinder.corpus.pairs import Pair
from rejoinder.functions.classifier import MOST_STEPS, Classifier
from rejoinder.functions.completion import UNKNOWN_LANGUAGE, Labeller, choose_labeller, complete_by_classifier
from rejoinder.functions.inventory import UNKNOWN, Inventory
from rejoinder.functions.knowledge import ENOUGH_TO_STEER, SIDES, Knowledge, Side
from rejoinder.functions.labeller import function_of
from rejoinder.functions.tasks import training_tasks
from rejoinder.models.model import Codec
from rejoinder.progress import Reporter

# Pairs, for each second of the budget: more than two cores train on in it. Labelling takes under a tenth of it.
_LABELLED_A_SECOND = 1500
_FEWEST_LABELLED = 20_000
_CLASSIFIER_STEPS_A_SECOND = 2  # of the whole budget
_FEWEST_CLASSIFIER_STEPS = 40
_SAMPLED_FOR_LANGUAGE = 5000
_REMEMBERED_TEXTS = 2**16  # a turn is both a reply and the next post, and stock phrases come often

Labels = list[str | None]


class _Labelled(NamedTuple):
    labeller: Labeller
    inventory: Inventory
    numbers: Integers
    rows: Integers  # those that were looked at


def rows_to_label(total: int, seconds: float, generator: np.random.Generator) -> Integers:
    """A budget too short to label every pair is too short to train on them all. These come first in training."""
    return np.sort(generator.permutation(total)[: max(int(_LABELLED_A_SECOND * seconds), _FEWEST_LABELLED)])


def pairs_at(pairs: Sequence[Pair], rows: Integers) -> Iterator[Pair]:
    return map(pairs.__getitem__, rows.tolist())


class Labelling:
    def __init__(
        self, codec: Codec, rows: Integers, seconds: float, generator: np.random.Generator, reporter: Reporter
    ) -> None:
        """Only `rows` are given a label where they have none."""
        self.codec, self.rows, self.generator, self.reporter = codec, rows, generator, reporter
        self.steps = int(np.clip(_CLASSIFIER_STEPS_A_SECOND * seconds, _FEWEST_CLASSIFIER_STEPS, MOST_STEPS))

    def __call__(
        self, pairs: Sequence[Pair], train: Batch, task_names: Sequence[str], functions: bool
    ) -> tuple[Codec, Batch, Knowledge]:
        """`train` holds the pairs' tokens. Without `functions`, none is read or given."""
        labels: dict[Side, Labels] = _given(pairs) if functions else {side: [None] * len(pairs) for side in SIDES}
        given, sample = sum(map(bool, labels["reply"])), spread(pairs, _SAMPLED_FOR_LANGUAGE)
        labellers: dict[Side, Labeller] = {
            side: choose_labeller([getattr(pair, side) for pair in sample], labels[side]) if functions else "none"
            for side in SIDES
        }
        self._apply_rules(pairs, {side: labels[side] for side in SIDES if labellers[side] == "rules"})
        replies = self._side(labellers["reply"], labels["reply"], train.replies)
        posts = self._side(labellers["post"], labels["post"], train.posts)
        train = replace(train, post_functions=posts.numbers, reply_functions=replies.numbers)
        classifiers: dict[Side, Classifier] = {"reply": self._classifier(train.replies, replies)}
        if posts.labeller == "classifier":
            classifiers["post"] = self._classifier(train.posts, posts)
        lengths = train.replies.lengths
        means = np.bincount(replies.numbers, lengths) / np.maximum(np.bincount(replies.numbers), 1)
        means[UNKNOWN] = lengths.mean()
        tasks = training_tasks(train, task_names, posts.inventory, replies.inventory)
        knowledge = Knowledge(labellers, classifiers, means.tolist(), tasks)
        if functions:
            self._report(replies, given)
        return replace(self.codec, post_functions=posts.inventory, reply_functions=replies.inventory), train, knowledge

    def _apply_rules(self, pairs: Sequence[Pair], labels: dict[Side, Labels]) -> None:
        rule = lru_cache(_REMEMBERED_TEXTS)(function_of)
        for row, pair in zip(self.rows.tolist(), pairs_at(pairs, self.rows), strict=True) if labels else ():
            for side, column in labels.items():
                column[row] = column[row] or rule(getattr(pair, side))

    def _side(self, labeller: Labeller, labels: Labels, tokens: Sequences) -> _Labelled:
        rows = np.union1d(self.rows, np.flatnonzero(list(map(bool, labels))))
        seen = [labels[row] for row in rows.tolist()]
        if labeller == "classifier" and not all(seen):
            seen = complete_by_classifier(self.codec.features, tokens.select(rows), seen, self.generator, self.steps)
        inventory, numbers = Inventory.of(seen), np.full(len(labels), UNKNOWN, dtype=np.int64)
        numbers[rows] = inventory.numbers(seen)
        return _Labelled(labeller, inventory, numbers, rows)

    def _classifier(self, tokens: Sequences, side: _Labelled) -> Classifier:
        texts = tokens if len(side.rows) == len(tokens) else tokens.select(side.rows)
        return Classifier.fit(self.codec.features, texts, side.numbers[side.rows], self.generator, self.steps)

    def _report(self, replies: _Labelled, given: int) -> None:
        counts = replies.inventory.counts
        if replies.labeller == "none":
            self.reporter.note(
                f"{UNKNOWN_LANGUAGE}, so training goes on without functions. "
                "To steer by your own, label some pairs in a reply_function column."
            )
        elif added := sum(counts.values()) - given:
            by = "the built-in labeller" if replies.labeller == "rules" else f"a classifier of your {given:,} labels"
            self.reporter.note(f"{added:,} replies got their function from {by}.")
        if rare := [name for name, count in counts.items() if count < ENOUGH_TO_STEER]:
            listed = ", ".join(map(repr, rare[:20])) + (", ..." if len(rare) > 20 else "")
            self.reporter.note(
                f"Functions with under {ENOUGH_TO_STEER} pairs may steer poorly until rejoinder adapt teaches them: "
                f"{listed}."
            )


def _given(pairs: Sequence[Pair]) -> dict[Side, Labels]:
    """With one string for each name, however many pairs have it."""
    posts: Labels = []
    replies: Labels = []
    for pair in pairs:
        posts.append(pair.post_function and sys.intern(pair.post_function))
        replies.append(pair.reply_function and sys.intern(pair.reply_function))
    return {"post": posts, "reply": replies}
