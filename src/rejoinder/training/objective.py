"""What a training method gives the loop."""

from collections.abc import Mapping
from typing import NamedTuple, Protocol

from torch import Tensor

from rejoinder.corpus.batches import Batch

WeightSets = Mapping[str, Mapping[str, Tensor]]  # a loss's name to the weights that it trains, by their names


class Progress(NamedTuple):
    epochs: float  # passes over the pairs so far
    spent: float  # share of the budget


class Outcome(NamedTuple):
    losses: dict[str, Tensor]  # one for each set of weights that this step trains
    figures: dict[str, float]  # to log


class Objective(Protocol):
    @property
    def weights(self) -> WeightSets:
        """The loop changes these in place, and leaves the best in them."""

    def losses(self, batch: Batch, progress: Progress) -> Outcome: ...

    def validate(self, weights: WeightSets) -> dict[str, float]:
        """Held-out figures for these weights. The loop keeps the weights with the lowest "valid_loss"."""
