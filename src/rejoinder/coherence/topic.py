"""How much a post calls for each word: a bag-of-words matcher, trained with the whole batch as negatives.

r = q(X) · Σ e(w) / √|G|, over the reply's distinct tokens. Because it is a sum over tokens, it can guide a search
one token at a time, and score a hundred thousand replies in one sparse product.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from rejoinder.coherence.matcher import Matcher
from rejoinder.coherence.scorer import TokenScorer
from rejoinder.corpus.batches import Batch, Sequences
from rejoinder.models.backbone import Floats, Scores
from rejoinder.models.model import Codec

_GAIN_SPEED = 6.0  # a token's gain learns this much faster than its direction
_DROPPED_TOKENS = 0.15
_SHARPNESS = 6.0


@dataclass(frozen=True)
class TopicScorer(TokenScorer):
    """Words that the post has already said earn nothing."""

    codec: Codec
    posts: Floats  # (vocabulary, D)
    replies: Floats  # (vocabulary, D)
    centre: Floats  # (D,) the mean post, so that a word that suits every post scores 0

    @classmethod
    def of(cls, codec: Codec, weights: Mapping[str, Tensor]) -> Self:
        return cls(codec, *(weights[name].cpu().numpy() for name in ("posts", "replies", "centre")))

    def queries(self, posts: Sequences) -> Floats:
        sets = posts.sets()
        sums = sets.sums(self.posts[sets.tokens])
        return sums / np.sqrt(1 + np.square(sums).sum(axis=1, keepdims=True)) - self.centre

    def score(self, batch: Batch) -> Scores:
        sets = batch.replies.sets()
        terms = np.einsum("td,td->t", self.queries(batch.posts)[sets.owners], self.replies[sets.tokens])
        return sets.sums(terms * ~self.codec.stems.repeated(batch.posts, sets)) / np.sqrt(sets.lengths)


class TopicMatcher(Matcher):
    """The form that trains. It sees repeated words, which teach it as much as the others."""

    def __init__(self, vectors: Tensor) -> None:
        super().__init__(vectors)
        self.embedding = nn.ParameterDict({side: vectors.clone() for side in ("posts", "replies")})
        self.post_gains, self.reply_gains = (nn.Parameter(torch.zeros(len(vectors))) for _ in range(2))
        self.turn = nn.Parameter(torch.eye(vectors.size(1)))

    def forward(self, batch: Batch, columns: Tensor) -> Tensor:
        sets = batch.replies.sets()
        replies = (
            self._sums(sets, self.embedding["replies"], self.reply_gains)
            / torch.from_numpy(sets.lengths[:, None]).sqrt()
        )
        return (_SHARPNESS * self._queries(batch.posts) @ replies.T).gather(1, columns)

    @torch.no_grad()
    def folded(self, posts: Sequences) -> dict[str, Tensor]:
        """The weights of the scorer, centred on these posts."""
        return {
            "posts": (self.embedding["posts"] * (_GAIN_SPEED * self.post_gains[:, None]).exp()) @ self.turn,
            "replies": self.embedding["replies"] * (_GAIN_SPEED * self.reply_gains[:, None]).exp() * _SHARPNESS,
            "centre": self._queries(posts).mean(dim=0),
        }

    def _queries(self, posts: Sequences) -> Tensor:
        sums = self._sums(posts.sets(), self.embedding["posts"], self.post_gains) @ self.turn
        return sums / (1 + sums.square().sum(dim=1, keepdim=True)).sqrt()

    def _sums(self, sets: Sequences, table: Tensor, gains: Tensor) -> Tensor:
        tokens = torch.from_numpy(sets.tokens).long()
        weights = F.dropout((_GAIN_SPEED * gains.index_select(0, tokens)).exp(), _DROPPED_TOKENS, self.training)
        return F.embedding_bag(
            tokens, table, torch.from_numpy(sets.offsets[:-1]), mode="sum", per_sample_weights=weights
        )
