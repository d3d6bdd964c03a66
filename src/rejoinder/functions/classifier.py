"""Telling a reply's function from the reply alone: softmax regression over hashed token unigrams and bigrams."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from rejoinder.corpus.batches import Integers, Sequences
from rejoinder.corpus.tokenizer import END
from rejoinder.functions.inventory import UNKNOWN

_MOST_WEIGHTS = 2**18
_FEWEST_BUCKETS = 2**13
_STEPS = 200
_BATCH = 512
_RATE = 0.15


@dataclass(frozen=True)
class Classifier:
    weights: NDArray[np.float32]  # (buckets, functions); column i is function number i + 1

    @classmethod
    def fit(cls, replies: Sequences, functions: Integers, count: int, generator: np.random.Generator) -> Self:
        """Adagrad on the labelled replies."""
        if count < 2:
            return cls(np.zeros((1, count), dtype=np.float32))
        buckets = min(max(_MOST_WEIGHTS // count, _FEWEST_BUCKETS), len(replies.tokens))
        classifier = cls(np.zeros((buckets, count), dtype=np.float32))
        squares = np.full_like(classifier.weights, 0.1)
        labelled = generator.permutation((functions != UNKNOWN).nonzero()[0])
        batches = np.array_split(labelled, -(-len(labelled) // _BATCH))
        for step in range(_STEPS):
            rows = batches[step % len(batches)]
            batch = replies.select(rows)
            errors = np.exp(classifier.log_probs(batch))
            errors[np.arange(len(rows)), functions[rows] - 1] -= 1
            features, scales = classifier._features(batch)
            order = np.argsort(features, axis=None)
            touched, starts = np.unique(features.flat[order], return_index=True)
            owners = np.repeat(np.arange(len(rows)), 2 * batch.lengths)[order]
            gradient = np.add.reduceat((errors * scales)[owners], starts)
            squares[touched] += gradient**2
            classifier.weights[touched] -= _RATE * gradient / np.sqrt(squares[touched])
        return classifier

    def log_probs(self, replies: Sequences) -> NDArray[np.float32]:
        """log P(function | reply), (replies, functions)."""
        features, scales = self._features(replies)
        logits = np.add.reduceat(self.weights[features.ravel()], 2 * replies.offsets[:-1]) * scales
        return logits - np.logaddexp.reduce(logits, axis=1, keepdims=True)

    def _features(self, replies: Sequences) -> tuple[Integers, NDArray[np.float32]]:
        """Two buckets for each token, and a scale for each reply. END stands before a reply, and acts as its bias."""
        tokens = replies.tokens.astype(np.int64)
        previous = np.roll(tokens, 1)
        previous[replies.offsets[:-1]] = END
        features = np.column_stack([tokens, (previous + 1) * 2_654_435_761 + tokens * 40_503]) % len(self.weights)
        return features, (2 / np.sqrt(replies.lengths[:, None])).astype(np.float32)
