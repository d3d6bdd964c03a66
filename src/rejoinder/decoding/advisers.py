"""What decoding asks of the scorers. They are handed in, so that it needs none of their libraries."""

from collections.abc import Callable
from typing import NamedTuple, Protocol

from rejoinder.corpus.batches import Batch, Sequences
from rejoinder.models.backbone import Floats, Scores


class Topic(Protocol):
    """A post calls for a token by the product of its query and that token's row of `replies`."""

    @property
    def replies(self) -> Floats: ...

    def queries(self, posts: Sequences) -> Floats: ...


class Advisers(NamedTuple):
    coherence: Callable[[Batch], Scores]  # the log-odds that each reply fits its post
    rough: Callable[[Batch], Scores]  # a guess at that, which runs no network
    backward: Callable[[Batch], Scores]  # log P(post | reply)
    topic: Topic | None
