"""Beam search, guided walks and sampling. Each runs a frontier to its end, and leaves the replies in `found`."""

from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.typing import NDArray

from rejoinder.corpus.batches import Integers, places_in_groups
from rejoinder.corpus.tokenizer import END
from rejoinder.decoding.search import Frontier
from rejoinder.models.backbone import Best, Choices, Draw, Floats
from rejoinder.models.drawing import invert

PLAUSIBLE_TOKENS = 24
PLAUSIBLE_GAP = 3.0  # in log-probability, below the likeliest token
SLACK = 1.5  # a rare token seldom holds more than a fifth of its cluster, unless that cluster is likely


def beam_search(frontier: Frontier, width: int) -> None:
    """At each step, keep the `width` likeliest continuations of each search. A width of 1 is greedy decoding."""
    while len(frontier):
        beams = _Beams(frontier, width)
        choices = frontier.choices(Best(width, beams.floors))
        frontier.extend(choices, *beams.best(choices.log_probs))


def walk(
    frontier: Frontier,
    searches: Integers,
    uniforms: NDArray[np.float64],
    guide: Callable[[Frontier, Integers, Integers, Floats], np.ndarray],
    leeway: Callable[[Frontier], np.ndarray | float] = lambda _: 0.0,
) -> None:
    """Send a walker along each entry of `searches`, drawing by its row of `uniforms` (walkers, max_tokens).

    A walker takes only tokens that the model finds plausible, with the chances that `guide` gives them. Walkers that
    have said the same so far share a row, so no reply is computed or found twice. `leeway` widens what is plausible
    for a row.
    """
    rows = searches
    while len(frontier):
        floors = partial(_below_likeliest, gaps=PLAUSIBLE_GAP + leeway(frontier))
        choices = frontier.choices(Best(PLAUSIBLE_TOKENS, floors, SLACK))
        plausible = (choices.log_probs > floors(choices)[:, None]).nonzero()
        logits = np.full(choices.tokens.shape, -np.inf)
        logits[plausible] = guide(frontier, plausible[0], choices.tokens[plausible], choices.log_probs[plausible])
        masses = np.exp(logits - logits.max(axis=1, keepdims=True, initial=-1e30))
        columns = invert(masses[rows], uniforms[:, frontier.history.shape[1]])[0]
        taken, walkers = np.unique(rows * PLAUSIBLE_TOKENS + columns, return_inverse=True)
        goes_on = frontier.extend(choices, *np.divmod(taken, PLAUSIBLE_TOKENS))
        rows, uniforms = (goes_on.cumsum() - 1)[walkers[goes_on[walkers]]], uniforms[goes_on[walkers]]


def _below_likeliest(choices: Choices, gaps: np.ndarray | float) -> Floats:
    return (choices.log_probs[:, 0] - gaps).astype(np.float32)


def sample(frontier: Frontier, uniforms: NDArray[np.float64], temperature: float, top_p: float) -> None:
    """Draw one reply for each search, from its row of `uniforms` (searches, max_tokens)."""
    while len(frontier):
        draw = Draw(uniforms[frontier.searches, frontier.history.shape[1], None], temperature, top_p)
        frontier.extend(frontier.choices(draw), np.arange(len(frontier)), 0)


class _Beams:
    """A frontier's rows, grouped by search."""

    def __init__(self, frontier: Frontier, width: int) -> None:
        searches, self.scores, self.width = frontier.searches, frontier.scores, width
        self.places = places_in_groups(searches)
        self.firsts = (self.places == 0).nonzero()[0]
        self.beams = (self.places == 0).cumsum() - 1
        self.one_wanted = np.asarray(frontier.keep)[searches] == 1
        self.bars = frontier.bars[searches[self.firsts]]

    def floors(self, so_far: Choices) -> Floats:
        """A token must get into its beam and, where one reply is wanted, beat any that ends at this step."""
        worst_kept = np.sort(self._totals(so_far.log_probs), axis=1)[:, -self.width]
        ending = self._totals(np.where((so_far.tokens == END) & self.one_wanted[:, None], so_far.log_probs, -np.inf))
        return np.maximum.reduce([worst_kept, ending.max(axis=1), self.bars])[self.beams] - self.scores

    def best(self, log_probs: Floats) -> tuple[Integers, Integers]:
        """The rows and columns of each beam's best continuations."""
        totals = self._totals(log_probs)
        best = np.argsort(-totals, axis=1, kind="stable")[:, : self.width]
        beams, ranks = (totals[np.arange(len(totals))[:, None], best] > self.bars[:, None]).nonzero()
        places, columns = np.divmod(best[beams, ranks], self.width)
        return self.firsts[beams] + places, columns

    def _totals(self, log_probs: Floats) -> Floats:
        """(rows, k) log-probabilities of next tokens -> (beams, width²) log-probabilities of the longer replies."""
        totals = np.full((len(self.firsts), self.width, self.width), -np.inf, dtype=np.float32)
        totals[self.beams, self.places, : log_probs.shape[1]] = self.scores[:, None] + log_probs
        return totals.reshape(len(self.firsts), -1)
