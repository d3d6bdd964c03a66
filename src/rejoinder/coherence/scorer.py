"""The one signature of everything that judges a reply: rewards, rerankers and measures alike."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Protocol, runtime_checkable

import numpy as np

from rejoinder.corpus.batches import Batch
from rejoinder.corpus.pairs import Pair
from rejoinder.models.backbone import Scores
from rejoinder.models.model import Codec
from rejoinder.models.parallel import in_batches

_PAIRS_AT_ONCE = 1024


class Scorer(Protocol):
    def __call__(self, pairs: Sequence[Pair]) -> Scores:
        """One number for each pair. Higher is better, and no pair's score depends on the others."""


@runtime_checkable
class PrefixScorer(Scorer, Protocol):
    def prefixes(self, pairs: Sequence[Pair]) -> list[Scores]:
        """For each pair, the score of its reply up to every token. The last is the pair's score."""


class TokenScorer(ABC):
    """A scorer that reads a model's tokens, within its windows. Callers that hold tokens skip the text."""

    codec: Codec

    @property
    def threads(self) -> int:
        return 1

    @abstractmethod
    def score(self, batch: Batch) -> Scores: ...

    def __call__(self, pairs: Sequence[Pair]) -> Scores:
        return in_chunks(lambda chunk: self.score(self.codec.batch(chunk)[0]), pairs, self.threads)


def in_chunks(score: Callable[[Sequence[Pair]], Scores], pairs: Sequence[Pair], threads: int = 1) -> Scores:
    rows = np.arange(len(pairs))
    found = in_batches(lambda run: score(pairs[run[0] : run[-1] + 1]), rows, _PAIRS_AT_ONCE, threads)
    return np.concatenate([np.empty(0), *found])
