"""What the stages of one training run share."""

from dataclasses import dataclass, replace

import numpy as np

from rejoinder.corpus.batches import Batch, Integers, spread_rows
from rejoinder.corpus.streams import Stream, shuffled_batches
from rejoinder.models.model import Model
from rejoinder.progress import Reporter
from rejoinder.settings import TrainingSettings
from rejoinder.training.likelihood import LikelihoodObjective, function_repeats
from rejoinder.training.loop import Loop, Pace
from rejoinder.training.objective import Objective
from rejoinder.training.records import Entry
from rejoinder.training.seeds import Dice
from rejoinder.training.stage import Stage

FEWEST_STEPS_AN_EPOCH = 20
_FEWEST_VALIDATION_PAIRS = 64
_FEWEST_STEPS = 200  # that a limit on epochs leaves


@dataclass(frozen=True)
class Run:
    """Its stages change the model's weights, scorers, log and summary in place."""

    model: Model
    train: Batch
    valid: Batch
    labelled: Integers | None  # the training rows that there was time to label, where that was not all
    dice: Dice
    reporter: Reporter

    @property
    def generator(self) -> np.random.Generator:
        return self.dice.generator

    def fit(self, stage: Stage, objective: Objective, batches: Stream, pace: Pace, settings: TrainingSettings) -> Entry:
        """Return the entry of the log whose weights were kept."""
        log, kept = Loop(stage, objective, batches, pace, settings, self.reporter).run()
        self.model.log.extend({"stage": stage.name, **entry} for entry in log)
        return kept

    def fit_likelihood(
        self, stage: Stage, objective: LikelihoodObjective, batches: Stream, settings: TrainingSettings
    ) -> Entry:
        if settings.most_epochs and not stage.budget.steps:
            steps = settings.most_epochs * len(self.train.replies.tokens) // settings.batch_tokens
            stage = stage._replace(budget=replace(stage.budget, steps=max(steps, _FEWEST_STEPS)))
        return self.fit(stage, objective, batches, self.pace(objective.valid, self.batch_tokens), settings)

    def likelihood(self, valid: Batch, settings: TrainingSettings) -> tuple[LikelihoodObjective, Stream]:
        """For the reply model."""
        functions = self.train.reply_functions
        repeats = function_repeats(functions, settings.rare_repeats)
        objective = LikelihoodObjective(self.model.backbone, valid, settings, self.generator, self.epochs, repeats)
        return objective, shuffled_batches(
            self.train, self.batch_tokens, self.generator, repeats[functions], self.labelled
        )

    @property
    def batch_tokens(self) -> int:
        most = self.model.settings.training.batch_tokens
        return min(most, max(len(self.train.replies.tokens) // FEWEST_STEPS_AN_EPOCH, 100))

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
        count = max(pairs_a_second * stage.seconds, _FEWEST_VALIDATION_PAIRS)
        return self.valid.select(spread_rows(len(self.valid), int(count)))
