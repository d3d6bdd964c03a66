"""Telling a text's function from the text alone: softmax regression over hashed features."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from rejoinder.corpus.batches import Integers, Sequences, divide
from rejoinder.functions.features import VIEWS, Features

NEVER = -1e4  # the bias of a function that no text had
MOST_STEPS = 600

_MOST_WEIGHTS = 2**19  # in a view
_FEWEST_BUCKETS = 2**13
_BATCH = 512
_MOST_EPOCHS = 40
_RATE = 0.15
_TOKENS_AT_ONCE = 5000


@dataclass(frozen=True)
class Classifier:
    """Column i is function number i. The first, the unknown one, stands for none of them."""

    weights: NDArray[np.float32]  # (views, buckets, 1 + functions)
    bias: NDArray[np.float32]

    @classmethod
    def fit(
        cls,
        features: Features,
        texts: Sequences,
        functions: Integers,
        generator: np.random.Generator,
        steps: int = MOST_STEPS,
    ) -> Self:
        """Adagrad. Rare functions are drawn more often, and the bias then gives each its true frequency again."""
        from scipy.sparse import csr_array  # slow to import, and replying does without it

        counts = np.bincount(functions)
        bias = np.where(counts > 0, np.log(np.maximum(counts, 1) / len(texts)), NEVER).astype(np.float32)
        if np.count_nonzero(counts) < 2:
            return cls(np.zeros((1, 1, len(counts)), dtype=np.float32), bias)
        buckets = min(max(_MOST_WEIGHTS // len(counts), _FEWEST_BUCKETS), 4 * len(texts.tokens))
        weights = np.zeros((VIEWS * buckets, len(counts)), dtype=np.float32)
        squares, size = np.full_like(weights, 0.1), min(_BATCH, len(texts))
        chances = counts[functions] ** -0.5
        shape = min(steps, _MOST_EPOCHS * len(texts) // size), size
        for rows in generator.choice(len(texts), shape, p=chances / chances.sum()):
            matrix = features.matrix(texts.select(rows), VIEWS, buckets)
            errors = np.exp(_log_softmax(matrix @ weights + bias / 2))
            errors[np.arange(size), functions[rows]] -= 1
            used = np.bincount(matrix.indices, minlength=len(weights)) > 0
            touched, columns = used.nonzero()[0], (used.cumsum() - 1)[matrix.indices]
            gradient = csr_array((matrix.data, columns, matrix.indptr), shape=(size, len(touched))).T @ errors
            squares[touched] = total = squares[touched] + gradient**2
            weights[touched] -= _RATE * gradient / np.sqrt(total)
        return cls(weights.reshape(VIEWS, buckets, -1), bias)

    def log_probs(self, features: Features, texts: Sequences) -> NDArray[np.float32]:
        """log P(function | text), (texts, 1 + functions)."""
        parts = divide(np.arange(len(texts)), texts.lengths, _TOKENS_AT_ONCE)
        return _log_softmax(np.concatenate([self._logits(features, texts.select(rows)) for rows in parts]))

    def _logits(self, features: Features, texts: Sequences) -> NDArray[np.float32]:
        views, buckets, count = self.weights.shape
        columns, values = features.by_token(texts, views, buckets)
        weights = self.weights.reshape(-1, count).take(columns, axis=0)  # (tokens, kinds, 1 + functions)
        return texts.sums((values[:, None] @ weights)[:, 0]) + self.bias


def _log_softmax(logits: NDArray[np.float32]) -> NDArray[np.float32]:
    shifted = logits - logits.max(axis=1, keepdims=True)
    return shifted - np.log(np.exp(shifted).sum(axis=1, keepdims=True))
