"""Reply models as scorers, in both directions."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from rejoinder.coherence.scorer import TokenScorer
from rejoinder.corpus.batches import Batch, Sequences
from rejoinder.corpus.pairs import Pair
from rejoinder.corpus.tokenizer import END
from rejoinder.functions.inventory import UNKNOWN
from rejoinder.models.backbone import Backbone, Scores
from rejoinder.models.model import Codec, Model
from rejoinder.models.scoring import token_log_probs


@dataclass(frozen=True)
class LikelihoodScorer:
    """log P(reply | post), over the whole reply and its end token, given the functions that the pair carries."""

    model: Model

    def __call__(self, pairs: Sequence[Pair]) -> Scores:
        return np.array([scores[-1] for scores in self.prefixes(pairs)])

    def prefixes(self, pairs: Sequence[Pair]) -> list[Scores]:
        batch, _ = self.model.codec.batch(pairs, whole_replies=True)
        log_probs = token_log_probs(self.model.backbone, batch)
        return [log_probs[start:end].cumsum() for start, end in pairwise(batch.replies.offsets)]


@dataclass(frozen=True)
class BackwardScorer(TokenScorer):
    """log P(post | reply), under a model trained on reversed pairs."""

    codec: Codec
    backbone: Backbone

    @property
    def threads(self) -> int:
        return self.backbone.threads

    def score(self, batch: Batch) -> Scores:
        backward = batch.reversed(self.codec.text.post_window)
        return backward.replies.sums(token_log_probs(self.backbone, backward))


def pointwise_information(backbone: Backbone, batch: Batch) -> Scores:
    """log P(token | post) − log P(token | the empty post), for each token of the replies, their functions unknown."""
    distinct, places = batch.replies.distinct()
    both = Batch(
        Sequences.join([batch.posts, Sequences.of([[END]] * len(distinct))]),
        Sequences.join([batch.replies, distinct]),
        np.append(batch.post_functions, np.full(len(distinct), UNKNOWN)),
        np.full(len(batch) + len(distinct), UNKNOWN),
    )
    given, alone = np.split(token_log_probs(backbone, both), [len(batch.replies.tokens)])
    return given - alone[distinct.offsets[places][batch.replies.owners] + batch.replies.places]
