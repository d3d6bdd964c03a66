"""What the loop notes as it goes: counts, the log, and the best weights so far."""

import math
from dataclasses import dataclass, field
from statistics import fmean
from typing import Any

from rejoinder.corpus.batches import Batch
from rejoinder.training.objective import Outcome, WeightSets
from rejoinder.training.trees import copied

_SMALLEST_GAIN = 1e-3  # in validation loss; less does not put off early stopping

Entry = dict[str, Any]


@dataclass
class Best:
    """The weights with the lowest validation loss so far, or the last where there is no such loss."""

    weights: WeightSets
    entry: Entry = field(default_factory=lambda: {"step": 0, "valid_loss": math.inf})
    last_gain: tuple[int, float] = (0, 0.0)  # the validation and the epoch

    def is_stale(self, log: list[Entry], patience: int) -> bool:
        """Both in validations and in epochs: a large corpus is validated many times before any pair comes again."""
        return min(len(log) - self.last_gain[0], log[-1]["epochs"] - self.last_gain[1]) >= patience

    def offer(self, weights: WeightSets, log: list[Entry]) -> None:
        entry = log[-1]
        gain = self.entry["valid_loss"] - entry["valid_loss"] if "valid_loss" in entry else math.inf
        if gain > 0 and all(weight.isfinite().all() for group in weights.values() for weight in group.values()):
            self.entry, self.weights = entry, copied(weights)
            if gain > _SMALLEST_GAIN:
                self.last_gain = (len(log), entry["epochs"])


@dataclass
class Tally:
    steps: int = 0
    pairs: int = 0
    tokens: int = 0
    skipped: int = 0
    skipped_in_a_row: int = 0
    spent: float = 0.0  # share of the budget
    seconds: float = 0.0
    validation_seconds: float = 0.0  # of the last one
    figures: dict[str, list[float]] = field(default_factory=dict)  # since the last entry

    def count(self, batch: Batch, outcome: Outcome, taken: bool) -> None:
        self.steps += 1
        self.pairs += len(batch)
        self.tokens += len(batch.replies.tokens)
        self.skipped += not taken
        self.skipped_in_a_row = 0 if taken else self.skipped_in_a_row + 1
        for name, value in outcome.figures.items() if taken else ():
            self.figures.setdefault(name, []).append(value)

    def entry(self, epoch: int) -> Entry:
        means, self.figures = {name: fmean(values) for name, values in self.figures.items()}, {}
        counts = {"step": self.steps, "tokens": self.tokens, "skipped_steps": self.skipped}
        return {**counts, "epochs": self.pairs / epoch, **means, "seconds": self.seconds}
