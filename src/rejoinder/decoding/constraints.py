"""What a reply under way may not say next."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from rejoinder.corpus.batches import Integers
from rejoinder.corpus.tokenizer import END
from rejoinder.models.backbone import Bans


@dataclass(frozen=True)
class Constraints:
    max_tokens: int  # a reply that has not ended by then is cut
    no_repeat: int  # no run of this many tokens comes twice; 0 allows any
    unwritable: Integers
    blank: Integers
    may_be_empty: bool = False

    @classmethod
    def none(cls, max_tokens: int) -> Self:
        """The model's own distribution, which is what its likelihood gives."""
        nothing = np.empty(0, dtype=np.int64)
        return cls(max_tokens, 0, nothing, nothing, may_be_empty=True)

    def bans(self, history: Integers, openings: Sequence[Sequence[int]]) -> Bans:
        """`history` is (rows, tokens so far). `openings` holds, for each row, first tokens that it must avoid."""
        length = history.shape[1]
        if not length:
            rows = np.repeat(np.arange(len(history)), [len(tokens) for tokens in openings])
            tokens = np.array([token for tokens in openings for token in tokens], dtype=np.int64)
            return Bans(self.unwritable if self.may_be_empty else np.append(self.unwritable, END), rows, tokens)
        rows, tokens = self._repeats(history)
        if (history[:, -1:] == self.blank).any():
            silent = (history[:, :, None] == self.blank).any(axis=2).all(axis=1).nonzero()[0]
            rows, tokens = np.append(rows, silent), np.append(tokens, np.full(len(silent), END))
        return Bans(self.unwritable, rows, tokens)

    def _repeats(self, history: Integers) -> tuple[Integers, Integers]:
        """Wherever the last n − 1 tokens came before, the token that followed them."""
        starts = max(history.shape[1] - self.no_repeat + 1, 0) if self.no_repeat else 0
        matches = np.ones((len(history), starts), dtype=bool)
        for offset in range(self.no_repeat - 1 if starts else 0):
            matches &= history[:, offset : offset + starts] == history[:, starts + offset, None]
        rows, places = matches.nonzero()
        return rows, history[rows, places + self.no_repeat - 1]
