"""Endless batches. Each stream has its own random numbers, so a resumed run finds its place by counting."""

from collections.abc import Callable, Iterator
from itertools import chain, islice, repeat

import numpy as np

from rejoinder.corpus.batches import Batch, Integers, divide

Order = Callable[[np.random.Generator], Iterator[Integers]]  # the rows of each batch


class Stream(Iterator[Batch]):
    def __init__(self, select: Callable[[Integers], Batch], order: Order, generator: np.random.Generator) -> None:
        self._select, self._rows = select, order(np.random.default_rng(generator.integers(2**63)))
        self.taken = 0

    def __next__(self) -> Batch:
        self.taken += 1
        return self._select(next(self._rows))

    def skip_to(self, taken: int) -> None:
        self._rows, self.taken = islice(self._rows, taken - self.taken, None), taken


def by_length(
    posts: Integers, replies: Integers, tokens: int, repeats: Integers | int = 1, first: Integers | None = None
) -> Order:
    """Batches of about `tokens` reply tokens, from the two sides' lengths. Each pair comes `repeats` times an epoch.

    A batch holds posts of one length and replies within a factor of two, so that few time steps run half empty.
    The rows of `first` open the first epoch.
    """
    buckets = (np.log2(replies).astype(np.int32) * (posts.max() + 1) + posts).astype(np.int32)

    def shuffled(rows: Integers, generator: np.random.Generator) -> Iterator[Integers]:
        rows = generator.permutation(rows)
        runs = divide(rows[np.argsort(buckets[rows], kind="stable")], replies, tokens) if len(rows) else []
        return (runs[run] for run in generator.permutation(len(runs)))

    def order(generator: np.random.Generator) -> Iterator[Integers]:
        rows = np.arange(len(posts)).repeat(repeats)
        if first is not None:
            early = np.isin(rows, first)
            yield from shuffled(rows[early], generator)
            yield from shuffled(rows[~early], generator)
        while True:
            yield from shuffled(rows, generator)

    return order


def shuffled_batches(
    pairs: Batch,
    tokens: int,
    generator: np.random.Generator,
    repeats: Integers | int = 1,
    first: Integers | None = None,
) -> Stream:
    return Stream(
        pairs.select, by_length(pairs.posts.lengths, pairs.replies.lengths, tokens, repeats, first), generator
    )


def reversed_batches(pairs: Batch, tokens: int, generator: np.random.Generator, post_window: int) -> Stream:
    """Each is reversed as it comes, since a reversed copy of a large corpus would double the memory."""
    order = by_length(np.minimum(pairs.replies.lengths, post_window + 1), pairs.posts.lengths + 1, tokens)
    return Stream(lambda rows: pairs.select(rows).reversed(post_window), order, generator)


def random_batches(pairs: Batch, size: int, generator: np.random.Generator, first: Integers | None = None) -> Stream:
    """Batches of about `size` pairs, of any lengths. The rows of `first` come before the first epoch."""

    def order(generator: np.random.Generator) -> Iterator[Integers]:
        for rows in chain([] if first is None else [first], repeat(np.arange(len(pairs)))):
            yield from np.array_split(generator.permutation(rows), max(1, len(rows) // size))

    return Stream(pairs.select, order, generator)
