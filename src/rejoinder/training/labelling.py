"""From a corpus to the codec, the numbered pairs, and what the model will know of functions."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from rejoinder.corpus.batches import Batch, Integers, Sequences
from rejoinder.corpus.pairs import Pair
from rejoinder.functions.classifier import MOST_STEPS, Classifier
from rejoinder.functions.completion import (
    UNKNOWN_LANGUAGE,
    Labeller,
    choose_labeller,
    complete_by_classifier,
    complete_by_rules,
)
from rejoinder.functions.inventory import UNKNOWN, Inventory
from rejoinder.functions.knowledge import ENOUGH_TO_STEER, Knowledge, Side
from rejoinder.functions.tasks import training_tasks
from rejoinder.models.model import Codec
from rejoinder.progress import Reporter
from rejoinder.training.budget import Budget

_RULES_SHARE = 0.1  # of the time that is left, for each side
_CLASSIFIER_STEPS_A_SECOND = 2  # of the whole budget
_FEWEST_CLASSIFIER_STEPS = 40


class _Labelled(NamedTuple):
    labeller: Labeller
    inventory: Inventory
    numbers: Integers
    rows: Integers  # those that were looked at


class Labelling:
    def __init__(self, codec: Codec, budget: Budget, generator: np.random.Generator, reporter: Reporter) -> None:
        self.codec, self.budget, self.generator, self.reporter = codec, budget, generator, reporter
        self.steps = int(np.clip(_CLASSIFIER_STEPS_A_SECOND * budget.seconds(), _FEWEST_CLASSIFIER_STEPS, MOST_STEPS))

    def __call__(
        self, pairs: Sequence[Pair], train: Batch, task_names: Sequence[str], functions: bool
    ) -> tuple[Codec, Batch, Knowledge]:
        """`train` holds the pairs' tokens. Without `functions`, none is read or given."""
        replies = self._side(pairs, "reply", train.replies, functions)
        posts = self._side(pairs, "post", train.posts, functions)
        train = replace(train, post_functions=posts.numbers, reply_functions=replies.numbers)
        classifiers: dict[Side, Classifier] = {"reply": self._classifier(train.replies, replies)}
        if posts.labeller == "classifier":
            classifiers["post"] = self._classifier(train.posts, posts)
        lengths = train.replies.lengths
        means = np.bincount(replies.numbers, lengths) / np.maximum(np.bincount(replies.numbers), 1)
        means[UNKNOWN] = lengths.mean()
        tasks = training_tasks(train, task_names, posts.inventory, replies.inventory)
        knowledge = Knowledge({"post": posts.labeller, "reply": replies.labeller}, classifiers, means.tolist(), tasks)
        if functions:
            self._report(replies, given=sum(bool(pair.reply_function) for pair in pairs))
        return replace(self.codec, post_functions=posts.inventory, reply_functions=replies.inventory), train, knowledge

    def _side(self, pairs: Sequence[Pair], side: Side, tokens: Sequences, functions: bool) -> _Labelled:
        texts, rows = [getattr(pair, side) for pair in pairs], np.arange(len(pairs))
        labels: list[str | None] = [getattr(pair, f"{side}_function") if functions else None for pair in pairs]
        labeller = choose_labeller(texts, labels) if functions else "none"
        if labeller == "classifier":
            labels = complete_by_classifier(self.codec.features, tokens, labels, self.generator, self.steps)
        elif labeller == "rules":
            # A budget too short to label every pair is too short to train on them all. The rest stay unknown.
            order, deadline = (
                self.generator.permutation(len(pairs)).tolist(),
                self.budget.part(_RULES_SHARE, 1).deadline,
            )
            completed = complete_by_rules(texts, labels, order, deadline)
            labels, rows = list(map(completed.get, range(len(pairs)))), np.array(sorted(completed))
        inventory = Inventory.of([labels[row] for row in rows.tolist()])
        return _Labelled(labeller, inventory, inventory.numbers(labels), rows)

    def _classifier(self, tokens: Sequences, side: _Labelled) -> Classifier:
        texts, numbers = tokens.select(side.rows), side.numbers[side.rows]
        return Classifier.fit(self.codec.features, texts, numbers, self.generator, self.steps)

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
            self.reporter.note(f"Under {ENOUGH_TO_STEER} pairs, so these may need rejoinder adapt: {listed}.")
