"""How much a post calls for each word: a bag-of-words matcher, trained with the whole batch as negatives.

r = q(X) · Σ e(w) / √|G|, over the reply's distinct tokens. Because it is a sum over tokens, it can guide a search
one token at a time, and score a hundred thousand replies in one sparse product.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from rejoinder.coherence.scorer import TokenScorer
from rejoinder.corpus.batches import Batch, Sequences
from rejoinder.models.backbone import Floats, Scores, as_array
from rejoinder.models.model import Codec


@dataclass(frozen=True)
class TopicScorer(TokenScorer):
    """Words that the post has already said earn nothing."""

    codec: Codec
    posts: Floats  # (vocabulary, D)
    replies: Floats  # (vocabulary, D)
    centre: Floats  # (D,) the mean post, so that a word that suits every post scores 0

    @classmethod
    def of(cls, codec: Codec, weights: Mapping[str, Any]) -> Self:
        return cls(codec, *(as_array(weights[name]) for name in ("posts", "replies", "centre")))

    def queries(self, posts: Sequences) -> Floats:
        sets = posts.sets()
        sums = sets.sums(self.posts[sets.tokens])
        return sums / np.sqrt(1 + np.square(sums).sum(axis=1, keepdims=True)) - self.centre

    def score(self, batch: Batch) -> Scores:
        sets = batch.replies.sets()
        terms = np.einsum("td,td->t", self.queries(batch.posts)[sets.owners], self.replies[sets.tokens])
        return sets.sums(terms * ~self.codec.stems.repeated(batch.posts, sets)) / np.sqrt(sets.lengths)
