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
        first = F.linear(features, *self.first).log_softmax(dim=1).cpu().numpy()
        tokens, log_probs = _top(first[:, : self.bounds[1]], best.k, np.arange(len(first)), 0, bans)
        floors = np.maximum(best.floors(Choices(tokens, log_probs)), log_probs[:, -1])
        for number, layer in enumerate(self.clusters):
            shares = first[:, self.bounds[1] + number]
            rows = (shares > floors + best.slack).nonzero()[0]
            if not len(rows):
                continue
            opened = features.index_select(0, torch.as_tensor(rows, device=features.device))
            within = F.linear(opened, *layer).log_softmax(dim=1)
            useful = (within.amax(dim=1).cpu().numpy() + shares[rows] > floors[rows]).nonzero()[0]
            if not len(useful):
                continue
            rows = rows[useful]
            more = _top(within.cpu().numpy()[useful] + shares[rows, None], best.k, rows, self.bounds[number + 1], bans)
            merged = np.concatenate([log_probs[rows], more.log_probs], axis=1)
            kept = np.arange(len(rows))[:, None], np.argsort(-merged, axis=1, kind="stable")[:, : best.k]
            tokens[rows], log_probs[rows] = np.concatenate([tokens[rows], more.tokens], axis=1)[kept], merged[kept]
        return Choices(tokens, log_probs)


def _picked(features: Tensor, weight: Tensor, bias: Tensor, columns: Tensor) -> Tensor:
    return -F.cross_entropy(F.linear(features, weight, bias), columns, reduction="none")


def _drawn(features: Tensor, weight: Tensor, bias: Tensor, uniforms: np.ndarray) -> tuple[Integers, Floats, np.ndarray]:
    log_probs = F.linear(features, weight, bias).log_softmax(dim=1).cpu().numpy()
    columns, inside = invert(np.exp(log_probs), uniforms)
    return columns, log_probs[np.arange(len(columns)), columns], inside


def _top(log_probs: Floats, k: int, rows: Integers, start: int, bans: Bans) -> Choices:
    """The k best allowed tokens in a block of the distribution: these `rows`, and the tokens from `start`."""
    end = start + log_probs.shape[1]
    log_probs[:, bans.everywhere[(bans.everywhere >= start) & (bans.everywhere < end)] - start] = -np.inf
    if len(bans.rows):
        places = np.minimum(np.searchsorted(rows, bans.rows), len(rows) - 1)
        inside = (rows[places] == bans.rows) & (bans.tokens >= start) & (bans.tokens < end)
        log_probs[places[inside], bans.tokens[inside] - start] = -np.inf
    values, columns = torch.from_numpy(log_probs).topk(min(k, end - start))
    return Choices(columns.numpy() + start, values.numpy())
