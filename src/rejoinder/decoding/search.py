"""Beam search and sampling. A search is one post with one function; many run side by side."""

from bisect import insort
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rejoinder.corpus.batches import Integers
from rejoinder.corpus.tokenizer import END
from rejoinder.decoding.constraints import Constraints
from rejoinder.models.backbone import Best, Choices, Decoder, Draw, Floats


class Hypothesis(NamedTuple):
    tokens: list[int]  # ends with END, unless it was cut
    log_prob: float


class _Beams:
    """The live rows of many beams. A beam's rows are adjacent."""

    def __init__(self, searches: Integers, scores: Floats, bars: Floats, width: int) -> None:
        self.scores, self.width = scores, width
        self.places = np.arange(len(searches)) - np.searchsorted(searches, searches)
        self.firsts = (self.places == 0).nonzero()[0]
        self.beams = (self.places == 0).cumsum() - 1
        self.bars = bars[searches[self.firsts]]

    def totals(self, log_probs: Floats) -> Floats:
        """(rows, k) log-probabilities of next tokens -> (beams, width²) log-probabilities of the longer replies."""
        totals = np.full((len(self.firsts), self.width, self.width), -np.inf, dtype=np.float32)
        totals[self.beams, self.places, : log_probs.shape[1]] = self.scores[:, None] + log_probs
        return totals.reshape(len(self.firsts), -1)

    def floors(self, log_probs: Floats) -> Floats:
        worst_kept = np.sort(self.totals(log_probs), axis=1)[:, -self.width]
        return np.maximum(worst_kept, self.bars)[self.beams] - self.scores

    def extend(self, choices: Choices) -> tuple[Integers, Integers, Floats]:
        """The parent row, token and score of each beam's best continuations."""
        totals = self.totals(choices.log_probs)
        best = np.argsort(-totals, axis=1, kind="stable")[:, : self.width]
        scores = totals[np.arange(len(totals))[:, None], best]
        beams, ranks = (scores > self.bars[:, None]).nonzero()
        places, columns = np.divmod(best[beams, ranks], self.width)
        parents = self.firsts[beams] + places
        return parents, choices.tokens[parents, columns], scores[beams, ranks]


def beam_search(
    decoder: Decoder, state: Any, openings: Sequence[Sequence[int]], constraints: Constraints, width: int, keep: int
) -> list[list[Hypothesis]]:
    """For each row of `state`, the `keep` likeliest replies that a beam finds, best first. A width of 1 is greedy."""
    history, scores = np.empty((len(openings), 0), dtype=np.int64), np.zeros(len(openings), dtype=np.float32)
    return _continue_beams(decoder, state, history, scores, openings, constraints, width, keep)


def fan_search(
    decoder: Decoder, state: Any, openings: Sequence[Sequence[int]], constraints: Constraints, fan: int, width: int
) -> list[list[Hypothesis]]:
    """For each row of `state`, the likeliest reply that starts with each of its `fan` likeliest first tokens.

    One wide beam fills up with variants of one sentence. A narrow beam for each opening finds different sentences.
    """
    count = len(openings)
    bans = constraints.bans(np.empty((count, 0), dtype=np.int64), openings)
    state, first = decoder.step(state, np.full(count, END), Best(fan, lambda log_probs: log_probs[:, -1]), bans)
    rows, columns = (first.log_probs > -np.inf).nonzero()
    found: list[list[Hypothesis]] = [[] for _ in openings]
    if len(rows):
        history, scores = first.tokens[rows, columns, None], first.log_probs[rows, columns]
        beams = _continue_beams(decoder, decoder.reorder(state, rows), history, scores, (), constraints, width, keep=1)
        for row, replies in zip(rows, beams, strict=True):
            found[row] += replies
    return found


def _continue_beams(
    decoder: Decoder,
    state: Any,
    history: Integers,
    scores: Floats,
    openings: Sequence[Sequence[int]],
    constraints: Constraints,
    width: int,
    keep: int,
) -> list[list[Hypothesis]]:
    """Grow a beam from each row of `history`.

    A log-probability only falls as a reply grows. So a partial reply that is already below `keep` finished ones
    is dropped at once, which saves its steps and changes no result.
    """
    count = len(history)
    found: list[list[Hypothesis]] = [[] for _ in range(count)]
    bars = np.full(count, -np.inf, dtype=np.float32)  # what a reply must beat to be kept
    searches, tokens = np.arange(count), history[:, -1] if history.size else np.full(count, END)
    while True:
        beams = _Beams(searches, scores, bars, width)
        state, choices = decoder.step(state, tokens, Best(width, beams.floors), constraints.bans(history, openings))
        parents, tokens, scores = beams.extend(choices)
        searches, history = searches[parents], np.concatenate([history[parents], tokens[:, None]], axis=1)
        ended = (tokens == END) | (history.shape[1] == constraints.max_tokens)
        for row in ended.nonzero()[0]:
            replies = found[searches[row]]
            insort(replies, Hypothesis(history[row].tolist(), float(scores[row])), key=lambda reply: -reply.log_prob)
            del replies[keep:]
            if len(replies) == keep:
                bars[searches[row]] = replies[-1].log_prob
        live = (~ended & (scores > bars[searches])).nonzero()[0]
        if not len(live):
            return found
        state = decoder.reorder(state, parents[live])
        tokens, scores, searches, history = tokens[live], scores[live], searches[live], history[live]


def sample(
    decoder: Decoder,
    state: Any,
    openings: Sequence[Sequence[int]],
    constraints: Constraints,
    uniforms: NDArray[np.float64],
    temperature: float,
    top_p: float,
) -> list[list[Hypothesis]]:
    """For each row of `state`, the one reply that its row of `uniforms` (rows, max_tokens) draws."""
    found: list[list[Hypothesis]] = [[] for _ in openings]
    searches, scores = np.arange(len(openings)), np.zeros(len(openings))
    history, tokens = np.empty((len(openings), 0), dtype=np.int64), np.full(len(openings), END)
    while True:
        draw = Draw(uniforms[searches, history.shape[1], None], temperature, top_p)
        state, choices = decoder.step(state, tokens, draw, constraints.bans(history, openings))
        tokens, scores = choices.tokens[:, 0], scores + choices.log_probs[:, 0]
        history = np.column_stack([history, tokens])
        ended = (tokens == END) | (history.shape[1] == constraints.max_tokens)
        possible = scores > -np.inf
        for row in (ended & possible).nonzero()[0]:
            found[searches[row]].append(Hypothesis(history[row].tolist(), float(scores[row])))
        live = (~ended & possible).nonzero()[0]
        if not len(live):
            return found
        if len(live) < len(tokens):
            state = decoder.reorder(state, live)
            tokens, scores, searches, history = tokens[live], scores[live], searches[live], history[live]
