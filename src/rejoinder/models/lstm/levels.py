"""Choosing the next token from a two-level softmax, whatever computes its levels.

Token ids are in order of frequency. With clusters, a first softmax chooses among the frequent tokens and a few
clusters of rarer ones, and a second chooses within a cluster (Grave et al. 2017). Probabilities are exact, and
most tokens cost only the first softmax.
"""

from abc import ABC, abstractmethod
from typing import Any

import numpy as np

from rejoinder.corpus.batches import Integers
from rejoinder.models.backbone import Bans, Best, Choices, Draw, Floats
from rejoinder.models.drawing import draw_tokens, invert

FREQUENT = 512
ROWS_AT_ONCE = 512  # of a large softmax, whose logits then fit the processor's cache


def cluster_bounds(vocabulary: int, clusters: bool) -> list[int]:
    """Where the frequent tokens and each cluster start, then the vocabulary's size. Each is twice the last."""
    starts = [FREQUENT << power for power in range(10) if clusters and 1.5 * (FREQUENT << power) < vocabulary]
    return [0, *starts, vocabulary]


class Levels(ABC):
    """Level 0 has a column for each frequent token and then for each cluster. Level k has cluster k's tokens."""

    bounds: list[int]

    @abstractmethod
    def level(self, number: int, features: Any, rows: Integers | None = None) -> Floats:
        """One softmax's log-probabilities, for these rows of the (N, D) features or for all."""

    def choose(self, features: Any, pick: Best | Draw, bans: Bans) -> Choices:
        return self.best(features, pick, bans) if isinstance(pick, Best) else self.draw(features, pick, bans)

    def log_probs(self, features: Any) -> Floats:
        """The whole distribution, (N, vocabulary)."""
        frequent, first = self.bounds[1], self.level(0, features)
        whole = np.empty((len(first), self.bounds[-1]), dtype=first.dtype)
        whole[:, :frequent] = first[:, :frequent]
        for number, cluster in enumerate(first[:, frequent:].T, start=1):
            columns = whole[:, self.bounds[number] : self.bounds[number + 1]]
            np.add(self.level(number, features), cluster[:, None], out=columns)
        return whole

    def draw(self, features: Any, draw: Draw, bans: Bans) -> Choices:
        """From the model's own distribution, a draw needs only the cluster that it falls in."""
        if (draw.temperature, draw.top_p, draw.uniforms.shape[1]) != (1, 1, 1) or any(map(len, bans)):
            return draw_tokens(self.log_probs(features), draw, bans)
        columns, log_probs, inside = _drawn(self.level(0, features), draw.uniforms[:, 0])
        tokens = columns.copy()
        for number, start in enumerate(self.bounds[1:-1], start=1):
            if len(rows := (columns == self.bounds[1] + number - 1).nonzero()[0]):
                within, more, _ = _drawn(self.level(number, features, rows), inside[rows])
                tokens[rows] = start + within
                log_probs[rows] += more
        return Choices(tokens[:, None], log_probs[:, None])

    def best(self, features: Any, best: Best, bans: Bans) -> Choices:
        """No token is likelier than its cluster, so a cluster is opened only for the rows that it could help."""
        frequent, first = self.bounds[1], self.level(0, features)
        choices = _largest(_allowed(first[:, :frequent], bans), min(best.k, frequent))
        floors = np.maximum(best.floors(choices), choices.log_probs[:, -1])
        needs = floors[:, None] - first[:, frequent:]  # (rows, clusters) what a token must exceed within its cluster
        rare = []
        for cluster, hopeful in enumerate((needs < -best.slack).T):
            if len(rows := hopeful.nonzero()[0]):
                within = self.level(cluster + 1, features, rows)
                places, columns = np.divmod((within > needs[rows, cluster, None]).ravel().nonzero()[0], within.shape[1])
                log_probs = within[places, columns] + first[rows[places], frequent + cluster]
                rare.append((rows[places], self.bounds[cluster + 1] + columns, log_probs))
        if not rare:
            return choices
        rows, tokens, log_probs = map(np.concatenate, zip(*rare, strict=True))
        return _merged(choices, rows, tokens, log_probs, bans)


def _largest(values: Floats, k: int) -> Choices:
    """Each row's k largest values and their columns, the largest first."""
    rows = np.arange(len(values))[:, None]
    columns = np.argpartition(values, -k, axis=1)[:, -k:] if k > 1 else values.argmax(axis=1)[:, None]
    columns = columns[rows, np.argsort(-values[rows, columns], axis=1)]
    return Choices(columns, values[rows, columns])


def _drawn(log_probs: Floats, uniforms: np.ndarray) -> tuple[Integers, Floats, np.ndarray]:
    columns, inside = invert(np.exp(log_probs), uniforms)
    return columns, log_probs[np.arange(len(columns)), columns], inside


def _allowed(log_probs: Floats, bans: Bans) -> Floats:
    """The frequent tokens' log-probabilities, changed in place to −inf for those that are banned."""
    count = log_probs.shape[1]
    log_probs[:, bans.everywhere[bans.everywhere < count]] = -np.inf
    inside = bans.tokens < count
    log_probs[bans.rows[inside], bans.tokens[inside]] = -np.inf
    return log_probs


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
