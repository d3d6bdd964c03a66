"""Choosing a post's replies from its candidates."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from rejoinder.corpus.words import words
from rejoinder.models.backbone import Scores

_SAME_ABOVE = 0.5  # shared words, as a share of all the words of two replies
_SAME_FUNCTION, _SAME_FAMILY = 20, 2


@dataclass(frozen=True)
class Reply:
    text: str
    function: str | None  # None when it was written with no function in mind
    score: float  # higher is better

    def __str__(self) -> str:
        return self.text


class Candidate(NamedTuple):
    tokens: list[int]
    function: int
    score: float


def probability(log_odds: Scores) -> Scores:
    return np.exp(-np.logaddexp(0, -log_odds))


def share_out(probabilities: np.ndarray, families: np.ndarray, n: int) -> list[int]:
    """The function of each of n replies, by highest averages.

    A function's second reply must be far likelier than another's first, and a family's somewhat likelier.
    """
    own, kin, chosen = np.zeros(len(families)), np.zeros(len(families)), []
    for _ in range(n):
        chosen.append(int((probabilities / (1 + _SAME_FUNCTION * own + _SAME_FAMILY * kin)).argmax()))
        own[chosen[-1]] += 1
        kin += families == families[chosen[-1]]
    return chosen


def interleaved(lists: Iterable[list[Reply]], n: int) -> list[Reply]:
    """n replies that differ, taking from each ranked list in turn."""
    ranked = sorted(
        (place, -reply.score, number, reply)
        for number, replies in enumerate(lists)
        for place, reply in enumerate(replies)
    )
    kept: list[Reply] = []
    for *_, reply in ranked:
        if len(kept) < n and all(really_differ(reply.text, other.text) for other in kept):
            kept.append(reply)
    return sorted(kept, key=lambda reply: -reply.score)


def really_differ(first: str, second: str) -> bool:
    """Case, punctuation and a word or two make no new reply. Replies without words are compared by their signs."""
    one, other = set(words(first) or first), set(words(second) or second)
    return len(one & other) < _SAME_ABOVE * len(one | other)


@dataclass
class Selection:
    """One post's replies so far, and what it still lacks."""

    wanted: Counter[int]  # function to number of replies
    replies: list[Reply] = field(default_factory=list)
    tried_openings: set[int] = field(default_factory=set)

    def take(self, candidates: Iterable[Candidate], write: Callable[[Candidate], Reply]) -> None:
        for candidate in candidates:
            self.tried_openings.add(candidate.tokens[0])
            if not self.wanted[candidate.function]:
                continue
            reply = write(candidate)
            if reply.text and all(really_differ(reply.text, other.text) for other in self.replies):
                self.replies.append(reply)
                self.wanted -= Counter([candidate.function])
