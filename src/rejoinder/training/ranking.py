"""Teaching a matcher to rank each post's own reply above other posts' replies."""

import numpy as np
import torch
import torch.nn.functional as F
from numpy.typing import NDArray
from torch import Tensor

from rejoinder.coherence.cosine import CosineScorer
from rejoinder.coherence.matcher import Matcher
from rejoinder.corpus.batches import Batch, Integers
from rejoinder.training.objective import Objective, Outcome, Progress, WeightSets

NEGATIVES = 5
_HARD_NEGATIVES = 1  # of those five. With all five hard, a matcher learns to distrust similarity
_MARGIN = 1.0


def pairwise_loss(scores: Tensor, usable: Tensor) -> Tensor:
    """The mean of max(0, 1 − r(X, Y) + r(X, Y⁻)). Column 0 of `scores` is the true reply; the rest are negatives."""
    return ((_MARGIN - scores[:, :1] + scores[:, 1:]).relu() * usable).sum() / usable.sum().clamp(min=1)


def softmax_loss(scores: Tensor, usable: Tensor) -> Tensor:
    """−log P(the true reply), in a softmax over it and its negatives."""
    return -(scores + F.pad(usable.float(), (1, 0), value=1).log()).log_softmax(dim=1)[:, 0].mean()


def are_negatives(batch: Batch, others: Integers) -> NDArray[np.bool_]:
    """For (pairs, m) rows: whether that row's reply is none that the batch gives to this pair's post."""
    posts, replies = batch.posts.distinct()[1], batch.replies.distinct()[1]
    belongs = np.zeros((len(batch), len(batch)), dtype=bool)
    belongs[posts, replies] = True
    return ~belongs[posts[:, None], replies[others]]


class RankingObjective(Objective):
    """`negatives` is "random" or "hard" for five of the batch's other replies, or "batch" for all of them."""

    def __init__(self, matcher: Matcher, negatives: str, cosine: CosineScorer, valid: list[Batch]) -> None:
        self.matcher, self.negatives, self.cosine, self.valid = matcher, negatives, cosine, valid

    @property
    def weights(self) -> WeightSets:
        return {"matcher": dict(self.matcher.named_parameters())}

    def losses(self, batch: Batch, progress: Progress) -> Outcome:
        """A pair's negatives come from the whole batch, so every rank scores all of it, with its own dropout."""
        columns, usable = self.contest(batch)
        loss = self._loss(self.matcher.train()(batch, columns), usable)
        return Outcome({"matcher": loss / progress.ranks.size}, {"loss": loss.item()})

    @torch.no_grad()
    def validate(self, weights: WeightSets) -> dict[str, float]:
        losses, wins, contests = [], 0, 0
        for batch in self.valid:
            columns, usable = self.contest(batch)
            scores = torch.func.functional_call(self.matcher.eval(), dict(weights["matcher"]), (batch, columns))
            losses.append(self._loss(scores, usable).item())
            wins, contests = wins + int(((scores[:, :1] > scores[:, 1:]) & usable).sum()), contests + int(usable.sum())
        return {"valid_loss": float(np.mean(losses)), "valid_accuracy": wins / max(contests, 1)}

    def contest(self, batch: Batch) -> tuple[Tensor, Tensor]:
        """Each post's own reply and then its negatives, and whether each is one. A batch is in random order already."""
        rows = np.arange(len(batch))[:, None]
        others = (rows + np.arange(1, len(batch))) % len(batch)
        usable = are_negatives(batch, others)
        if self.negatives == "hard":
            cosines = np.einsum("pd,rd->pr", self.cosine.directions(batch.posts), self.cosine.directions(batch.replies))
            ranks = np.where(usable, -cosines[rows, others], np.inf).argsort(axis=1).argsort(axis=1)
            order = np.argsort(np.minimum(ranks, _HARD_NEGATIVES), axis=1, kind="stable")
            others, usable = others[rows, order], usable[rows, order]
        kept = slice(None if self.negatives == "batch" else NEGATIVES)
        return torch.from_numpy(np.hstack([rows, others[:, kept]])), torch.from_numpy(usable[:, kept])

    def _loss(self, scores: Tensor, usable: Tensor) -> Tensor:
        return (softmax_loss if self.negatives == "batch" else pairwise_loss)(scores, usable)
