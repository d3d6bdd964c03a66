"""What shows a text's function: its n-grams, and above all how its sentences open and how it ends."""

from __future__ import annotations

import re
import zlib
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from rejoinder.corpus.batches import Integers, Sequences
from rejoinder.corpus.tokenizer import END

if TYPE_CHECKING:
    from scipy.sparse import csr_array

VIEWS = 2

_STOP = re.compile(r"[.!?。！？…\n]")
_OPENING_DECAY, _ENDING_DECAY = 0.7, 0.6  # for each token further in

_Columns = list[tuple[Integers, NDArray[np.float64]]]  # a hash and a value for every token


class Features:
    """Hashed features in two views: the tokens as they are, and their places in sentences, whatever their case."""

    def __init__(self, token_texts: Sequence[str]) -> None:
        self.forms = np.array([zlib.crc32(text.strip().casefold().encode()) for text in token_texts], dtype=np.int64)
        self.stops = np.array([bool(_STOP.search(text)) for text in token_texts])

    def by_token(self, texts: Sequences, views: int, buckets: int) -> tuple[Integers, NDArray[np.float32]]:
        """Each token's features, as their columns among views × buckets and their values. Both are (tokens, kinds)."""
        scale = 1 / np.sqrt(texts.lengths)[texts.owners]
        found = [view(texts, scale) for view in (_literal, self._placed)[:views]]
        columns = [hashes % buckets + view * buckets for view, part in enumerate(found) for hashes, _ in part]
        values = np.column_stack([values for part in found for _, values in part]).astype(np.float32)
        return np.column_stack(columns), values

    def matrix(self, texts: Sequences, views: int, buckets: int) -> csr_array:
        """(texts, views × buckets), for fitting."""
        from scipy.sparse import csr_array

        columns, values = self.by_token(texts, views, buckets)
        parts = values.ravel(), columns.ravel(), columns.shape[1] * texts.offsets
        return csr_array(parts, shape=(len(texts), views * buckets))

    def _placed(self, texts: Sequences, scale: NDArray[np.float64]) -> _Columns:
        forms, stops, rows = self.forms[texts.tokens], self.stops[texts.tokens], np.arange(len(texts.tokens))
        opens = (texts.places == 0) | (np.roll(stops, 1) & ~stops & (texts.tokens != END))
        sentences, starts = opens.cumsum() - 1, opens.nonzero()[0]
        ends = np.append(starts[1:], len(rows)) - 1
        closers = forms[ends - ((texts.tokens[ends] == END) & (ends > starts))][sentences]
        is_last = (sentences == sentences[texts.lasts][texts.owners]).astype(np.int64)
        places, left = rows - starts[sentences], texts.lasts[texts.owners] - rows
        bigrams = _mixed(np.where(places > 0, np.roll(forms, 1), 0), forms)
        trigrams = _mixed(np.where(places > 1, np.roll(forms, 2), 0), bigrams)
        opening = _OPENING_DECAY**places
        kinds = [
            (bigrams, scale),
            (trigrams, scale),
            (_mixed(closers + is_last, forms), scale),
            (forms, opening),
            (bigrams, opening),
            (bigrams, _ENDING_DECAY**left),
        ]
        return [(_mixed(hashes, np.int64(kind)), values) for kind, (hashes, values) in enumerate(kinds)]


def _literal(texts: Sequences, scale: NDArray[np.float64]) -> _Columns:
    """END stands before a text."""
    tokens = texts.tokens.astype(np.int64)
    previous = np.where(texts.places > 0, np.roll(tokens, 1), END)
    return [(tokens, 2 * scale), ((previous + 1) * 2_654_435_761 + tokens * 40_503, 2 * scale)]


def _mixed(first: Integers, second: Integers | np.int64) -> Integers:
    return ((first + 1) * 1_000_003 + second * 40_503) % 2_147_483_647
