"""The best scorer that needs no training: a language model's evidence and an encoder's, with echoes discounted.

The weights are round numbers, chosen on half of the rated pairs that the benchmark uses. Nothing is fitted.
"""

import math
import re
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from rejoinder.coherence.pretrained import EmbeddingScorer, PmiScorer, PretrainedScorer
from rejoinder.corpus.pairs import Pair
from rejoinder.corpus.words import in_words, stem, words
from rejoinder.models.backbone import Scores

LANGUAGE_MODEL = "HuggingFaceTB/SmolLM2-360M"

_MOST_FOR_REPEATS = 1.0  # a language model expects anything that has begun to repeat to go on
_COSINE_WEIGHT, _USUAL_COSINE = 3.0, 0.15
_WORDING_WEIGHT, _USUAL_LOG_PROB = 0.3, -3.5
_LENGTH_WEIGHT, _USUAL_TOKENS = 0.3, 10
_REPETITION_WEIGHT = 3.0
_ECHO_FROM = 0.5  # share of the reply's words that the post has, or of the post's bigrams that the reply has
_ECHO_WORDS = 4  # a shorter reply may rightly be all the post's words, as "Coffee." is
_ECHO_PENALTY = 2.0
EMPTY = -10.0
_MOST_CHARACTERS = 2000

_SPACED_APOSTROPHE = re.compile(r" ?[’'] ?(?=(?:s|t|m|d|ll|re|ve)\b)")
_SPACED_SIGN = re.compile(r" (?=[.,!?;:%]|n't\b)")
_WANTS_CAPITAL = re.compile(r"(?:^|(?<=[.!?] ))[a-z]|\bi\b")


def tidy(text: str) -> str:
    """As it would be printed. Otherwise a reply earns for sharing the post's lower case or its spaced commas."""
    joined = _SPACED_SIGN.sub("", _SPACED_APOSTROPHE.sub("'", " ".join(text.split())))
    return _WANTS_CAPITAL.sub(lambda letter: letter[0].upper(), joined)


class RelevanceScorer(PretrainedScorer):
    def __init__(self, encoder: str, language_model: str, device: str) -> None:
        self.embedding = EmbeddingScorer(encoder, device)
        self.pmi = PmiScorer(LANGUAGE_MODEL if language_model == "auto" else language_model, device)

    @property
    def used(self) -> list[str]:
        return [*self.embedding.used, *self.pmi.used]

    def score(self, pairs: Sequence[Pair]) -> Scores:
        pairs = [Pair(tidy(pair.post[-_MOST_CHARACTERS:]), tidy(pair.reply[:_MOST_CHARACTERS])) for pair in pairs]
        evidence = zip(pairs, *self.pmi.with_and_without_post(pairs), self.embedding.score(pairs), strict=True)
        return np.array(
            [
                _relevance(pair, given.log_probs, alone.log_probs, given.spans, cosine) if pair.reply else EMPTY
                for pair, given, alone, cosine in evidence
            ]
        )


def _relevance(pair: Pair, given: Scores, alone: Scores, spans: list[tuple[int, int]], cosine: float) -> float:
    """`given` and `alone` are the log-probabilities of the reply's tokens, with the post and without."""
    post, said = ([stem(word) for word in words(text)] for text in (pair.post, pair.reply))
    repeated = in_words(f" {pair.reply}", spans, set(post).__contains__)
    information = (given - alone) / math.sqrt(len(given))
    score = information[~repeated].sum() + min(information[repeated].sum(), _MOST_FOR_REPEATS)
    score += _COSINE_WEIGHT * (cosine - _USUAL_COSINE) + _WORDING_WEIGHT * (given.mean() - _USUAL_LOG_PROB)
    score -= _LENGTH_WEIGHT * math.log(len(given) / _USUAL_TOKENS)
    if not said:
        return min(score, 0) - _ECHO_PENALTY
    score -= _echo(post, said) * (max(score, 0) + _ECHO_PENALTY)
    return score - _REPETITION_WEIGHT * (1 - len(set(said)) / len(said))


def _echo(post: list[str], reply: list[str]) -> float:
    """From 0 to 1: how far the reply is made of the post's words, or quotes the post and goes on."""
    copied, long_enough = len({*post} & {*reply}) / len({*reply}), len(reply) / min(_ECHO_WORDS, len(post) or 1)
    runs = set(pairwise(post))
    quoted = len(runs & set(pairwise(reply))) / max(len(runs), _ECHO_WORDS)
    return max((copied - _ECHO_FROM) * min(long_enough, 1), quoted - _ECHO_FROM, 0) / (1 - _ECHO_FROM)
