"""The output layer in PyTorch: from the decoder's features to log-probabilities. `levels` explains its clusters."""

from itertools import pairwise

import torch
import torch.nn.functional as F
from torch import Tensor

from rejoinder.corpus.batches import Integers
from rejoinder.models.backbone import Floats
from rejoinder.models.lstm.levels import ROWS_AT_ONCE, Levels

_ALWAYS_SHORTLISTED = 400


class Output(Levels):
    def __init__(self, weight: Tensor, bias: Tensor, gate_weight: Tensor, gate_bias: Tensor, bounds: list[int]) -> None:
        """`weight` is (vocabulary, D), and `gate_weight` (clusters, D) scores the clusters."""
        self.bounds = bounds
        sizes = [end - start for start, end in pairwise(bounds)]
        frequent, *self.clusters = zip(weight.split(sizes), bias.split(sizes), strict=True)
        self.first = (torch.cat([frequent[0], gate_weight]), torch.cat([frequent[1], gate_bias]))

    def target_log_probs(self, features: Tensor, targets: Tensor, estimate: bool) -> Tensor:
        """log P(target) for (N, D) features."""
        if not self.clusters and estimate and self.bounds[-1] > 2 * _ALWAYS_SHORTLISTED:
            return self._shortlisted(features, targets)
        if not self.clusters:
            parts = zip(features.split(ROWS_AT_ONCE), targets.split(ROWS_AT_ONCE), strict=True)
            return torch.cat([_picked(rows, *self.first, tokens) for rows, tokens in parts])
        cluster = torch.bucketize(targets, targets.new_tensor(self.bounds[1:]), right=True)  # 0 for a frequent token
        first = _picked(features, *self.first, torch.where(cluster > 0, self.bounds[1] + cluster - 1, targets))
        frequent, *counts = cluster.bincount(minlength=len(self.clusters) + 1).tolist()
        rare = cluster.argsort(stable=True)[frequent:]
        groups = (
            features.index_select(0, rare).split(counts),
            targets[rare].split(counts),
            self.clusters,
            self.bounds[1:-1],
        )
        second = [_picked(rows, *layer, tokens - start) for rows, tokens, layer, start in zip(*groups, strict=True)]
        return first.index_add(0, rare, torch.cat(second))

    def _shortlisted(self, features: Tensor, targets: Tensor) -> Tensor:
        """A flat softmax over the batch's targets and a sample of the other tokens.

        Token j is drawn with chance π_j and counts 1/π_j times, so the normaliser's estimate is unbiased.
        """
        weight, bias = self.first
        chances = (_ALWAYS_SHORTLISTED / torch.arange(1, len(bias) + 1, device=bias.device)).clamp_(max=1)
        chances[targets] = 1
        shortlist = (torch.rand_like(chances) < chances).nonzero()[:, 0]
        layer = weight.index_select(0, shortlist), (bias - chances.log()).index_select(0, shortlist)
        return _picked(features, *layer, torch.searchsorted(shortlist, targets))

    def level(self, number: int, features: Tensor, rows: Integers | None = None) -> Floats:
        if rows is not None:
            features = features.index_select(0, torch.as_tensor(rows, device=features.device))
        layer = self.clusters[number - 1] if number else self.first
        return F.linear(features, *layer).log_softmax(dim=1).cpu().numpy()


def _picked(features: Tensor, weight: Tensor, bias: Tensor, columns: Tensor) -> Tensor:
    return -F.cross_entropy(F.linear(features, weight, bias), columns, reduction="none")
