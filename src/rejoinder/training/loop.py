"""The one training loop. It alone owns the clock, the optimizers, validation and the choice of weights to keep."""

import math
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from statistics import fmean
from typing import Any

from rejoinder.corpus.batches import Batch
from rejoinder.errors import RejoinderError
from rejoinder.progress import Reporter
from rejoinder.settings import TrainingSettings
from rejoinder.training.budget import Budget
from rejoinder.training.objective import Collapse, Objective, Outcome, Progress, WeightSets
from rejoinder.training.updates import Updater, schedule

_MOST_SKIPPED_IN_A_ROW = 20
_SMALLEST_GAIN = 1e-3  # in validation loss; less does not put off early stopping

_SHOWN = {  # in the progress line
    "valid_perplexity": "perplexity {:.1f}",
    "adapted_perplexity": "adapted {:.1f}",
    "valid_accuracy": "accuracy {:.1%}",
    "reward": "reward {:.2f}",
    "kl": "KL {:.2f}",
    "entropy": "entropy {:.2f}",
    "length": "length {:.1f}",
    "distinct_2": "distinct-2 {:.2f}",
    "tied_groups": "tied {:.0%}",
}

Entry = dict[str, Any]


@dataclass(frozen=True)
class Pace:
    epoch: int  # pairs
    validate_every: int  # pairs
    validation_tokens: int


class _Best:
    """The weights with the lowest validation loss so far, or the last where there is no such loss."""

    def __init__(self, first: WeightSets) -> None:
        self.weights = _copied(first)
        self.entry: Entry = {"step": 0, "valid_loss": math.inf}
        self.last_gain = (0, 0.0)  # the validation and the epoch

    def is_stale(self, log: list[Entry], patience: int) -> bool:
        """Both in validations and in epochs: a large corpus is validated many times before any pair comes again."""
        return min(len(log) - self.last_gain[0], log[-1]["epochs"] - self.last_gain[1]) >= patience

    def offer(self, weights: WeightSets, log: list[Entry]) -> None:
        entry = log[-1]
        gain = self.entry["valid_loss"] - entry["valid_loss"] if "valid_loss" in entry else math.inf
        if gain > _SMALLEST_GAIN:
            self.last_gain = (len(log), entry["epochs"])
        if gain > 0:
            self.entry, self.weights = entry, _copied(weights)


def _copied(weights: WeightSets) -> WeightSets:
    return {loss: {name: weight.clone() for name, weight in group.items()} for loss, group in weights.items()}


@dataclass
class _Tally:
    steps: int = 0
    pairs: int = 0
    tokens: int = 0
    skipped: int = 0
    skipped_in_a_row: int = 0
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
        return {**counts, "epochs": self.pairs / epoch, **means}


def fit(
    objective: Objective,
    batches: Iterator[Batch],
    pace: Pace,
    budget: Budget,
    settings: TrainingSettings,
    reporter: Reporter,
    title: str = "Training",
) -> tuple[list[Entry], Entry]:
    """Train for at least one step. Return the log, an entry a validation, and the entry whose weights are kept."""
    updaters = {name: Updater(weights, settings) for name, weights in objective.weights.items()}
    averages = {name: updater.average for name, updater in updaters.items()}
    best, tally = _Best(averages), _Tally()
    log: list[Entry] = []
    started, spent, validation_seconds = time.monotonic(), 0.0, 0.0
    with reporter.bar(title) as bar:
        while spent < 1:
            batch = next(batches)
            outcome = objective.losses(batch, Progress(tally.pairs / pace.epoch, spent))
            tally.count(batch, outcome, taken=_update(updaters, outcome, schedule(tally.steps, spent)))

            # Time is kept for one more step and a validation, which costs at most as much as training on its tokens.
            seconds = time.monotonic() - started
            validation = validation_seconds or seconds / tally.tokens * pace.validation_tokens
            spent = budget.spent(tally.steps, started, seconds / tally.steps + validation)
            if tally.skipped_in_a_row >= _MOST_SKIPPED_IN_A_ROW:
                spent = 1.0
            if spent >= 1 or tally.pairs // pace.validate_every > len(log):
                log.append({**tally.entry(pace.epoch), "seconds": seconds})
                try:
                    log[-1] |= objective.validate(averages)
                except Collapse as collapse:
                    log[-1] |= {**collapse.figures, "collapse": str(collapse)}
                    reporter.note(
                        f"The run collapsed into {collapse}. Keeping step {best.entry['step']:,}, the last healthy one."
                    )
                    break
                validation_seconds = time.monotonic() - started - seconds
                best.offer(averages, log)
                if spent < 1 and best.is_stale(log, settings.patience):
                    reporter.note(f"{title} stops early: the held-out pairs have stopped improving.")
                    break
            bar.update(spent, _status(tally.pairs / pace.epoch, tally.tokens / seconds, log))
    if "collapse" not in log[-1] and (not best.entry["step"] or tally.skipped == tally.steps):
        raise RejoinderError("Training diverged: its loss is not a finite number. Lower training.rate.")
    if tally.steps == 1 and budget.steps != 1:
        reporter.note(f"{title} ran out of time after one step, and has learned nothing yet. Give it more minutes.")
    if tally.skipped:
        reporter.note(f"Skipped {tally.skipped:,} of {tally.steps:,} steps whose gradient was not finite.")
    for name, updater in updaters.items():
        updater.finish(best.weights[name])
    return log, best.entry


def _update(updaters: dict[str, Updater], outcome: Outcome, multiplier: float) -> bool:
    """Every gradient is taken before any weight moves, since the losses may share a graph."""
    shared = len(outcome.losses) > 1
    gradients = {name: updaters[name].gradients(loss, shared) for name, loss in outcome.losses.items()}
    taken = [updaters[name].apply(gradients[name], multiplier) for name in gradients]
    return all(taken)


def _status(epochs: float, speed: float, log: list[Entry]) -> str:
    figures = [form.format(log[-1][name]) for name, form in _SHOWN.items() if log and name in log[-1]]
    return ", ".join([f"epoch {epochs:.1f}", f"{speed:,.0f} tokens/s", *figures])
