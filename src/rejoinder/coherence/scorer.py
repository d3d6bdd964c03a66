"""The one signature of everything that judges a reply: rewards, rerankers and measures alike."""

from collections.abc import Sequence
from typing import Protocol, runtime_checkable

import numpy as np
from numpy.typing import NDArray

from rejoinder.corpus.pairs import Pair

Scores = NDArray[np.float64]


class Scorer(Protocol):
    def __call__(self, pairs: Sequence[Pair]) -> Scores:
        """One number for each pair. Higher is better, and no pair's score depends on the others."""


@runtime_checkable
class PrefixScorer(Scorer, Protocol):
    def prefixes(self, pairs: Sequence[Pair]) -> list[Scores]:
        """For each pair, the score of its reply up to every token. The last is the pair's score."""
