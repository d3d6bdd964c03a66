"""What a run was asked for. A checkpoint is resumed only by a run that was asked for the same."""

from typing import Any, NamedTuple

from rejoinder.settings import Settings
from rejoinder.training.budget import Budget


class Order(NamedTuple):
    settings: Settings
    budget: Budget
    seed: int
    rewards: tuple[str, ...]
    method: str = "mle"
    functions: bool = True

    def identity(self) -> dict[str, Any]:
        """Under the names that users know."""
        return {
            "--minutes": self.budget.minutes,
            "--steps": self.budget.steps,
            "--seed": self.seed,
            "--reward": self.rewards,
            "--method": self.method,
            "--functions": self.functions,
            **self.settings.to_dict(),
        }
