"""Recognising one function from a few replies that have it, and many that mostly do not."""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from sklearn.linear_model import LogisticRegression

from rejoinder.corpus.batches import Sequences
from rejoinder.functions.classifier import Classifier
from rejoinder.functions.features import VIEWS, Features

_BUCKETS = 2**13
_LOOSENESS = 0.4  # scikit-learn's C
_EXAMPLES_WEIGHT = 0.3  # beside that of all the other replies
_LITERAL_SCALE = 0.3  # few examples share their words, so these count for less than openings and endings
_LONE_SCALE = 0.3  # what one example alone has is its content, and would reward reciting it
_FOLDS = 4
TYPICAL_LOG_ODDS = -1.0  # of the middle held-out example: low, so that ranking still prefers a plainer case
_LEAST_TYPICAL = -1.0  # below this the examples share too little to go by, and anything would pass


def fit_detector(
    features: Features,
    examples: Sequences,
    others: Sequences,
    is_word: NDArray[np.bool_],
    generator: np.random.Generator,
) -> Classifier:
    """Ridge logistic regression, which puts its weight on what the examples share. Column 1 is the function."""
    texts = Sequences.join([examples, _with_signs_of(examples, others, is_word, generator)])
    matrix = features.matrix(texts, VIEWS, _BUCKETS)
    matrix.sum_duplicates()
    shared_by = np.bincount(matrix[: len(examples)].indices, minlength=VIEWS * _BUCKETS)
    scales = np.repeat([_LITERAL_SCALE, 1.0], _BUCKETS) * np.where(shared_by == 1, _LONE_SCALE, 1)
    matrix.data *= scales[matrix.indices]
    is_example = np.arange(len(texts)) < len(examples)
    # An example that was fitted scores far above a new reply with the function, so held-out ones set the scale.
    folds, count = np.arange(len(texts)) % _FOLDS, min(_FOLDS, len(examples))
    held_out = [
        _fitted(matrix[folds != fold], is_example[folds != fold]).decision_function(
            matrix[is_example & (folds == fold)]
        )
        for fold in range(count if count > 1 else 0)
    ]
    regression = _fitted(matrix, is_example)
    typical = np.median(np.concatenate(held_out)) if held_out else 0.0
    slopes, bias = regression.coef_[0], regression.intercept_[0] + TYPICAL_LOG_ODDS - max(typical, _LEAST_TYPICAL)
    weights = np.column_stack([np.zeros_like(slopes), slopes * scales]).reshape(VIEWS, _BUCKETS, 2)
    return Classifier(weights.astype(np.float32), np.array([0, bias], dtype=np.float32))


def _fitted(matrix: csr_array, is_example: NDArray[np.bool_]) -> LogisticRegression:
    balance = {True: _EXAMPLES_WEIGHT * (1 / is_example.mean() - 1), False: 1.0}
    return LogisticRegression(C=_LOOSENESS, class_weight=balance, max_iter=1000, tol=1e-3).fit(matrix, is_example)


def _with_signs_of(
    examples: Sequences, others: Sequences, is_word: NDArray[np.bool_], generator: np.random.Generator
) -> Sequences:
    """Half of the others get an example's final sign, or a question mark alone would pass for any kind of question."""
    signs = examples.tokens[_final_signs(examples, is_word)]
    places = _final_signs(others, is_word)[::2]
    tokens = others.tokens.copy()
    if len(signs):
        tokens[places] = generator.choice(signs, len(places))
    return Sequences(tokens, others.offsets)


def _final_signs(texts: Sequences, is_word: NDArray[np.bool_]) -> NDArray[np.int64]:
    places = texts.lasts[texts.lengths > 2] - 1
    return places[~is_word[texts.tokens[places]]]
