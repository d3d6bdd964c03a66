"""Zhang et al.'s Table 1: how alike a post and a reply are, by the grade that people gave the reply."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np
from scipy.stats import rankdata

from rejoinder.corpus.pairs import Pair
from rejoinder.corpus.readers import read_pairs
from rejoinder.corpus.words import words
from rejoinder.errors import RejoinderError
from rejoinder.evaluation.headings import written
from rejoinder.evaluation.hits import WordMeans
from rejoinder.evaluation.intervals import bootstrap
from rejoinder.evaluation.measures import Measure, ratio
from rejoinder.evaluation.ratings.file import FORMAT, RatingsFile
from rejoinder.evaluation.report.document import Cell, Section, Table
from rejoinder.experiments.claims import Claim, verdict

_COLUMNS = ("rating", "grade", "score")
_FEWEST = 10


class Graded(NamedTuple):
    name: str
    pairs: list[Pair]
    ratings: list[float]


def read_graded(path: Path) -> Graded:
    """What `rate` wrote, or any file of pairs with a column of ratings."""
    with suppress(OSError), path.open("rb") as file:  # the reader of pairs says what is wrong
        if FORMAT.encode() in file.read(100):
            return _from_study(RatingsFile(path))
    pairs = read_pairs(path)
    for column in _COLUMNS:
        with suppress(RejoinderError, ValueError):
            texts = [row.reply for row in read_pairs(path, {"reply_column": column})]
            rated = [(pair, float(text.replace(",", "."))) for pair, text in zip(pairs, texts, strict=True) if text]
            if all(1 <= rating <= 5 for _, rating in rated):
                return Graded(path.name, [pair for pair, _ in rated], [rating for _, rating in rated])
    raise RejoinderError(f'{path}: each pair needs a number from 1 to 5, in a column named "rating".')


def _from_study(ratings: RatingsFile) -> Graded:
    names = [question.name for question in ratings.study.questions]
    asked = "relevance" if "relevance" in names else names[0]
    graded = Graded(ratings.path.name, [], [])
    for item in ratings.study.items:
        if given := [grades[item.id, asked] for grades in ratings.grades.values() if (item.id, asked) in grades]:
            graded.pairs.append(Pair(item.post, item.reply))
            graded.ratings.append(fmean(given))
    return graded


def cosines_by_grade(files: list[Graded], train: Sequence[Pair]) -> tuple[Section, list[Claim], list[dict[str, Any]]]:
    rows, claims, figures = [], [], []
    means = cache(partial(WordMeans, train))  # seconds to fit, and there may be no file
    for name, pairs, ratings in files:
        posts, replies = (means()([getattr(pair, side) for pair in pairs] or [""]) for side in ("post", "reply"))
        known = np.count_nonzero(posts, axis=1) * np.count_nonzero(replies, axis=1)
        usable = [row for row, pair in enumerate(pairs) if known[row] and words(pair.post) != words(pair.reply)]
        if len(usable) < _FEWEST:
            rows.append([Cell(name, "too few pairs in this corpus's words"), *[Cell("–")] * 5])
            continue
        cosines, rated = np.einsum("pd,pd->p", posts[usable], replies[usable]), np.array(ratings)[usable]
        at = {str(grade): np.floor(rated + 0.5) == grade for grade in range(1, 6)}
        measures = {grade: ratio(cosines * chosen, chosen) for grade, chosen in at.items() if chosen.any()}
        (row,) = bootstrap([(name, measures | {"spearman": _rank_correlation(cosines, rated)})], len(usable))
        cells = {grade: written(row.measures[grade], row.intervals[grade], None, ".1%") for grade in measures}
        shown = {
            grade: Cell(value, f"{interval}; n = {at[grade].sum()}") for grade, (value, interval, _) in cells.items()
        }
        rows.append([Cell(name), *(shown.get(grade, Cell("–")) for grade in at)])
        interval = row.intervals["spearman"]
        claim = f"Replies that people grade higher are more like their post ({name})"
        claims.append(Claim(claim, "Spearman", row.measures["spearman"], interval, verdict(interval)))
        figures.append(vars(row) | {"counts": {grade: int(chosen.sum()) for grade, chosen in at.items()}})
    note = (
        "The mean cosine of a post's and its reply's mean word vectors, which are fitted to the corpus. Ratings are "
        "rounded to a grade. As in the paper, a reply that equals its post is left out."
    )
    tables = [Table([Cell("People's grade"), *map(Cell, "12345")], rows)] if rows else []
    return Section("Cosine by grade (Table 1)", note, tables), claims, figures


def _rank_correlation(first: np.ndarray, second: np.ndarray) -> Measure:
    def measure(weights: np.ndarray) -> float:
        ranks = [rankdata(values.repeat(weights.astype(int))) for values in (first, second)]
        return float(np.corrcoef(*ranks)[0, 1]) if all(map(np.ptp, ranks)) else 0.0

    return measure
