"""Giving a function to the texts that came without one. The labels that users brought are never changed."""

from collections.abc import Sequence
from typing import Literal

import numpy as np

from rejoinder.corpus.batches import Integers, Sequences
from rejoinder.functions.classifier import MOST_STEPS, Classifier
from rejoinder.functions.features import Features
from rejoinder.functions.inventory import TAXONOMY, UNKNOWN, Inventory
from rejoinder.functions.rules.language import is_known

Labeller = Literal["rules", "classifier", "none"]
Labels = Sequence[str | None]

UNKNOWN_LANGUAGE = "The labeller knows only English and Chinese, and this is neither"

_SAMPLE_AUC = 0.7  # labelled texts that are harder than this to tell from the rest are a sample of them


def choose_labeller(texts: Sequence[str], labels: Labels) -> Labeller:
    names = set(filter(None, labels))
    if all(map(TAXONOMY.number, names)) and is_known(texts):
        return "rules"
    return "classifier" if names else "none"


def complete_by_classifier(
    features: Features, texts: Sequences, labels: Labels, generator: np.random.Generator, steps: int = MOST_STEPS
) -> list[str | None]:
    inventory = Inventory.of(labels)
    numbers = inventory.numbers(labels)
    labelled = (numbers != UNKNOWN).nonzero()[0]
    if 2 <= len(labelled) < len(labels) and len(rows := _like_the_labelled(features, texts, numbers, generator, steps)):
        classifier = Classifier.fit(features, texts.select(labelled), numbers[labelled], generator, steps)
        numbers[rows] = classifier.log_probs(features, texts.select(rows)).argmax(axis=1)
    return [label or inventory.name(number) for label, number in zip(labels, numbers.tolist(), strict=True)]


def _like_the_labelled(
    features: Features, texts: Sequences, numbers: Integers, generator: np.random.Generator, steps: int
) -> Integers:
    """The unlabelled rows that should get a label.

    People either label a sample of their texts, or mark the few that have some function. In the second case most
    of the rest have none, and a classifier can tell the two groups apart on rows that it has not seen.
    """
    labelled = numbers != UNKNOWN
    shuffled = generator.permutation(len(texts))
    order = shuffled[np.argsort(labelled[shuffled], kind="stable")]
    likeness = np.empty(len(texts))
    for seen, unseen in [(order[::2], order[1::2]), (order[1::2], order[::2])]:
        flags = labelled[seen].astype(np.int64)
        classifier = Classifier.fit(features, texts.select(seen), flags, generator, steps // 4)
        likeness[unseen] = classifier.log_probs(features, texts.select(unseen))[:, 1]
    auc = np.searchsorted(np.sort(likeness[~labelled]), likeness[labelled]).mean() / np.count_nonzero(~labelled)
    is_sample = numbers.max() > 1 and auc < _SAMPLE_AUC
    return (~labelled & (is_sample | (likeness > np.median(likeness[labelled])))).nonzero()[0]
