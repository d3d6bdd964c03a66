"""Knowing a reply again by its letters alone, without keeping its text."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from rejoinder.corpus.batches import Integers, Sequences

_BASE = 0x9E3779B97F4A7C15


class Fingerprints:
    """Σ letter × base^place, modulo 2⁶⁴. Case, spaces, signs and the division into tokens make no difference."""

    def __init__(self, token_texts: Sequence[str]) -> None:
        letters = [[ord(letter) for letter in text.casefold() if letter.isalnum()] for text in token_texts]
        powers = [pow(_BASE, place + 1, 2**64) for place in range(max(map(len, letters)))]
        sums = [sum(code * power for code, power in zip(codes, powers, strict=False)) % 2**64 for codes in letters]
        self.sums = np.array(sums, dtype=np.uint64)
        self.lengths = np.array(list(map(len, letters)), dtype=np.uint64)

    def of_rows(self, tokens: Integers) -> Integers:
        """For (rows, tokens)."""
        lengths = self.lengths[tokens]
        return self._terms(tokens, lengths.cumsum(axis=1) - lengths).sum(axis=1).view(np.int64)

    def of(self, texts: Sequences) -> Integers:
        lengths = self.lengths[texts.tokens]
        before = lengths.cumsum() - lengths
        return texts.sums(self._terms(texts.tokens, before - before[texts.offsets[texts.owners]])).view(np.int64)

    def _terms(self, tokens: NDArray[np.integer], places: NDArray[np.uint64]) -> NDArray[np.uint64]:
        return self.sums[tokens] * np.power(np.uint64(_BASE), places)


def repeated_share(replies: Sequences) -> float:
    """The share of replies that equal another. It estimates how often one more would."""
    counts = np.bincount(replies.distinct()[1])
    return float(counts[counts > 1].sum() / len(replies))
