"""What the stages of one training run share."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from rejoinder.corpus.batches import Batch, shuffled_batches, spread_rows
from rejoinder.models.backbone import Backbone
from rejoinder.models.model import Model
from rejoinder.progress import Reporter
from rejoinder.settings import TrainingSettings
from rejoinder.training.budget import Budget
from rejoinder.training.likelihood import LikelihoodObjective, function_repeats
from rejoinder.training.loop import Entry, Pace, fit
from rejoinder.training.objective import Objective

FEWEST_STEPS_AN_EPOCH = 20
_FEWEST_VALIDATION_PAIRS = 64
_FEWEST_STEPS = 200  # that a limit on epochs leaves


class Stage(NamedTuple):
    name: str  # in the log
    title: str  # beside the progress bar
    budget: Budget


@dataclass(frozen=True)
class Run:
    """Its stages change the model's weights, scorers, log and summary in place."""

    model: Model
    train: Batch
    valid: Batch
    generator: np.random.Generator
    reporter: Reporter

    def fit(
        self, stage: Stage, objective: Objective, batches: Iterator[Batch], pace: Pace, settings: TrainingSettings
    ) -> Entry:
        """Return the entry of the log whose weights were kept."""
        log, kept = fit(objective, batches, pace, stage.budget, settings, self.reporter, stage.title)
        self.model.log.extend({"stage": stage.name, **entry} for entry in log)
        return kept

    def fit_likelihood(
        self, stage: Stage, backbone: Backbone, train: Batch, valid: Batch, settings: TrainingSettings
    ) -> Entry:
        if settings.most_epochs and not stage.budget.steps:
            steps = max(settings.most_epochs * len(train.replies.tokens) // settings.batch_tokens, _FEWEST_STEPS)
            stage = stage._replace(budget=replace(stage.budget, steps=steps))
        return self.fit(stage, *self.likelihood(backbone, train, valid, settings), settings)

    def likelihood(
        self, backbone: Backbone, train: Batch, valid: Batch, settings: TrainingSettings
    ) -> tuple[LikelihoodObjective, Iterator[Batch], Pace]:
        tokens = min(settings.batch_tokens, max(len(train.replies.tokens) // FEWEST_STEPS_AN_EPOCH, 100))
        repeats = function_repeats(train.reply_functions, settings.rare_repeats)
        objective = LikelihoodObjective(backbone, valid, settings, self.generator, self.epochs, repeats)
        batches = shuffled_batches(train, tokens, self.generator, repeats[train.reply_functions])
        return objective, batches, self.pace(valid, tokens)

    @property
    def epochs(self) -> float:
        """How often the reply model has seen its pairs."""
        return max((entry["epochs"] for entry in self.model.log if entry["stage"] == "likelihood"), default=0.0)

    def pace(self, valid: Batch, least: int) -> Pace:
        """Validate each epoch, more often on a large corpus, but never so often that it takes a tenth of the time."""
        most = self.model.settings.training.validation_pairs
        every = max(min(len(self.train), 20 * most), 3 * len(valid), least)
        return Pace(len(self.train), every, len(valid.replies.tokens))

    def held_out(self, stage: Stage, pairs_a_second: float) -> Batch:
        """Fewer validation pairs for a short stage, which must still end on time."""
        count = max(pairs_a_second * stage.budget.seconds(), _FEWEST_VALIDATION_PAIRS)
        return self.valid.select(spread_rows(len(self.valid), int(count)))
