"""A reply model as a scorer."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rejoinder.coherence.scorer import Scores
from rejoinder.corpus.pairs import Pair
from rejoinder.models.model import Model
from rejoinder.models.scoring import token_log_probs


@dataclass(frozen=True)
class LikelihoodScorer:
    """log P(reply | post), over the whole reply and its end token, given the functions that the pair carries."""

    model: Model

    def __call__(self, pairs: Sequence[Pair]) -> Scores:
        return np.array([scores[-1] for scores in self.prefixes(pairs)])

    def prefixes(self, pairs: Sequence[Pair]) -> list[Scores]:
        batch, _ = self.model.codec.batch(pairs, whole_replies=True)
        return [log_probs.cumsum() for log_probs in token_log_probs(self.model.backbone, batch)]
