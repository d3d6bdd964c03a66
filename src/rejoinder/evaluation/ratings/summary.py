"""What the answers add up to: the share of each grade, means with intervals, and the raters' agreement."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from rejoinder.evaluation.intervals import Interval, bootstrap
from rejoinder.evaluation.measures import mean
from rejoinder.evaluation.ratings.file import Grades
from rejoinder.evaluation.ratings.rubrics import Question
from rejoinder.evaluation.ratings.study import Item, Study

Finished = tuple[list[Item], list[Grades]]  # a post's items, and the grades of each rater who finished it


@dataclass(frozen=True)
class Rated:
    """One model, or people's own replies. Figures are by question, and there are none until a post is finished."""

    name: str
    count: int  # posts that a rater finished
    shared: int  # posts that two or more finished
    total: int  # posts in the study
    raters: dict[str, int]  # the posts that each finished
    measures: dict[str, float] = field(default_factory=dict)  # mean grades
    intervals: dict[str, Interval] = field(default_factory=dict)
    differences: dict[str, Interval] = field(default_factory=dict)  # this row less the first
    shares: dict[str, dict[int, float]] = field(default_factory=dict)  # of each grade
    kappa: dict[str, float | None] = field(default_factory=dict)  # on this row's replies; None where undefined
    overall_kappa: dict[str, float | None] = field(default_factory=dict)  # on every distinct reply


def fleiss_kappa(counts: NDArray[np.int64]) -> float | None:
    """κ = (P − P_e) / (1 − P_e), from how many raters gave each item each grade (Fleiss 1971).

    P is the mean share of an item's pairs of raters that agree, and P_e = Σ p², over each grade's mean share p.
    Items need not have the same number of raters, and those with one are left out.
    """
    counts = counts[counts.sum(axis=1) > 1]
    if np.count_nonzero(counts.sum(axis=0)) < 2:
        return None
    raters = counts.sum(axis=1)
    observed = np.mean((counts * (counts - 1)).sum(axis=1) / (raters * (raters - 1)))
    expected = np.square(_shares(counts).mean(axis=0)).sum()
    return float((observed - expected) / (1 - expected))


def summarise(study: Study, grades: Mapping[str, Grades]) -> list[Rated]:
    """A rater's answers to a post count once all are given, so every system has the same posts and raters."""
    finished: list[Finished] = []
    raters = dict.fromkeys(grades, 0)
    for items in study.posts:
        asked = {(item.id, question.name) for item in items for question in study.questions}
        if names := [name for name, given in grades.items() if asked <= given.keys()]:
            finished.append((items, [grades[name] for name in names]))
            raters |= {name: raters[name] + 1 for name in names}
    progress = len(finished), sum(len(given) > 1 for _, given in finished), len(study.posts), raters
    rows = [Rated(name, *progress) for name in study.systems]
    for question in study.questions if finished else ():
        _add(rows, question, finished)
    return rows


def _add(rows: list[Rated], question: Question, finished: list[Finished]) -> None:
    """Each post counts once, however many raters it had."""
    name, scale, means = question.name, list(question.grades), []
    items = [(item, [grades[item.id, name] for grades in given]) for post, given in finished for item in post]
    counts = np.array([[found.count(grade) for grade in scale] for _, found in items])  # (items, grades)
    for system, row in enumerate(rows):
        own = counts[[system in item.systems for item, _ in items]]  # (posts, grades)
        row.shares[name] = dict(zip(scale, _shares(own).mean(axis=0).tolist(), strict=True))
        row.kappa[name], row.overall_kappa[name] = fleiss_kappa(own), fleiss_kappa(counts)
        means.append((row.name, {name: mean((_shares(own) @ scale).tolist())}))
    for row, resampled in zip(rows, bootstrap(means, len(finished)), strict=True):
        row.measures.update(resampled.measures)
        row.intervals.update(resampled.intervals)
        row.differences.update(resampled.differences)


def _shares(counts: NDArray[np.int64]) -> NDArray[np.float64]:
    return counts / counts.sum(axis=1, keepdims=True)
