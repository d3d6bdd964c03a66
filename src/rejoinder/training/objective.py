"""What a training method gives the loop."""

from collections.abc import Mapping
from typing import Any, NamedTuple, Protocol

from torch import Tensor

from rejoinder.corpus.batches import Batch
from rejoinder.training.ranks import ALONE, Ranks

WeightSets = Mapping[str, Mapping[str, Tensor]]  # a loss's name to the weights that it trains, by their names


class Progress(NamedTuple):
    epochs: float  # passes over the pairs so far
    spent: float  # share of the budget
    ranks: Ranks = ALONE


class Outcome(NamedTuple):
    losses: dict[str, Tensor]  # one for each set of weights that this step trains
    figures: dict[str, float]  # to log


class Collapse(Exception):
    """The weights under validation have gone bad, and the run must end without them."""

    def __init__(self, symptom: str, figures: dict[str, float]) -> None:
        super().__init__(symptom)
        self.figures = figures


class Objective(Protocol):
    @property
    def weights(self) -> WeightSets:
        """The loop changes these in place, and leaves the best in them."""

    def losses(self, batch: Batch, progress: Progress) -> Outcome:
        """This rank's part of each: the parts of all ranks add up to the loss of the whole batch."""

    def validate(self, weights: WeightSets) -> dict[str, float]:
        """Held-out figures for these weights, or `Collapse`.

        The loop keeps the weights with the lowest "valid_loss" or, where there is no such figure, the last.
        """

    def memory(self) -> Any:
        """What it carries from step to step besides weights, as plain values for a checkpoint."""
        return None

    def remember(self, memory: Any) -> None:
        """Take that up again."""
        return
