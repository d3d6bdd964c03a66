"""The one training loop. It alone owns the clock, the optimizers, validation, checkpoints and the weights to keep."""

import time
from dataclasses import dataclass
from typing import Any

from rejoinder.corpus.streams import Stream
from rejoinder.errors import Diverged
from rejoinder.progress import Reporter
from rejoinder.settings import TrainingSettings
from rejoinder.training.objective import Collapse, Objective, Outcome, Progress
from rejoinder.training.records import Best, Entry, Tally
from rejoinder.training.stage import Stage
from rejoinder.training.threads import thread_trial
from rejoinder.training.trees import copied
from rejoinder.training.updates import Updater, decayed, schedule

_MOST_SKIPPED_IN_A_ROW = 20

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


@dataclass(frozen=True)
class Pace:
    epoch: int  # pairs
    validate_every: int  # pairs
    validation_tokens: int


class Loop:
    def __init__(
        self,
        stage: Stage,
        objective: Objective,
        batches: Stream,
        pace: Pace,
        settings: TrainingSettings,
        reporter: Reporter,
    ) -> None:
        self.stage, self.objective, self.batches, self.pace = stage, objective, batches, pace
        self.settings, self.reporter, self.ranks = settings, reporter, stage.journal.ranks
        self.updaters = {name: Updater(weights, settings) for name, weights in objective.weights.items()}
        self.averages = {name: updater.average for name, updater in self.updaters.items()}
        self.best, self.tally, self.log = Best(copied(self.averages)), Tally(), list[Entry]()
        if stage.resumed:
            self._restore(stage.resumed)

    def run(self) -> tuple[list[Entry], Entry]:
        """Train for at least one step. Return the log, an entry a validation, and the entry whose weights are kept."""
        tally = self.tally
        started = time.monotonic() - tally.seconds
        with self.reporter.bar(self.stage.title) as bar, thread_trial(self.stage.budget.deadline is not None) as trial:
            while tally.spent < 1:
                before, tokens = time.monotonic(), tally.tokens
                self._step()
                trial.count(time.monotonic() - before, tally.tokens - tokens)
                tally.seconds = time.monotonic() - started
                tally.spent, is_due = self.ranks.agreed((self._spent(started), self.stage.journal.is_due()))
                validates = tally.spent >= 1 or tally.pairs // self.pace.validate_every > len(self.log)
                if validates and not self._validate():
                    break
                if is_due:
                    self.stage.checkpoint(self._state())
                bar.update(tally.spent, self._status())
        self._finish()
        return self.log, self.best.entry

    def _step(self) -> None:
        tally, batch = self.tally, next(self.batches)
        self.stage.dice.turn_to(self.stage.place, tally.steps, ranks=self.ranks)
        outcome = self.objective.losses(batch, Progress(tally.pairs / self.pace.epoch, tally.spent, self.ranks))
        decay = self.settings.decay
        multiplier = schedule(tally.steps, tally.spent) if decay == 1 else decayed(decay, self.log)
        tally.count(batch, outcome, taken=self._update(outcome, multiplier))

    def _update(self, outcome: Outcome, multiplier: float) -> bool:
        """Every gradient is taken before any weight moves, since the losses may share a graph."""
        shared = len(outcome.losses) > 1
        gradients = {name: self.updaters[name].gradients(loss, shared) for name, loss in outcome.losses.items()}
        taken = [self.updaters[name].apply(self.ranks.summed(gradients[name]), multiplier) for name in gradients]
        return all(taken)

    def _spent(self, started: float) -> float:
        """Time is kept for one more step and a validation, which costs at most as much as training on its tokens."""
        tally = self.tally
        if tally.skipped_in_a_row >= _MOST_SKIPPED_IN_A_ROW:
            return 1.0
        validation = tally.validation_seconds or tally.seconds / tally.tokens * self.pace.validation_tokens
        return self.stage.budget.spent(tally.steps, started, tally.seconds / tally.steps + validation)

    def _validate(self) -> bool:
        """Say whether to go on."""
        started, entry = time.monotonic(), self.tally.entry(self.pace.epoch)
        try:
            entry |= self.objective.validate(self.averages) if self.ranks.leads else {}
        except Collapse as collapse:
            entry |= {**collapse.figures, "collapse": str(collapse)}
        self.log.append(entry := self.ranks.agreed(entry))
        self.tally.validation_seconds = time.monotonic() - started
        if "collapse" in entry:
            kept = self.best.entry["step"]
            self.reporter.note(
                f"The run collapsed into {entry['collapse']}. Keeping step {kept:,}, the last healthy one."
            )
            return False
        self.best.offer(self.averages, self.log)
        if stops := self.tally.spent < 1 and self.best.is_stale(self.log, self.settings.patience):
            self.reporter.note(f"{self.stage.title} stops early: the held-out pairs have stopped improving.")
        return not stops

    def _finish(self) -> None:
        tally, note = self.tally, self.reporter.note
        if "collapse" not in self.log[-1] and (not self.best.entry["step"] or tally.skipped == tally.steps):
            raise Diverged("Training diverged: its loss is not a finite number. Lower training.rate.")
        if tally.steps == 1 and self.stage.budget.steps != 1:
            note(
                f"{self.stage.title} ran out of time after one step, and has learned nothing yet. Give it more minutes."
            )
        if tally.skipped:
            note(f"Skipped {tally.skipped:,} of {tally.steps:,} steps whose gradient was not finite.")
        for name, updater in self.updaters.items():
            updater.finish(self.best.weights[name])

    def _state(self) -> dict[str, Any]:
        return {
            "updaters": {name: updater.state() for name, updater in self.updaters.items()},
            "best": vars(self.best),
            "tally": vars(self.tally),
            "log": self.log,
            "memories": self.ranks.gathered(self.objective.memory()),
        }

    def _restore(self, state: dict[str, Any]) -> None:
        for name, updater in self.updaters.items():
            updater.restore(state["updaters"][name])
        self.best, self.tally, self.log = Best(**state["best"]), Tally(**state["tally"]), state["log"]
        self.objective.remember(state["memories"][self.ranks.own % len(state["memories"])])
        self.batches.skip_to(self.tally.steps)

    def _status(self) -> str:
        tally, log = self.tally, self.log
        figures = [form.format(log[-1][name]) for name, form in _SHOWN.items() if log and name in log[-1]]
        speed = tally.tokens / max(tally.seconds, 1e-9)
        return ", ".join([f"epoch {tally.pairs / self.pace.epoch:.1f}", f"{speed:,.0f} tokens/s", *figures])
