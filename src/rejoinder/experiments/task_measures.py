"""Measures of each method on each task. All take weights for the posts of every task, so means can be resampled."""

from collections.abc import Mapping, Sequence
from itertools import accumulate, chain, pairwise

import numpy as np

from rejoinder.corpus.words import words
from rejoinder.evaluation.headings import ACCURACY, COPIES
from rejoinder.evaluation.judges import judged_measures
from rejoinder.evaluation.measures import Measure, mean, reply_measures
from rejoinder.experiments.claims import Measured, mean_of
from rejoinder.experiments.few_shot import Trials

MEAN = "mean of the tasks"
STAND_INS = (ACCURACY, "lift", "fluency", "distinct_2")  # for accuracy, relevance, fluency and informativeness
_SHOWN = (*STAND_INS, COPIES, "length")


def measures_by_task(trials: Trials, replies: Mapping[str, Sequence[list[str]]]) -> dict[str, Measured]:
    """From each method's replies to each test task. Their mean comes first."""
    tasks, judge, posts = trials.tasks.test, trials.study.judge, trials.test_posts
    parts = [slice(*ends) for ends in pairwise(accumulate([len(trials.posts[task]) for task in tasks], initial=0))]
    texts = [list(chain(*by_task)) for by_task in replies.values()]
    judged = judged_measures(judge, posts, texts) if judge else [{} for _ in texts]
    measured: dict[str, Measured] = {task: {} for task in (MEAN, *tasks)}
    for (name, by_task), verdicts in zip(replies.items(), judged, strict=True):
        for task, part, said in zip(tasks, parts, by_task, strict=True):
            found = {key: _on(measure, part) for key, measure in _of_one_task(trials, task, said).items()}
            found |= {key: _within(measure, part) for key, measure in verdicts.items()}
            measured[task][name] = {key: found[key] for key in _SHOWN if key in found}
        keys = measured[tasks[0]][name]
        measured[MEAN][name] = {key: mean_of([measured[task][name][key] for task in tasks]) for key in keys}
    return measured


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
