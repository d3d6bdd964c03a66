"""Measures of replies. Each is a function of how often every post is counted, so that it can be resampled."""

import math
from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sacrebleu.metrics.bleu import BLEU

from rejoinder.corpus.pairs import Pair
from rejoinder.corpus.words import COPIED_SHARE, is_chinese, words

Weights = NDArray[np.float64]  # (posts,) all ones for the figure itself
Measure = Callable[[Weights], float]


def ratio(numerators: ArrayLike, denominators: ArrayLike) -> Measure:
    above, below = np.asarray(numerators, dtype=float), np.asarray(denominators, dtype=float)
    return lambda weights: float(weights @ above / (weights @ below or 1.0))


def mean(values: Sequence[float]) -> Measure:
    return ratio(values, np.ones(len(values)))


def perplexity(log_probs: NDArray[np.float64], tokens: ArrayLike) -> Measure:
    loss = ratio(-log_probs, tokens)
    return lambda weights: math.exp(loss(weights))


def bits_per_character(log_probs: NDArray[np.float64], replies: Sequence[str]) -> Measure:
    return ratio(-log_probs / math.log(2), [len(reply) for reply in replies])


def distinct(replies: Sequence[list[str]], order: int) -> Measure:
    """Distinct n-grams over all n-grams.

    A post drawn twice would repeat all its n-grams and pull every resample down. So each n-gram's one count is
    shared among its occurrences, and the figure is resampled as a ratio of sums.
    """
    grams = [reply if order == 1 else list(pairwise(reply)) for reply in replies]
    kinds = _number(gram for reply in grams for gram in reply)
    sizes = [len(reply) for reply in grams]
    owners = np.repeat(np.arange(len(replies)), sizes)
    return ratio(np.bincount(owners, 1 / np.bincount(kinds)[kinds], minlength=len(replies)), sizes)


def top_10_share(replies: Sequence[str]) -> Measure:
    """The ten commonest replies are found once: finding them in each resample would push every resample up."""
    kinds = _number(replies)
    return mean(np.isin(kinds, np.argsort(-np.bincount(kinds), kind="stable")[:10]).tolist())


def is_copy(post: list[str], reply: list[str]) -> bool:
    return bool(reply) and len(set(reply) & set(post)) / len(set(reply)) >= COPIED_SHARE


def repeats_trigram(reply: list[str]) -> bool:
    trigrams = list(zip(reply, reply[1:], reply[2:], strict=False))
    return len(set(trigrams)) < len(trigrams)


class Bleu:
    """Corpus BLEU from sacrebleu against every reference of each pair."""

    def __init__(self, references: Sequence[Sequence[str]]) -> None:
        most = max(map(len, references))
        streams = [[texts[place] if place < len(texts) else None for texts in references] for place in range(most)]
        tokenize = "zh" if is_chinese([texts[0] for texts in references]) else "13a"
        self._metric = BLEU(tokenize=tokenize, force=True, references=streams)  # type: ignore[arg-type]
        self.signature = str(self._metric.get_signature())

    def __call__(self, replies: Sequence[str]) -> Measure:
        # sacrebleu's own paired bootstrap is built on these two methods.
        statistics = np.array(self._metric._extract_corpus_statistics(replies, None), dtype=float)
        return lambda weights: self._metric._compute_score_from_stats((weights @ statistics).astype(int).tolist()).score


def reply_measures(pairs: Sequence[Pair], replies: Sequence[str]) -> dict[str, Measure]:
    """The measures that need only the posts and the replies."""
    worded = [words(reply) for reply in replies]
    return {
        "distinct_1": distinct(worded, 1),
        "distinct_2": distinct(worded, 2),
        "top_10_share": top_10_share(replies),
        "copy_rate": mean([is_copy(words(pair.post), reply) for pair, reply in zip(pairs, worded, strict=True)]),
        "repetition": mean([repeats_trigram(reply) for reply in worded]),
        "length": mean([len(reply) for reply in worded]),
    }


def _number(items: Iterable[object]) -> NDArray[np.int64]:
    """Equal items get equal numbers."""
    numbers: dict[object, int] = {}
    return np.array([numbers.setdefault(item, len(numbers)) for item in items], dtype=np.int64)
