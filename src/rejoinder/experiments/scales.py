"""How large an experiment is."""

from typing import NamedTuple

EXPERIMENTS = ("coherence", "functions")


class Scale(NamedTuple):
    name: str
    minutes: float  # of training, for all models together; measuring takes the rest of the budget
    pairs: int | None  # the most to train on
    posts: int  # to measure on
    hit_posts: int
    task_posts: int  # to measure each task on
    draws: dict[int, int]  # by the number of examples of a task, how often they are drawn
    teachings: int  # how often a task is taught from all its examples
    rates: tuple[float, ...]  # of adaptation, for each method to choose from


SCALES = {
    scale.name: scale
    for scale in (
        Scale("quick", 2.4, 5000, 60, 30, 12, {4: 1, 16: 2}, 2, (0.2,)),
        Scale("cpu", 42, None, 1000, 300, 100, {4: 3, 16: 5, 64: 3}, 4, (0.1, 0.2, 0.4, 0.8)),
        Scale("paper", 24 * 60, None, 10_000, 1000, 500, {4: 5, 16: 5, 64: 5}, 5, (0.1,)),
    )
}
