"""What decoding asks of the scorers. They are handed in, so that it needs none of their libraries."""

from collections.abc import Callable
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from rejoinder.corpus.batches import Batch, Sequences
from rejoinder.models.backbone import Floats


class Topic(Protocol):
    """A post calls for a token by the product of its query and that token's row of `replies`."""

    @property
    def replies(self) -> Floats: ...

    def queries(self, posts: Sequences) -> Floats: ...


class Advisers(NamedTuple):
    coherence: Callable[[Batch], NDArray[np.float64]]  # the log-odds that each reply fits its post
    rough: Callable[[Batch], NDArray[np.float64]]  # a guess at that, which runs no network
    backward: Callable[[Batch], NDArray[np.float64]]  # log P(post | reply)
    topic: Topic | None
