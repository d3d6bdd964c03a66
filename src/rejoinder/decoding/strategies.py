"""Beam search, fan search and sampling. Each runs a frontier to its end, and leaves the replies in `found`."""

import numpy as np
from numpy.typing import NDArray

from rejoinder.corpus.batches import Integers, places_in_groups
from rejoinder.corpus.tokenizer import END
from rejoinder.decoding.search import Frontier
from rejoinder.models.backbone import Best, Choices, Draw, Floats


def beam_search(frontier: Frontier, width: int) -> None:
    """At each step, keep the `width` likeliest continuations of each search. A width of 1 is greedy decoding."""
    while len(frontier):
        beams = _Beams(frontier, width)
        choices = frontier.choices(Best(width, beams.floors))
        frontier.extend(choices, *beams.best(choices.log_probs))


def fan_search(frontier: Frontier, openings: int) -> None:
    """Take each of the likeliest first tokens, and go on from it greedily.

    A beam fills up with variants of one sentence. This finds as many different sentences for the same work.
    """
    while len(frontier):
        k = 1 if frontier.history.size else openings
        choices = frontier.choices(Best(k, lambda _: frontier.bars[frontier.searches] - frontier.scores))
        frontier.extend(choices, *(choices.log_probs > -np.inf).nonzero())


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
