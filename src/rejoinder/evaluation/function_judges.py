"""Judging whether a reply has a function. No judge here writes, ranks or filters a reply."""

from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import Pipeline, make_pipeline, make_union

from rejoinder.corpus.batches import spread
from rejoinder.corpus.pairs import Pair
from rejoinder.functions.completion import choose_labeller
from rejoinder.functions.inventory import TAXONOMY, Inventory
from rejoinder.functions.labeller import functions_of
from rejoinder.functions.labels import completed
from rejoinder.functions.rules.language import is_known

Verdicts = NDArray[np.bool_]
Judge = Callable[[Sequence[str]], Verdicts]  # for one function

BY_RULES, BY_CLASSIFIER = "the built-in labeller", "an n-gram classifier"

_MOST_FITTED = 100_000
_MANY = 2000  # texts; with fewer, no n-gram is too rare to use


def fit_judge(texts: Sequence[str], labels: Sequence[int], balanced: bool = False) -> Pipeline:
    """Logistic regression over word and character n-grams."""
    words, characters, solver, tolerance = (2, 5, "saga", 0.01) if len(texts) >= _MANY else (1, 1, "lbfgs", 1e-4)
    features = make_union(
        TfidfVectorizer(ngram_range=(1, 2), token_pattern=r"\w+|[^\w\s]", min_df=words, sublinear_tf=True),
        TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 4), min_df=characters, sublinear_tf=True),
    )
    weight = "balanced" if balanced else None
    regression = LogisticRegression(
        C=2, solver=solver, tol=tolerance, max_iter=1000, class_weight=weight, random_state=0
    )
    return make_pipeline(features, regression).fit(texts, labels)


def rules_judge(function: str) -> Judge | None:
    """For one of the 20 functions, or a family of them."""
    members = TAXONOMY.members(function)
    return (lambda texts: np.isin(TAXONOMY.numbers(functions_of(texts)), members)) if members else None


def examples_judge(function: str, examples: Sequence[str], others: Sequence[str]) -> tuple[Judge, str]:
    """For a taught function, and what to call the judge. A name of the 20 counts if most examples bear it out."""
    if (judge := rules_judge(function)) and is_known(examples) and judge(examples).mean() > 0.5:
        return judge, BY_RULES
    classifier = fit_judge([*examples, *others], [1] * len(examples) + [0] * len(others), balanced=True)
    return lambda texts: classifier.predict(texts) == 1, BY_CLASSIFIER


class CorpusJudges:
    """A function that the corpus's own labels name is judged by a classifier of them, and any other by the rules."""

    def __init__(self, train: Sequence[Pair]) -> None:
        pairs = spread(train, _MOST_FITTED)
        self.texts, self.labels = [pair.reply for pair in pairs], [pair.reply_function for pair in pairs]
        is_own = choose_labeller(self.texts, self.labels) == "classifier"
        self.inventory = Inventory.of(self.labels if is_own else [])
        self.known_language = is_known(self.texts)

    def __call__(self, function: str) -> Judge | None:
        number = self.inventory.number(function)
        if number and self._classifier:
            classifier = self._classifier
            return lambda texts: classifier.predict(texts) == number
        return rules_judge(function) if self.known_language else None

    @cached_property
    def _classifier(self) -> Pipeline | None:
        numbers = self.inventory.numbers(completed(self.texts, self.labels))
        return fit_judge(self.texts, numbers.tolist()) if len(set(numbers)) > 1 else None
