"""Co-cos: the cosine of the mean word vectors of post and reply."""

from dataclasses import dataclass

import numpy as np

from rejoinder.coherence.scorer import TokenScorer
from rejoinder.corpus.batches import Batch, Sequences
from rejoinder.models.backbone import Floats, Scores
from rejoinder.models.model import Codec


def unit(vectors: np.ndarray) -> np.ndarray:
    """Each row at length 1, or 0 if it was."""
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)


@dataclass(frozen=True)
class CosineScorer(TokenScorer):
    """A side with no word scores 0. The vectors are fitted once, and no later training moves them."""

    codec: Codec
    vectors: Floats  # (vocabulary, D)

    def score(self, batch: Batch) -> Scores:
        return np.einsum("pd,pd->p", self.directions(batch.posts), self.directions(batch.replies), dtype=np.float64)

    def directions(self, texts: Sequences) -> Floats:
        return unit(texts.sums(self.vectors[texts.tokens] * self.codec.stems.is_word[texts.tokens, None]))
