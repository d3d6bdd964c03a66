"""The topic matcher in the form that trains. It folds into the weights of `TopicScorer`."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from rejoinder.coherence.matcher import Matcher
from rejoinder.corpus.batches import Batch, Sequences

_GAIN_SPEED = 6.0  # a token's gain learns this much faster than its direction
_DROPPED_TOKENS = 0.15
_SHARPNESS = 6.0


class TopicMatcher(Matcher):
    """It sees repeated words, which teach it as much as the others."""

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
