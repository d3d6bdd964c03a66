"""Character n-grams within words, as scikit-learn's "char_wb" counts them, with each different word analysed once."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.feature_extraction.text import CountVectorizer


class CharacterGrams(BaseEstimator):  # type: ignore[misc]
    def __init__(self, fewest_texts: int) -> None:
        self.fewest_texts = fewest_texts

    def fit(self, texts: Sequence[str], labels: object = None) -> Self:
        self.fit_transform(texts)
        return self

    def fit_transform(self, texts: Sequence[str], labels: object = None) -> sparse.csr_array:
        uses, words = _by_word(texts)
        self.grams_ = CountVectorizer(analyzer="char_wb", ngram_range=(2, 4))
        counts = uses @ self.grams_.fit_transform(words)
        self.kept_ = np.flatnonzero(np.bincount(counts.indices) >= self.fewest_texts)
        return counts[:, self.kept_]

    def transform(self, texts: Sequence[str]) -> sparse.csr_array:
        uses, words = _by_word(texts)
        return uses @ self.grams_.transform(words)[:, self.kept_]


def _by_word(texts: Sequence[str]) -> tuple[sparse.csr_array, list[str]]:
    """(texts, words): how often each text has each word. Every text has the empty one, so there is always a word."""
    counter = CountVectorizer(analyzer=lambda text: ["", *text.split()])
    return counter.fit_transform(texts), counter.get_feature_names_out().tolist()
