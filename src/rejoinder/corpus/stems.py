"""Which tokens say a word again, from the post or from the reply itself."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rejoinder.corpus.batches import Integers, Sequences
from rejoinder.corpus.tokenizer import END
from rejoinder.corpus.words import COPIED_SHARE, stem, words

Flags = NDArray[np.bool_]

_MOST_IN_A_TOKEN = 4
_USUAL_REPETITION = 0.2  # share of a reply's words; people stay below it


class Faults(NamedTuple):
    """Each is from 0 to 1, for each reply."""

    copying: NDArray[np.float64]
    repeating: NDArray[np.float64]
    new_share: NDArray[np.float64]  # of the reply's distinct words, those that the post lacks


class Stems:
    def __init__(self, token_texts: Sequence[str]) -> None:
        numbers: dict[str, int] = {}
        found = [
            [numbers.setdefault(stem(word), len(numbers) + 1) for word in words(text)[:_MOST_IN_A_TOKEN]]
            for text in token_texts
        ]
        width = max(1, *map(len, found))
        self.table = np.array([row + [0] * (width - len(row)) for row in found])  # (vocabulary, width); 0 is no stem
        self.count = len(numbers) + 1
        self.is_word: Flags = self.table[:, 0] > 0
        # Faults count words, and a token that opens with a small letter and no space is only the rest of one.
        self.opens_word: Flags = np.array([not text[:1].islower() for text in token_texts])
        self.terms = self.table.copy()  # the same, but a token with no word stands for itself
        self.terms[~self.is_word, 0] = self.count + (~self.is_word).nonzero()[0]

    def said(self, tokens: NDArray[np.integer], owners: Integers, texts: int) -> Flags:
        """(texts, stems): whether each text has each stem. `owners` names the text of each token."""
        flags = np.zeros((texts, self.count), dtype=bool)
        flags[owners[..., None], self.table[tokens]] = True
        flags[:, 0] = False
        return flags

    def said_in(self, texts: Sequences) -> Flags:
        return self.said(texts.tokens, texts.owners, len(texts))

    def among(self, said: Flags, tokens: NDArray[np.integer], owners: Integers) -> Flags:
        """Whether each token has a stem of its owner's row of `said`."""
        return said[owners[..., None], self.table[tokens]].any(axis=-1)

    def repeated(self, source: Sequences, target: Sequences) -> Flags:
        """For each token of `target`, whether the text beside it in `source` has its word."""
        return self.among(self.said_in(source), target.tokens, target.owners)

    def again(self, texts: Sequences) -> Flags:
        """For each token, whether its own text has said it before."""
        terms = self.terms[texts.tokens]
        places, columns = terms.nonzero()
        _, firsts, kinds = np.unique(texts.owners[places] << 32 | terms[places, columns], True, True)
        return np.bincount(places, places[firsts][kinds] < places, len(terms)) > 0

    def faults(self, posts: Sequences, replies: Sequences) -> Faults:
        tokens = np.where(self.opens_word[replies.tokens], replies.tokens, END)
        said = self.said(tokens, replies.owners, len(replies))
        distinct, shared = np.count_nonzero(said, axis=1), np.count_nonzero(said & self.said_in(posts), axis=1)
        total = replies.sums(np.count_nonzero(self.table[tokens], axis=1))
        copied, again = shared / np.maximum(distinct, 1), (total - distinct) / np.maximum(total, 1)
        repeating = np.maximum(again - _USUAL_REPETITION, 0) / (1 - _USUAL_REPETITION)
        return Faults((copied >= COPIED_SHARE).astype(float), repeating, 1 - copied)
