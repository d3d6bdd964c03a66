"""From the decoder's features to the next token.

Token ids are in order of frequency. With clusters, a first softmax chooses among the frequent tokens and a few
clusters of rarer ones, and a second chooses within a cluster (Grave et al. 2017). Probabilities are exact, and
most tokens cost only the first softmax.
"""

from itertools import pairwise

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from rejoinder.corpus.batches import Integers
from rejoinder.models.backbone import Bans, Best, Choices, Draw, Floats
from rejoinder.models.drawing import draw_tokens, invert

FREQUENT = 512
_ALWAYS_SHORTLISTED = 400
_ROWS_AT_ONCE = 512  # of a flat softmax, whose logits then fit the processor's cache


def cluster_bounds(vocabulary: int, clusters: bool) -> list[int]:
    """Where the frequent tokens and each cluster start, then the vocabulary's size. Each is twice the last."""
    starts = [FREQUENT << power for power in range(10) if clusters and 1.5 * (FREQUENT << power) < vocabulary]
    return [0, *starts, vocabulary]


class Output:
    def __init__(self, weight: Tensor, bias: Tensor, gate_weight: Tensor, gate_bias: Tensor, bounds: list[int]) -> None:
        """`weight` is (vocabulary, D), and `gate_weight` (clusters, D) scores the clusters."""
        self.bounds = bounds
        sizes = [end - start for start, end in pairwise(bounds)]
        frequent, *self.clusters = zip(weight.split(sizes), bias.split(sizes), strict=True)
        self.first = (torch.cat([frequent[0], gate_weight]), torch.cat([frequent[1], gate_bias]))

    def target_log_probs(self, features: Tensor, targets: Tensor, estimate: bool) -> Tensor:
        """log P(target) for (N, D) features."""
        if not self.clusters and estimate:
            return self._shortlisted(features, targets)
        if not self.clusters:
            parts = zip(features.split(_ROWS_AT_ONCE), targets.split(_ROWS_AT_ONCE), strict=True)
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

    def log_probs(self, features: Tensor) -> Tensor:
        """The whole distribution, (N, vocabulary)."""
        first = F.linear(features, *self.first).log_softmax(dim=1)
        rare = [
            F.linear(features, *layer).log_softmax(dim=1) + first[:, column, None]
            for column, layer in enumerate(self.clusters, start=self.bounds[1])
        ]
        return torch.cat([first[:, : self.bounds[1]], *rare], dim=1)

    def draw(self, features: Tensor, draw: Draw, bans: Bans) -> Choices:
        """From the model's own distribution, a draw needs only the cluster that it falls in."""
        if (draw.temperature, draw.top_p, draw.uniforms.shape[1]) != (1, 1, 1) or any(map(len, bans)):
            return draw_tokens(self.log_probs(features).cpu().numpy(), draw, bans)
        columns, log_probs, inside = _drawn(features, *self.first, draw.uniforms[:, 0])
        tokens = columns.copy()
        for number, layer in enumerate(self.clusters):
            if len(rows := (columns == self.bounds[1] + number).nonzero()[0]):
                opened = features.index_select(0, torch.as_tensor(rows, device=features.device))
                within, more, _ = _drawn(opened, *layer, inside[rows])
                tokens[rows] = self.bounds[number + 1] + within
                log_probs[rows] += more
        return Choices(tokens[:, None], log_probs[:, None])

    def best(self, features: Tensor, best: Best, bans: Bans) -> Choices:
        """No token is likelier than its cluster, so a cluster is opened only for the rows that it could help."""
        frequent = self.bounds[1]
        first = F.linear(features, *self.first).log_softmax(dim=1).cpu().numpy()
        choices = _top(first[:, :frequent], best.k, bans)
        floors = np.maximum(best.floors(choices), choices.log_probs[:, -1])
        needs = floors[:, None] - first[:, frequent:]  # (rows, clusters) what a token must exceed within its cluster
        rare = []
        for number, (layer, hopeful) in enumerate(zip(self.clusters, (needs < -best.slack).T, strict=True)):
            if len(rows := hopeful.nonzero()[0]):
                opened = features.index_select(0, torch.as_tensor(rows, device=features.device))
                within = F.linear(opened, *layer).log_softmax(dim=1).cpu().numpy()
                places, columns = np.divmod((within > needs[rows, number, None]).ravel().nonzero()[0], within.shape[1])
                log_probs = within[places, columns] + first[rows[places], frequent + number]
                rare.append((rows[places], self.bounds[number + 1] + columns, log_probs))
        if not rare:
            return choices
        rows, tokens, log_probs = map(np.concatenate, zip(*rare, strict=True))
        return _merged(choices, rows, tokens, log_probs, bans)


def _picked(features: Tensor, weight: Tensor, bias: Tensor, columns: Tensor) -> Tensor:
    return -F.cross_entropy(F.linear(features, weight, bias), columns, reduction="none")


def _drawn(features: Tensor, weight: Tensor, bias: Tensor, uniforms: np.ndarray) -> tuple[Integers, Floats, np.ndarray]:
    log_probs = F.linear(features, weight, bias).log_softmax(dim=1).cpu().numpy()
    columns, inside = invert(np.exp(log_probs), uniforms)
    return columns, log_probs[np.arange(len(columns)), columns], inside


def _top(log_probs: Floats, k: int, bans: Bans) -> Choices:
    """The k best allowed among the frequent tokens."""
    count = log_probs.shape[1]
    log_probs[:, bans.everywhere[bans.everywhere < count]] = -np.inf
    inside = bans.tokens < count
    log_probs[bans.rows[inside], bans.tokens[inside]] = -np.inf
    values, columns = torch.from_numpy(log_probs).topk(min(k, count))
    return Choices(columns.numpy(), values.numpy())


def _merged(choices: Choices, rows: Integers, tokens: Integers, log_probs: Floats, bans: Bans) -> Choices:
    """Each row's best, among its choices and these other tokens, if they are allowed."""
    if not len(rows):
        return choices
    log_probs[(tokens[:, None] == bans.everywhere).any(axis=1)] = -np.inf
    if len(bans.rows):
        log_probs[np.isin(rows << 32 | tokens, bans.rows << 32 | bans.tokens)] = -np.inf
    touched, k = np.bincount(rows).nonzero()[0], choices.tokens.shape[1]
    rows = np.concatenate([touched.repeat(k), rows])
    tokens = np.concatenate([choices.tokens[touched].ravel(), tokens])
    log_probs = np.concatenate([choices.log_probs[touched].ravel(), log_probs])
    order = np.lexsort((-log_probs, rows))
    kept = order[np.searchsorted(rows[order], touched)[:, None] + np.arange(k)]
    choices.tokens[touched], choices.log_probs[touched] = tokens[kept], log_probs[kept]
    return choices
