"""Measures of each method on each task. All take weights for the posts of every task, so means can be resampled."""

import zlib
from collections.abc import Mapping, Sequence
from itertools import accumulate, chain, pairwise
from statistics import fmean

import numpy as np

from rejoinder.corpus.words import words
from rejoinder.evaluation.headings import ACCURACY, COPIES
from rejoinder.evaluation.judges import judged_measures
from rejoinder.evaluation.measures import Measure, distinct, mean, reply_measures
from rejoinder.experiments.claims import Measured, mean_of
from rejoinder.experiments.few_shot import Trials

MEAN = "mean of the tasks"
STAND_INS = (ACCURACY, "lift", "fluency", "distinct_2")  # for accuracy, relevance, fluency and informativeness
_SHOWN = (*STAND_INS, COPIES, "length")

ByTask = list[list[str]]  # replies


def measures_by_task(trials: Trials, replies: Mapping[str, Sequence[ByTask]]) -> dict[str, Measured]:
    """From each method's replies in each of its teachings. The mean of the tasks comes first."""
    judge, texts = trials.study.judge, [list(chain(*by_task)) for draws in replies.values() for by_task in draws]
    judged = iter(judged_measures(judge, trials.test_posts, texts) if judge else [{} for _ in texts])
    measured: dict[str, Measured] = {task: {} for task in (MEAN, *trials.tasks.test)}
    for name, draws in replies.items():
        found = [_of_one_teaching(trials, by_task, next(judged)) for by_task in draws]
        for task, methods in measured.items():
            methods[name] = {key: over_draws([each[task][key] for each in found]) for key in found[0][task]}
    return measured


def over_draws(measures: Sequence[Measure]) -> Measure:
    """Their mean. Each resample of the posts also resamples the teachings, whose luck is often the larger."""

    def measure(weights: np.ndarray) -> float:
        chance, count = np.random.default_rng(zlib.crc32(weights.tobytes())), len(measures)
        draws = range(count) if (weights == 1).all() else chance.integers(count, size=count)
        return fmean(measures[draw](weights) for draw in draws)

    return measure


def _of_one_teaching(trials: Trials, by_task: ByTask, verdicts: Mapping[str, Measure]) -> Measured:
    tasks, measured = trials.tasks.test, {}
    ends = pairwise(accumulate(map(len, by_task), initial=0))
    for task, (start, stop), replies in zip(tasks, ends, by_task, strict=True):
        found = {key: _on(measure, slice(start, stop)) for key, measure in _of_one_task(trials, task, replies).items()}
        found |= {key: _within(measure, slice(start, stop)) for key, measure in verdicts.items()}
        measured[task] = {key: found[key] for key in _SHOWN if key in found}
    means = {key: mean_of([measured[task][key] for task in tasks]) for key in measured[tasks[0]]}
    # Over all replies together, since a task of one-word replies has hardly any pairs of words.
    means["distinct_2"] = distinct([words(reply) for reply in chain(*by_task)], 2)
    return {MEAN: means, **measured}


def _of_one_task(trials: Trials, task: str, replies: list[str]) -> dict[str, Measure]:
    examples = {tuple(words(pair.reply)) for pair in trials.examples(task, None, 0)}
    return reply_measures(trials.posts[task], replies) | {
        ACCURACY: mean(trials.verdicts(task, replies).tolist()),
        COPIES: mean([tuple(words(reply)) in examples for reply in replies]),
    }


def _on(measure: Measure, part: slice) -> Measure:
    """For a measure that knows only the part's posts."""
    return lambda weights: measure(weights[part])


def _within(measure: Measure, part: slice) -> Measure:
    """For one that knows them all."""
    return lambda weights: measure(np.pad(weights[part], (part.start, len(weights) - part.stop)))
