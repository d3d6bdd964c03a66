"""What the rest of rejoinder asks of a model. Nothing outside `models` knows which one it holds.

Decoding sees only NumPy arrays and an opaque state, so a backbone that only decodes needs no PyTorch.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol, Self

import numpy as np
from numpy.typing import NDArray

from rejoinder.corpus.batches import Batch, Integers, Sequences

if TYPE_CHECKING:
    import torch
    from torch import Tensor

Floats = NDArray[np.float32]
Scores = NDArray[np.float64]

TASK_SHIFT = "function.shift"  # a weight that `with_weights` may bring, which is added to every task embedding


def as_array(weight: Tensor | np.ndarray) -> np.ndarray:
    """A compiled model's weights are arrays already."""
    return weight if isinstance(weight, np.ndarray) else weight.detach().cpu().numpy()


def device_of(weights: Mapping[str, Tensor]) -> torch.device:
    return next(iter(weights.values())).device


class Origin(NamedTuple):
    """What a backbone is built on."""

    name: str
    revision: str | None = None  # the commit, for a model from the hub
    fingerprint: str | None = None  # tells a copy of that model from any other


LSTM = Origin("lstm")


class Sizes(NamedTuple):
    vocabulary: int
    post_functions: int  # not counting the unknown one
    reply_functions: int


class Bans(NamedTuple):
    """Tokens that a step must not give."""

    everywhere: Integers
    rows: Integers  # with `tokens`, one ban for one row each
    tokens: Integers


@dataclass(frozen=True)
class Best:
    """Ask for each row's k likeliest tokens.

    A backbone that searches its vocabulary in parts may show `floors` the k best that it has
    so far. It gets back, for each row, the one at or below which a token is of no use and need not be found.
    With some `slack`, it may also pass over a part whose whole log-probability is no further than that above the floor.
    """

    k: int
    floors: Callable[[Choices], Floats]
    slack: float = 0.0


@dataclass(frozen=True)
class Draw:
    """Ask for drawn tokens. The caller brings the randomness, so each row can have a stream of its own."""

    uniforms: NDArray[np.float64]  # (rows, k) in [0, 1)
    temperature: float
    top_p: float


class Choices(NamedTuple):
    tokens: Integers  # (rows, k)
    log_probs: Floats  # (rows, k) under the model itself, before bans, temperature and top-p; −inf for no token


class Likelihood(NamedTuple):
    tokens: Tensor  # (tokens,) log P(token | post, earlier tokens, functions), in the order of `batch.replies.tokens`
    functions: Tensor  # (pairs, functions) log P(reply's function | post); column i is function number i + 1


class Decoder(Protocol):
    """A state is never changed in place, so one model can serve many threads."""

    @property
    def most_rows(self) -> int:
        """How many are worth decoding side by side."""

    @property
    def threads(self) -> int:
        """How many batches are worth decoding at once. It is 1 where a step itself uses every core."""

    def encode(self, posts: Sequences, post_functions: Integers) -> tuple[Any, Floats]:
        """Read posts. Also give the log-probability of each reply function, as in `Likelihood.functions`."""

    def start(self, encoded: Any, posts: Integers, reply_functions: Integers, emphasis: float = 1.0) -> Any:
        """A state with a row for each entry of `posts`, which is in ascending order.

        Its task embedding is `emphasis` times as far from that with the reply's function unknown.
        """

    def step(self, state: Any, tokens: Integers, pick: Best | Draw, bans: Bans) -> tuple[Any, Choices]:
        """Feed each row its last token, END at the start, and choose what may follow."""

    def reorder(self, state: Any, rows: Integers) -> Any:
        """Keep, repeat or drop rows. Their posts stay in ascending order."""


class Backbone(Decoder, Protocol):
    @property
    def origin(self) -> Origin: ...

    @property
    def weights(self) -> Mapping[str, Tensor]:
        """The weights that train and are saved, by name."""

    @property
    def adaptable(self) -> Mapping[str, Tensor]:
        """The weights that a few examples should change, by the names that `with_weights` takes them under."""

    def task_embeddings(self, post_functions: Integers, reply_functions: Integers) -> Tensor:
        """s_k for each pairing, (pairings, D). D is 0 in a model without functions."""

    def with_weights(self, weights: Mapping[str, Tensor]) -> Self:
        """The same model with these weights in place of its own. Nothing is copied, and gradients flow to them."""

    def log_probs(self, batch: Batch) -> Floats:
        """`likelihood(batch).tokens`, with no gradient."""

    def likelihood(
        self, batch: Batch, dropout: float = 0.0, estimate: bool = False, second_order: Collection[str] = ()
    ) -> Likelihood:
        """Score given replies.

        With `estimate`, a noisy figure that is good enough for a gradient will do. `second_order` names the weights
        whose gradients will be differentiated again.
        """
