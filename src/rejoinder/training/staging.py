"""Running stages in turn, from the first or from a checkpoint.

A checkpoint holds the model as its stage found it, and the loop's state. Resuming sets the stage up again from the
former, with the same random numbers, and then hands the loop the latter.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import torch

from rejoinder.errors import RejoinderError
from rejoinder.models.backbone import device_of
from rejoinder.models.model import Model
from rejoinder.training.budget import Budget
from rejoinder.training.journal import PROGRESS, Journal
from rejoinder.training.run import Run
from rejoinder.training.stage import Stage
from rejoinder.training.trees import copied


class Plan(NamedTuple):
    name: str
    title: str
    learn: Callable[[Run, Stage], None]
    time: float  # beside the other stages'; what one leaves unused goes to those after it
    steps: float  # as a share of --steps


def follow(plans: Sequence[Plan], run: Run, budget: Budget, journal: Journal) -> None:
    saved = journal.recall(PROGRESS)
    if saved:
        budget = budget.with_left(saved["left"])
        steps = f"step {saved['loop']['tally']['steps']:,}" if saved["loop"] else "the start"
        left = "" if saved["left"] is None else f", with {max(saved['left'], 0) / 60:.1f} minutes left"
        run.reporter.note(f"Resuming from {steps} of the {plans[saved['place']].name} stage{left}.")
    for place in range(saved["place"] if saved else 0, len(plans)):
        plan = plans[place]
        part = budget.part(plan.time / sum(later.time for later in plans[place:]), plan.steps)
        if saved:
            start, loop, part = saved["start"], saved["loop"], part.with_left(saved["stage_left"])
        else:
            start, loop = journal.ranks.agreed({"seconds": part.seconds(), "model": _state_of(run.model)}), None
        if saved or not journal.ranks.leads:
            _restore(run.model, start["model"])
        keep = partial(_keep, journal, place, start, budget, part)
        if not saved and journal.is_due():
            keep(None)
        run.dice.turn_to(place)
        plan.learn(run, Stage(plan.name, plan.title, place, part, start["seconds"], run.dice, journal, keep, loop))
        saved = None


def _keep(journal: Journal, place: int, start: Any, whole: Budget, part: Budget, loop: dict[str, Any] | None) -> None:
    journal.keep(
        PROGRESS, {"place": place, "start": start, "loop": loop, "left": whole.left(), "stage_left": part.left()}
    )


def _state_of(model: Model) -> dict[str, Any]:
    """All that a stage may change."""
    scorers = {name: dict(weights) for name, weights in model.scorers.items()}
    parts = {"weights": dict(model.backbone.weights), "scorers": scorers, "structure": model.structure}
    return copied(
        parts | {"summary": model.summary, "log": model.log, "base": model.backbone.origin.fingerprint},
        torch.device("cpu"),
    )


@torch.no_grad()
def _restore(model: Model, state: dict[str, Any]) -> None:
    if state["base"] != model.backbone.origin.fingerprint:
        raise RejoinderError(
            f"This copy of {model.backbone.origin.name} is not the one that the run began with. "
            "Restore that one, or delete the run's .unfinished folder to start again."
        )
    device = device_of(model.backbone.weights)
    for name, weight in model.backbone.weights.items():
        weight.copy_(state["weights"][name])
    model.scorers.update({name: copied(weights, device) for name, weights in state["scorers"].items()})
    model.structure.update(copied(state["structure"], device))
    model.summary.clear()
    model.summary.update(state["summary"])
    model.log[:] = state["log"]
