"""What the neural matching models share. They are small, and stay on the CPU."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn

from rejoinder.coherence.scorer import TokenScorer
from rejoinder.corpus.batches import Batch, Sequences, divide
from rejoinder.models.backbone import Scores
from rejoinder.models.model import Codec

_TOKENS_AT_ONCE = 4000


class Matcher(nn.Module):
    """Its word vectors are fixed, and are not among its own weights."""

    def __init__(self, vectors: Tensor) -> None:
        super().__init__()
        self.vectors = vectors

    def forward(self, batch: Batch, columns: Tensor) -> Tensor:
        """The score of post i with reply `columns[i, j]`, (posts, m)."""
        raise NotImplementedError

    def padded(self, texts: Sequences) -> tuple[Tensor, Tensor]:
        """Word vectors (texts, longest, D) with zeros after each text's end, and the lengths."""
        vectors = self.vectors.new_zeros(len(texts), int(texts.lengths.max()), self.vectors.size(1))
        vectors[texts.owners, texts.places] = self.vectors[texts.tokens.astype(np.int64)]
        return vectors, torch.from_numpy(texts.lengths)


@dataclass(frozen=True)
class MatcherScorer(TokenScorer):
    codec: Codec
    matcher: Matcher

    @torch.no_grad()
    def score(self, batch: Batch) -> Scores:
        scores, lengths = np.empty(len(batch)), batch.posts.lengths + batch.replies.lengths
        for rows in divide(np.argsort(lengths, kind="stable"), lengths, _TOKENS_AT_ONCE):
            scores[rows] = self.matcher(batch.select(rows), torch.arange(len(rows))[:, None])[:, 0].numpy()
        return scores
