"""Switchboard's tasks, what is left to train on, and trying a model on a task."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from judging import answers

import rejoinder
from rejoinder import Pair
from rejoinder.corpus.splits import Corpus
from rejoinder.corpus.words import words
from rejoinder.decoding.selection import really_differ
from rejoinder.evaluation.function_judges import CorpusJudges
from rejoinder.evaluation.measures import distinct

META_TRAIN = [
    "opinion>agree",
    "statement>statement",
    "statement>appreciate",
    "appreciate>statement",
    "yes-no-question>yes",
    "wh-question>statement",
    "statement>opinion",
    "statement>yes-no-question",
    "opinion>opinion",
]
HELD_OUT = {
    "valid": [
        "yes-no-question>affirm",
        "statement>declarative-question",
        "appreciate>opinion",
        "backchannel-question>statement",
    ],
    "test": [
        "statement>wh-question",
        "statement>backchannel-question",
        "yes-no-question>no",
        "open-question>statement",
        "opinion>yes-no-question",
    ],
}
NEVER_SEEN = {"wh-question", "backchannel-question", "no", "affirm", "declarative-question"}
RERANKING = {"off": {"temperature": 0.7, "seed": 0}, "on": {}}


def task_of(pair: Pair) -> str:
    return f"{pair.post_function}>{pair.reply_function}"


class Trial(NamedTuple):
    """One draw of examples for every task, and the replies to the tasks' posts."""

    examples: dict[str, list[Pair]]
    replies: dict[str, list[str]]


class Tasks:
    def __init__(self, folder: Path, split: str) -> None:
        self.corpus = Corpus.read([folder])
        self.judges = CorpusJudges(self.corpus.train)
        pairs = getattr(self.corpus, split)
        self.pairs = {task: [pair for pair in pairs if task_of(pair) == task] for task in HELD_OUT[split]}
        self.human = {task: [pair.reply for pair in pairs] for task, pairs in self.pairs.items()}

    def model(self, folder: Path, method: str, minutes: float, config: dict, backbone: str = "lstm") -> rejoinder.Bot:
        """Trained without any held-out task or never-seen function, unless the folder holds it already."""
        if folder.exists():
            return rejoinder.load(folder)
        train, valid = (list(filter(self._may_train_on, pairs)) for pairs in (self.corpus.train, self.corpus.valid))
        config = config | {"meta": config.get("meta", {}) | {"tasks": META_TRAIN}}
        corpus = replace(self.corpus, train=train, valid=valid, test=[])
        return rejoinder.train(corpus, out=folder, backbone=backbone, method=method, minutes=minutes, config=config)

    @staticmethod
    def _may_train_on(pair: Pair) -> bool:
        return pair.reply_function not in NEVER_SEEN and task_of(pair) not in HELD_OUT["valid"] + HELD_OUT["test"]

    def examples(self, count: int | None, draw: int) -> dict[str, list[Pair]]:
        """For each task, from its training pairs. A count of None is all."""
        pools = {task: [pair for pair in self.corpus.train if task_of(pair) == task] for task in self.pairs}
        orders = {task: np.random.default_rng(draw).permutation(len(pool)) for task, pool in pools.items()}
        return {task: [pool[row] for row in orders[task][:count]] for task, pool in pools.items()}

    def trials(
        self,
        bot: rejoinder.Bot,
        count: int | None,
        draw: int,
        ways: Sequence[str] = tuple(RERANKING),
        **options: object,
    ) -> tuple[dict, list[dict]]:
        """A trial with reranking off and one with it on, and what `adapt` reported."""
        trials, reports = {name: Trial({}, {}) for name in ways}, []
        for task, examples in self.examples(count, draw).items():
            pairs, function = self.pairs[task], task.partition(">")[2]
            taught = bot.adapt(examples, function=function, seed=draw, **options) if examples else bot
            reports += [taught.taught[function]] if examples else []
            asked = function if function in taught.functions else None
            for name, trial in trials.items():
                trial.examples[task] = examples
                trial.replies[task] = answers(taught, pairs, function=asked, **RERANKING[name])
        return trials, reports

    def figures(self, trial: Trial) -> dict[str, float]:
        """Accuracy is the mean over tasks. The rest are over all their replies together."""
        accuracy = {task: self.judges(task.partition(">")[2])(texts).mean() for task, texts in trial.replies.items()}
        beside = [(text, trial.examples[task]) for task, texts in trial.replies.items() for text in texts]
        return {
            "accuracy": np.mean([*accuracy.values()]),
            "copies": np.mean([any(text == pair.reply for pair in examples) for text, examples in beside]),
            "near_copies": np.mean([_is_near(text, examples) for text, examples in beside]),
            "distinct_2": distinct([words(text) for text, _ in beside], 2)(np.ones(len(beside))),
            "length": np.mean([len(words(text)) for text, _ in beside]),
            **accuracy,
        }


def _is_near(text: str, examples: Sequence[Pair]) -> bool:
    return not all(really_differ(text, pair.reply) for pair in examples)


def means(rows: Sequence[dict[str, float]]) -> dict[str, float]:
    return {name: float(np.mean([row[name] for row in rows])) for name in rows[0]}
