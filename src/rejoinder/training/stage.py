"""One stage of a run, as the code that learns in it sees it."""

from collections.abc import Callable
from typing import Any, NamedTuple

from rejoinder.training.budget import Budget
from rejoinder.training.journal import Journal
from rejoinder.training.seeds import Dice


class Stage(NamedTuple):
    name: str  # in the log
    title: str  # beside the progress bar
    place: int  # among the run's stages
    budget: Budget
    seconds: float  # about how long it is, to size its work by; the same on every rank, and when it is resumed
    dice: Dice
    journal: Journal
    checkpoint: Callable[[dict[str, Any]], None]  # keeps the loop's state
    resumed: dict[str, Any] | None = None  # the state that was last kept
