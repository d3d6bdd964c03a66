"""MAML and SML (Gao et al. 2020): weights from which a few steps on a task's pairs do best on its others.

θ'_k = θ_0k − α ∇L(θ_0k; support), and θ ← θ − β Σ_k ∇_θ L(θ'_k; query). For MAML θ_0k is θ; SML gates it.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from rejoinder.corpus.batches import Batch, Integers, spread_rows
from rejoinder.corpus.streams import Stream
from rejoinder.functions.inventory import UNKNOWN
from rejoinder.functions.tasks import Task
from rejoinder.models.backbone import Backbone
from rejoinder.models.tasks import Weights, embeddings_of, starting_weights
from rejoinder.settings import Settings
from rejoinder.training.descent import Descent
from rejoinder.training.likelihood import LikelihoodObjective
from rejoinder.training.objective import Objective, Outcome, Progress, WeightSets

_STRUCTURE = "structure."  # before the names of SML's weights, among the backbone's


class Episode(NamedTuple):
    support: Batch
    query: Batch


class Learner(NamedTuple):
    backbone: Backbone
    structure: Weights  # empty for MAML
    tasks: Sequence[Task]
    settings: Settings

    def loss(self, episode: Episode, dropout: float = 0.0, second_order: bool = False) -> Tensor:
        """The query's mean loss for a token, after the inner steps. All of an episode's pairs have one task."""
        support, meta = episode.support, self.settings.meta
        (task,) = embeddings_of(self.backbone, [Task(support.post_functions[0], support.reply_functions[0])])
        settings = replace(self.settings.adaptation, rate=meta.inner_rate)
        weights = starting_weights(self.backbone, settings.weights, self.structure, self.tasks, task, task)
        for _ in range(meta.inner_steps):
            weights = Descent(self.backbone, settings, dropout).step(weights, support, second_order)
        return -self.backbone.with_weights(weights).likelihood(episode.query, dropout).tokens.mean()


class Episodes:
    """Each task's support and query pairs, which never overlap."""

    def __init__(self, pairs: Batch, learner: Learner, generator: np.random.Generator) -> None:
        self.pairs, self.settings, self.generator = pairs, learner.settings.meta, generator
        self.rows = {task: rows for task in learner.tasks if len(rows := task.rows(pairs)) > 1}

    def batches(self) -> Stream:
        """Each of several tasks, one after another."""
        return Stream(self.pairs.select, self._order, self.generator)

    def _order(self, generator: np.random.Generator) -> Iterator[Integers]:
        tasks, size = list(self.rows.values()), self.settings.support + self.settings.query
        while True:
            chosen = generator.choice(len(tasks), min(self.settings.tasks_a_step, len(tasks)), replace=False)
            rows = [generator.choice(tasks[task], min(size, len(tasks[task])), replace=False) for task in chosen]
            yield np.concatenate(rows)

    def of(self, batch: Batch) -> Iterator[Episode]:
        changes = (np.diff(batch.post_functions) != 0) | (np.diff(batch.reply_functions) != 0)
        for rows in np.split(np.arange(len(batch)), changes.nonzero()[0] + 1):
            support, query = self._divided(rows)
            is_new = self.generator.random() < self.settings.new_share
            shown = _as_new(batch) if is_new else batch
            yield Episode(shown.select(support), shown.select(query))

    def held_out(self, valid: Batch) -> list[Episode]:
        """Each task as a new one, with support from the training pairs."""
        episodes = []
        for task, rows in self.rows.items():
            if len(query := task.rows(valid)):
                support = self.pairs.select(rows[spread_rows(len(rows), self.settings.support)])
                query = query[spread_rows(len(query), self.settings.query)]
                episodes.append(Episode(_as_new(support), _as_new(valid.select(query))))
        return episodes

    def _divided(self, rows: Integers) -> list[Integers]:
        share = self.settings.support / (self.settings.support + self.settings.query)
        return np.split(rows, [min(max(round(share * len(rows)), 1), len(rows) - 1)])


def _as_new(batch: Batch) -> Batch:
    """A task whose embedding gives its function away leaves the inner steps nothing to learn."""
    return replace(batch, reply_functions=np.full(len(batch), UNKNOWN))


class MetaObjective(Objective):
    """Ordinary batches go on beside the episodes, since the weights also reply as they stand, with any function."""

    def __init__(
        self, learner: Learner, episodes: Episodes, valid: Batch, anchor: LikelihoodObjective, batches: Stream
    ) -> None:
        self.learner, self.episodes, self.anchor, self.batches = learner, episodes, anchor, batches
        self.held_out = episodes.held_out(valid)

    @property
    def weights(self) -> WeightSets:
        structure = {_STRUCTURE + name: weight for name, weight in self.learner.structure.items()}
        return {"reply": {**self.learner.backbone.weights, **structure}}

    def losses(self, batch: Batch, progress: Progress) -> Outcome:
        settings, dropout = self.learner.settings.meta, self.anchor.dropout(progress)
        episodes = list(self.episodes.of(batch))
        own, weight = progress.ranks.share(len(episodes))
        losses = torch.stack([self.learner.loss(episodes[place], dropout, settings.second_order) for place in own])
        loss, figures = losses.sum() * (weight / len(episodes)), {"query_loss": losses.mean().item()}
        if settings.likelihood:
            ordinary = self.anchor.losses(next(self.batches), progress)
            loss, figures = loss + settings.likelihood * ordinary.losses["reply"], figures | ordinary.figures
        return Outcome({"reply": loss}, figures)

    def memory(self) -> Any:
        return self.batches.taken

    def remember(self, memory: Any) -> None:
        self.batches.skip_to(memory)

    def validate(self, weights: WeightSets) -> dict[str, float]:
        own = {name: weights["reply"][name] for name in self.learner.backbone.weights}
        figures = self.anchor.validate({"reply": own})
        if not self.held_out:
            return figures
        tracked = {name: weight.detach().requires_grad_() for name, weight in weights["reply"].items()}
        structure = {name: tracked.pop(_STRUCTURE + name) for name in self.learner.structure}
        learner = self.learner._replace(backbone=self.learner.backbone.with_weights(tracked), structure=structure)
        adapted = float(np.mean([learner.loss(episode).item() for episode in self.held_out]))
        share = self.learner.settings.meta.likelihood
        loss = (adapted + share * figures["valid_loss"]) / (1 + share)
        return figures | {"valid_loss": loss, "adapted_perplexity": math.exp(min(adapted, 700))}
