"""Pairs as token ids, and their division into batches."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

Integers = NDArray[np.int64]


@dataclass(frozen=True)
class Sequences:
    """Token sequences of any lengths, stored end to end."""

    tokens: NDArray[np.int32]
    offsets: Integers  # (count + 1,)

    @classmethod
    def of(cls, sequences: Sequence[Sequence[int]]) -> Self:
        offsets = np.cumsum([0, *map(len, sequences)])
        return cls(np.fromiter((token for tokens in sequences for token in tokens), np.int32, offsets[-1]), offsets)

    @classmethod
    def join(cls, parts: Sequence["Sequences"]) -> Self:
        lengths = np.concatenate([[0], *(part.lengths for part in parts)])
        return cls(np.concatenate([np.empty(0, np.int32), *(part.tokens for part in parts)]), lengths.cumsum())

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __iter__(self) -> Iterator[NDArray[np.int32]]:
        return (self.tokens[start:end] for start, end in zip(self.offsets, self.offsets[1:], strict=False))

    @property
    def lengths(self) -> Integers:
        return np.diff(self.offsets)

    def select(self, rows: Integers) -> "Sequences":
        starts = self.offsets[rows]
        lengths = self.offsets[rows + 1] - starts
        offsets = np.concatenate([[0], lengths.cumsum()])
        return Sequences(self.tokens[np.repeat(starts - offsets[:-1], lengths) + np.arange(offsets[-1])], offsets)


@dataclass(frozen=True)
class Batch:
    posts: Sequences
    replies: Sequences  # each ends with END, unless it was cut
    post_functions: Integers
    reply_functions: Integers

    def __len__(self) -> int:
        return len(self.posts)

    def select(self, rows: Integers) -> "Batch":
        functions = self.post_functions[rows], self.reply_functions[rows]
        return Batch(self.posts.select(rows), self.replies.select(rows), *functions)


def places_in_groups(groups: Integers) -> Integers:
    """Each entry's place among its equals, for entries in ascending order: [0, 0, 2] -> [0, 1, 0]."""
    return np.arange(len(groups)) - np.searchsorted(groups, groups)


def divide(rows: Integers, lengths: Integers, tokens: int) -> list[Integers]:
    """Cut `rows`, in their order, into equal runs of about `tokens` tokens."""
    totals = lengths[rows].cumsum()
    count = max(1, round(totals[-1] / tokens))
    runs = np.split(rows, np.searchsorted(totals, np.arange(1, count) * totals[-1] / count, side="right"))
    return [run for run in runs if len(run)]


def shuffled_batches(pairs: Batch, tokens: int, generator: np.random.Generator) -> Iterator[Batch]:
    """Endless epochs of batches with about `tokens` reply tokens each.

    A batch holds posts of one length and replies within a factor of two, so that few time steps run half empty.
    """
    lengths = pairs.replies.lengths
    buckets = np.log2(lengths).astype(np.int64) * (pairs.posts.lengths.max() + 1) + pairs.posts.lengths
    while True:
        rows = generator.permutation(len(pairs))
        runs = divide(rows[np.argsort(buckets[rows], kind="stable")], lengths, tokens)
        for run in generator.permutation(len(runs)):
            yield pairs.select(runs[run])
