"""What every search shares. A search is one post with one function, and many run side by side."""

from bisect import insort
from collections.abc import Sequence
from dataclasses import dataclass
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


@dataclass
class Frontier:
    """The replies under way, one to a row, and those that have ended. A search's rows are adjacent.

    A log-probability only falls as a reply grows. So once `keep` replies of a search have ended, a row that is
    more than `margin` below the last of them is dropped. With no margin, that changes none of the `keep` best.
    """

    decoder: Decoder
    state: Any  # at first, a row for each search
    openings: Sequence[Sequence[int]]  # for each search, first tokens to avoid
    keep: Sequence[int]  # for each search, the replies wanted
    constraints: Constraints
    margin: float = 0.0

    def __post_init__(self) -> None:
        count = len(self.openings)
        self.searches: Integers = np.arange(count)
        self.history: Integers = np.empty((count, 0), dtype=np.int64)
        self.scores: Floats = np.zeros(count, dtype=np.float32)
        self.bars: Floats = np.full(count, -np.inf, dtype=np.float32)  # what a search's rows must stay above
        self.found: list[list[Hypothesis]] = [[] for _ in range(count)]  # best first

    def __len__(self) -> int:
        return len(self.searches)

    def choices(self, pick: Best | Draw) -> Choices:
        """Take one step. `extend` must follow."""
        tokens = self.history[:, -1] if self.history.size else np.full(len(self), END)
        bans = self.constraints.bans(self.history, self.openings)
        self.state, choices = self.decoder.step(self.state, tokens, pick, bans)
        return choices

    def extend(self, choices: Choices, rows: Integers, columns: Integers | int) -> NDArray[np.bool_]:
        """Replace the rows by these continuations of them. Say which of those go on."""
        tokens, scores = choices.tokens[rows, columns], self.scores[rows] + choices.log_probs[rows, columns]
        searches, history = self.searches[rows], np.concatenate([self.history[rows], tokens[:, None]], axis=1)
        ended = (tokens == END) | (history.shape[1] == self.constraints.max_tokens)
        for row in (ended & (scores > self.bars[searches])).nonzero()[0]:
            replies, keep = self.found[searches[row]], self.keep[searches[row]]
            insort(replies, Hypothesis(history[row].tolist(), float(scores[row])), key=lambda reply: -reply.log_prob)
            if len(replies) >= keep:
                self.bars[searches[row]] = replies[keep - 1].log_prob - self.margin
        goes_on = ~ended & (scores > self.bars[searches])
        live = goes_on.nonzero()[0]
        if len(live) and (len(live) != len(self) or (rows[live] != np.arange(len(live))).any()):
            self.state = self.decoder.reorder(self.state, rows[live])
        self.searches, self.history, self.scores = searches[live], history[live], scores[live]
        return goes_on
