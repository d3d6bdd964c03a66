"""What a model knows of sentence functions, besides its weights."""

from dataclasses import dataclass
from typing import Literal

from rejoinder.functions.classifier import Classifier
from rejoinder.functions.completion import Labeller
from rejoinder.functions.tasks import Task

ENOUGH_TO_STEER = 100  # training pairs with a function

Side = Literal["post", "reply"]
SIDES: tuple[Side, Side] = ("post", "reply")


@dataclass(frozen=True)
class Knowledge:
    labellers: dict[Side, Labeller]  # what labels a new text
    classifiers: dict[Side, Classifier]  # always one for replies, which `best` ranks with
    lengths: list[float]  # mean tokens in a reply, by function number
    tasks: list[Task]  # those of meta-training, or else the commonest
