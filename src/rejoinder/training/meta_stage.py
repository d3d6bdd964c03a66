"""The stage that meta-trains the reply model."""

from dataclasses import replace

from rejoinder.corpus.batches import Batch
from rejoinder.errors import RejoinderError
from rejoinder.functions.tasks import Task
from rejoinder.models.tasks import initial_structure
from rejoinder.training.loop import Pace
from rejoinder.training.meta import Episodes, Learner, MetaObjective
from rejoinder.training.run import Run
from rejoinder.training.stage import Stage

_STEPS_BETWEEN_VALIDATIONS = 50


def check_tasks(method: str, tasks: list[Task], train: Batch) -> None:
    if sum(len(task.rows(train)) > 1 for task in tasks) < 2:
        raise RejoinderError(
            f"--method {method} learns across pairings of functions, and there are not two with several pairs each. "
            "Label the pairs in a reply_function column, or use --method mle."
        )


def meta_train(run: Run, stage: Stage, method: str) -> None:
    model, tasks, settings = run.model, run.model.knowledge.tasks, run.model.settings
    if method == "sml":
        parts = settings.meta.attention, settings.meta.gate
        model.structure.update(initial_structure(model.backbone, tasks, settings.adaptation.weights, *parts))
    learner, valid = Learner(model.backbone, model.structure, tasks, settings), run.held_out(stage, 50)
    episodes = Episodes(run.train, learner, run.generator)
    anchor, ordinary = run.likelihood(valid, settings.training)
    objective = MetaObjective(learner, episodes, run.valid, anchor, ordinary)
    every = _STEPS_BETWEEN_VALIDATIONS * len(next(episodes.batches()))
    tokens = len(valid.replies.tokens) // 4 + sum(len(episode.query.replies.tokens) for episode in objective.held_out)
    training = replace(settings.training, rate=settings.meta.rate)
    kept = run.fit(stage, objective, episodes.batches(), Pace(len(run.train), every, tokens), training)
    steps = {"steps": model.log[-1]["step"], "kept_step": kept["step"]}
    model.summary.update(steps | model.summary, meta_steps=steps["steps"], valid_perplexity=kept["valid_perplexity"])
