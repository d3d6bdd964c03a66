"""Recognising one function from a few replies that have it, and many that mostly do not."""

import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression

from rejoinder.corpus.batches import Sequences
from rejoinder.functions.classifier import Classifier
from rejoinder.functions.features import VIEWS, Features

_BUCKETS = 2**13
_LOOSENESS = 1.0  # scikit-learn's C
_EXAMPLES_WEIGHT = 0.3  # beside that of all the other replies
_LITERAL_SCALE = 0.3  # few examples share their words, so these count for less than openings and endings
TYPICAL_LOG_ODDS = 2.0  # of the middle example, so that the scale is the same however many there are


def fit_detector(
    features: Features,
    examples: Sequences,
    others: Sequences,
    is_word: NDArray[np.bool_],
    generator: np.random.Generator,
) -> Classifier:
    """Ridge logistic regression, which puts its weight on what the examples share. Column 1 is the function."""
    texts = Sequences.join([examples, _with_signs_of(examples, others, is_word, generator)])
    scales = np.repeat([_LITERAL_SCALE, 1.0], _BUCKETS)
    matrix = features.matrix(texts, VIEWS, _BUCKETS)
    matrix.data *= scales[matrix.indices]
    matrix.sum_duplicates()
    balance = {True: _EXAMPLES_WEIGHT * len(others) / len(examples), False: 1.0}
    regression = LogisticRegression(C=_LOOSENESS, class_weight=balance, max_iter=1000, tol=1e-3)
    slopes = regression.fit(matrix, np.arange(len(texts)) < len(examples)).coef_[0]
    bias = TYPICAL_LOG_ODDS - np.median(matrix[: len(examples)] @ slopes)
    weights = np.column_stack([np.zeros_like(slopes), slopes * scales]).reshape(VIEWS, _BUCKETS, 2)
    return Classifier(weights.astype(np.float32), np.array([0, bias], dtype=np.float32))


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
