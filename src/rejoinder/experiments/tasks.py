"""Which pairings of functions are trained on, which choose the settings, and which are learned from examples."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from rejoinder.corpus.pairs import Pair
from rejoinder.corpus.splits import Corpus
from rejoinder.errors import RejoinderError
from rejoinder.functions.inventory import Inventory
from rejoinder.functions.knowledge import SIDES
from rejoinder.functions.labels import completed

TRAINING, VALIDATION, TEST = 9, 4, 5  # tasks, as in the paper
_FEWEST_EXAMPLES = 4
_ENOUGH_EXAMPLES, _ENOUGH_POSTS = 64, 20

Grouped = dict[str, list[Pair]]


class Tasks(NamedTuple):
    training: list[str]  # each as "post function>reply function"
    validation: list[str]
    test: list[str]
    train: Grouped  # each task's different pairs
    valid: Grouped
    held_out: Grouped

    def corpus(self, source: str) -> Corpus:
        """Of the training tasks alone."""
        train, valid = ([pair for task in self.training for pair in pairs[task]] for pairs in (self.train, self.valid))
        return Corpus.from_pairs(source, train=train, valid=valid)

    def examples(self, task: str, count: int | None, draw: Sequence[int]) -> list[Pair]:
        """None is all that there are."""
        pool = list({pair[:2]: pair for pair in self.train[task]}.values())
        return [pool[row] for row in np.random.default_rng(draw).permutation(len(pool))[:count]]


def function_of_task(task: str) -> str:
    return task.partition(">")[2]


def labelled(corpus: Corpus) -> list[list[Pair]]:
    """The training, validation and held-out pairs, each with a function on both sides where it can get one."""
    splits = [list(corpus.train), list(corpus.valid), list(corpus.test or corpus.valid)]
    pairs, columns = [pair for split in splits for pair in split], []
    for side in SIDES:
        labels = completed(
            [getattr(pair, side) for pair in pairs], [getattr(pair, f"{side}_function") for pair in pairs]
        )
        inventory = Inventory.of(labels)  # one spelling of each name
        columns.append(map(inventory.name, inventory.numbers(labels).tolist()))
    whole = (
        pair._replace(post_function=post, reply_function=reply)
        for pair, post, reply in zip(pairs, *columns, strict=True)
    )
    return [[next(whole) for _ in split] for split in splits]


def choose_tasks(corpus: Corpus, named: Sequence[str]) -> Tasks:
    """The commonest train. The test tasks are those named, or else the next commonest that bring a new function."""
    train, valid, held_out = map(_grouped, labelled(corpus))
    ranked = sorted(train, key=lambda task: (-len(train[task]), task))
    teachable = [task for task in ranked if len({pair[:2] for pair in train[task]}) >= _FEWEST_EXAMPLES]
    by_name = {task.casefold(): task for task in teachable if held_out[task]}
    if unknown := [name for name in named if name.casefold() not in by_name]:
        raise RejoinderError(
            f'{corpus.source} has too few pairs of the task "{unknown[0]}". '
            f"Some that it has are: {', '.join(list(by_name.values())[:12]) or '(none)'}."
        )
    test = list(dict.fromkeys(by_name[name.casefold()] for name in named))
    rest = [task for task in teachable if task not in test]
    training = rest[: TRAINING if test else min(TRAINING, (len(rest) + 1) // 2)]
    spare = rest[len(training) :]
    test = test or _varied(spare, training, train, held_out, min(TEST, (len(spare) + 1) // 2))
    validation = _varied([task for task in spare if task not in test], training + test, train, valid, VALIDATION)
    if len(training) < 2 or not test or not any(valid[task] for task in training):
        raise RejoinderError(
            f"{corpus.source}: too few pairings of functions. This needs two to train on and one more to learn, each "
            "with training and held-out pairs. Give more pairs, in English or Chinese or with your own labels."
        )
    return Tasks(training, validation, test, train, valid, held_out)


def _grouped(pairs: Iterable[Pair]) -> Grouped:
    groups = defaultdict(list)
    for pair in pairs:
        if pair.reply_function:
            groups[f"{pair.post_function or ''}>{pair.reply_function}"].append(pair)
    return groups


def _varied(ranked: list[str], earlier: list[str], train: Grouped, measured: Grouped, count: int) -> list[str]:
    """First those with enough pairs, and among them those whose reply function no earlier task has."""
    chosen: list[str] = []

    def rank(task: str) -> tuple[bool, int]:
        scarce = len(train[task]) < _ENOUGH_EXAMPLES or len(measured[task]) < _ENOUGH_POSTS
        return scarce, [*map(function_of_task, earlier + chosen + chosen)].count(function_of_task(task))

    while len(chosen) < count and (left := [task for task in ranked if task not in chosen and measured[task]]):
        chosen.append(min(left, key=rank))
    return chosen
