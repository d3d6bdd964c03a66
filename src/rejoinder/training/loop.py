"""The one training loop. It alone owns the clock, the optimizers, validation and the choice of weights to keep."""

import math
import time
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from statistics import fmean

from rejoinder.corpus.batches import Batch
from rejoinder.errors import RejoinderError
from rejoinder.progress import Reporter
from rejoinder.settings import TrainingSettings
from rejoinder.training.budget import Budget
from rejoinder.training.objective import Objective, Progress, WeightSets
from rejoinder.training.updates import Updater, schedule

_MOST_SKIPPED_IN_A_ROW = 20
_SMALLEST_GAIN = 1e-3  # in validation loss; less does not put off early stopping

Entry = dict[str, float]


@dataclass(frozen=True)
class Pace:
    epoch: int  # pairs
    validate_every: int  # pairs
    validation_tokens: int


class _Best:
    """The weights with the lowest validation loss so far."""

    def __init__(self) -> None:
        self.weights: WeightSets = {}
        self.entry: Entry = {"valid_loss": math.inf}
        self.last_gain = (0, 0.0)  # the validation and the epoch

    def is_stale(self, log: list[Entry], patience: int) -> bool:
        """Both in validations and in epochs: a large corpus is validated many times before any pair comes again."""
        return min(len(log) - self.last_gain[0], log[-1]["epochs"] - self.last_gain[1]) >= patience

    def offer(self, weights: WeightSets, log: list[Entry]) -> None:
        entry = log[-1]
        gain = self.entry["valid_loss"] - entry["valid_loss"]
        if gain > _SMALLEST_GAIN:
            self.last_gain = (len(log), entry["epochs"])
        if gain > 0:
            self.entry = entry
            self.weights = {loss: {name: w.clone() for name, w in group.items()} for loss, group in weights.items()}


def fit(
    objective: Objective,
    batches: Iterator[Batch],
    pace: Pace,
    budget: Budget,
    settings: TrainingSettings,
    reporter: Reporter,
) -> tuple[list[Entry], Entry]:
    """Train for at least one step. Return the log, an entry a validation, and the entry whose weights are kept."""
    updaters = {name: Updater(weights, settings) for name, weights in objective.weights.items()}
    averages = {name: updater.average for name, updater in updaters.items()}
    best = _Best()
    log: list[Entry] = []
    figures: dict[str, list[float]] = defaultdict(list)
    step = pairs = tokens = skipped = skipped_in_a_row = 0
    started, spent, validation_seconds = time.monotonic(), 0.0, 0.0
    with reporter.bar("Training") as bar:
        while spent < 1:
            batch = next(batches)
            outcome = objective.losses(batch, Progress(pairs / pace.epoch, spent))
            # Every gradient is taken before any weight moves, since the losses may share a graph.
            shared = len(outcome.losses) > 1
            gradients = {name: updaters[name].gradients(loss, shared) for name, loss in outcome.losses.items()}
            taken = [updaters[name].apply(gradients[name], schedule(step, spent)) for name in gradients]
            step, pairs, tokens = step + 1, pairs + len(batch), tokens + len(batch.replies.tokens)
            skipped, skipped_in_a_row = (skipped, 0) if all(taken) else (skipped + 1, skipped_in_a_row + 1)
            for name, value in outcome.figures.items() if all(taken) else ():
                figures[name].append(value)

            # Time is kept for one more step and a validation, which costs at most as much as training on its tokens.
            seconds = time.monotonic() - started
            validation = validation_seconds or seconds / tokens * pace.validation_tokens
            spent = budget.spent(step, started, seconds / step + validation)
            spent = 1.0 if skipped_in_a_row >= _MOST_SKIPPED_IN_A_ROW else spent
            if spent >= 1 or pairs // pace.validate_every > len(log):
                counts = {"step": step, "epochs": pairs / pace.epoch, "tokens": tokens, "skipped_steps": skipped}
                means = {name: fmean(values) for name, values in figures.items()}
                log.append({**counts, "seconds": seconds, **means, **objective.validate(averages)})
                validation_seconds = time.monotonic() - started - seconds
                figures.clear()
                best.offer(averages, log)
                if spent < 1 and best.is_stale(log, settings.patience):
                    reporter.note("Stopping early: the held-out pairs have stopped improving.")
                    break
            bar.update(spent, _status(pairs / pace.epoch, tokens / seconds, log))
    if not best.weights or skipped == step:
        raise RejoinderError("Training diverged: its loss is not a finite number. Lower training.rate.")
    if step == 1 and budget.steps != 1:
        reporter.note("The time ran out after one step, so this model has learned nothing yet. Give it more minutes.")
    if skipped:
        reporter.note(f"Skipped {skipped:,} of {step:,} steps whose gradient was not finite.")
    for name, updater in updaters.items():
        updater.finish(best.weights[name])
    return log, best.entry


def _status(epochs: float, speed: float, log: list[Entry]) -> str:
    held_out = f", perplexity {log[-1]['valid_perplexity']:.1f}" if log and "valid_perplexity" in log[-1] else ""
    return f"epoch {epochs:.1f}, {speed:,.0f} tokens/s{held_out}"
