"""Pairs as token ids, and their division into batches."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, islice, pairwise
from typing import Any, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from rejoinder.corpus.tokenizer import END

Integers = NDArray[np.int64]
Item = TypeVar("Item")

_TOKENS_AT_ONCE = 2**21  # where each needs an index of eight bytes


@dataclass(frozen=True)
class Sequences:
    """Token sequences of any lengths, stored end to end."""

    tokens: NDArray[np.int32]
    offsets: Integers  # (count + 1,)

    @classmethod
    def of(cls, sequences: Sequence[Sequence[int]]) -> Self:
        offsets = np.cumsum([0, *map(len, sequences)])
        return cls(np.fromiter(chain.from_iterable(sequences), np.int32, offsets[-1]), offsets)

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

    @cached_property
    def owners(self) -> Integers:
        """The sequence of each token."""
        return np.repeat(np.arange(len(self)), self.lengths)

    @property
    def places(self) -> Integers:
        """Each token's place in its sequence."""
        return np.arange(len(self.tokens)) - self.offsets[self.owners]

    @property
    def lasts(self) -> Integers:
        """Where each sequence's last token is."""
        return self.offsets[1:] - 1

    def sums(self, values: NDArray[Any]) -> NDArray[Any]:
        """Add up a value for each token, by sequence. No sequence may be empty."""
        return np.add.reduceat(values, self.offsets[:-1])

    def counts(self, vocabulary: int) -> Integers:
        """How often each token comes."""
        parts = np.array_split(self.tokens, 1 + len(self.tokens) // _TOKENS_AT_ONCE)
        return np.sum([np.bincount(part, minlength=vocabulary) for part in parts], axis=0)

    def distinct(self) -> tuple["Sequences", Integers]:
        """Each different sequence once, and the place of every sequence among those."""
        numbers: dict[bytes, int] = {}
        whole, spans = self.tokens.tobytes(), pairwise((self.offsets * self.tokens.itemsize).tolist())
        places = np.array([numbers.setdefault(whole[start:end], len(numbers)) for start, end in spans], dtype=np.int64)
        return self.select(np.unique(places, return_index=True)[1]), places

    def sets(self) -> "Sequences":
        """Each sequence's different tokens, in ascending order."""
        keys = np.sort(self.owners << 32 | self.tokens)
        keys = keys[np.diff(keys, prepend=-1) > 0]  # `np.unique` hashes them, which takes many times as long
        return Sequences((keys & 0xFFFFFFFF).astype(np.int32), np.searchsorted(keys >> 32, np.arange(len(self) + 1)))

    def select(self, rows: Integers) -> "Sequences":
        return self.spans(self.offsets[rows], self.offsets[rows + 1] - self.offsets[rows])

    def spans(self, starts: Integers, lengths: Integers) -> "Sequences":
        offsets = np.concatenate([[0], lengths.cumsum()])
        if (
            offsets[-1] > 2 * _TOKENS_AT_ONCE
            and len(runs := divide(np.arange(len(starts)), lengths, _TOKENS_AT_ONCE)) > 1
        ):
            return Sequences.join([self.spans(starts[run], lengths[run]) for run in runs])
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

    @classmethod
    def plain(cls, posts: Sequences, replies: Sequences) -> Self:
        """With no function known."""
        unknown = np.zeros(len(posts), dtype=np.int64)
        return cls(posts, replies, unknown, unknown)

    @classmethod
    def join(cls, parts: Sequence["Batch"]) -> Self:
        return cls(
            Sequences.join([part.posts for part in parts]),
            Sequences.join([part.replies for part in parts]),
            np.concatenate([np.empty(0, np.int64), *(part.post_functions for part in parts)]),
            np.concatenate([np.empty(0, np.int64), *(part.reply_functions for part in parts)]),
        )

    def without_posts(self, hidden: NDArray[np.bool_]) -> "Batch":
        """These rows get the empty post, which is END alone, and no post function."""
        padded = Sequences.join([self.posts, Sequences.of([[END]])])
        posts = padded.select(np.where(hidden, len(self), np.arange(len(self))))
        return replace(self, posts=posts, post_functions=self.post_functions * ~hidden)

    def reversed(self, post_window: int) -> "Batch":
        """Each reply as a post, and its post as the reply to it."""
        posts, replies = self.posts, self.replies
        lengths = np.maximum(replies.lengths - (replies.tokens[replies.lasts] == END), 1)
        kept = np.minimum(lengths, post_window)
        unended = posts.tokens[posts.lasts] != END
        ended = np.insert(posts.tokens, posts.offsets[1:][unended], END)
        offsets = posts.offsets + np.append(0, unended.cumsum())
        return Batch.plain(replies.spans(replies.offsets[:-1] + lengths - kept, kept), Sequences(ended, offsets))


def places_in_groups(groups: Integers) -> Integers:
    """Each entry's place among its equals, for entries in ascending order: [0, 0, 2] -> [0, 1, 0]."""
    return np.arange(len(groups)) - np.searchsorted(groups, groups)


def divide(rows: Integers, lengths: Integers, tokens: int) -> list[Integers]:
    """Cut `rows`, in their order, into equal runs of about `tokens` tokens."""
    totals = lengths[rows].cumsum()
    count = max(1, round(totals[-1] / tokens))
    runs = np.split(rows, np.searchsorted(totals, np.arange(1, count) * totals[-1] / count, side="right"))
    return [run for run in runs if len(run)]


def in_parts(items: Iterable[Item], size: int = 4096) -> Iterator[list[Item]]:
    remaining = iter(items)
    return iter(lambda: list(islice(remaining, size)), [])


def spread_rows(total: int, most: int) -> Integers:
    """At most `most` of `total` rows, evenly spaced."""
    count = min(total, most)
    return np.arange(count) * total // max(count, 1)


def spread(items: Sequence[Item], most: int) -> list[Item]:
    return [items[row] for row in spread_rows(len(items), most).tolist()]
