"""How long a run may go on."""

import math
import time
from dataclasses import dataclass, replace
from typing import Self

from rejoinder.settings import check_number

DEFAULT_MINUTES = 10
_SECONDS_TO_SAVE_AND_EXIT = 1.5
_USUAL_STEP_SECONDS = 0.1


@dataclass(frozen=True)
class Budget:
    """A deadline on `time.monotonic`, a number of steps, or both: the first to run out ends the run."""

    deadline: float | None
    steps: int | None
    minutes: float | None = None  # as asked for

    @classmethod
    def checked(cls, minutes: float | None, steps: int | None, started: float) -> Self:
        if steps is not None:
            steps = check_number("steps", steps, 1, 10**12, whole=True)
        elif minutes is None:
            minutes = DEFAULT_MINUTES
        if minutes is None:
            return cls(None, steps)
        minutes = check_number("minutes", minutes, 0.001, 10**6)
        return cls(started + 60 * minutes - _SECONDS_TO_SAVE_AND_EXIT, steps, minutes)

    @property
    def planned_seconds(self) -> float:
        """About how long the whole run is, whatever the clock says."""
        return min(self._seconds_by_steps, 60 * self.minutes if self.minutes else math.inf)

    @property
    def _seconds_by_steps(self) -> float:
        return self.steps * _USUAL_STEP_SECONDS if self.steps else math.inf

    def left(self) -> float | None:
        """Seconds to the deadline."""
        return None if self.deadline is None else self.deadline - time.monotonic()

    def with_left(self, seconds: float | None) -> Self:
        return replace(self, deadline=None if seconds is None else time.monotonic() + seconds)

    def part(self, time_share: float, step_share: float) -> "Budget":
        """For a stage that starts now: a share of the time that is left, and of the steps."""
        now = time.monotonic()
        deadline = None if self.deadline is None else now + time_share * (self.deadline - now)
        return Budget(deadline, None if self.steps is None else math.ceil(step_share * self.steps))

    def seconds(self) -> float:
        """About how long it is, to size the work that takes no steps. Steps alone must give the same every time."""
        left = self.left()
        return min(self._seconds_by_steps, math.inf if left is None else max(left, 0))

    def spent(self, step: int, started: float, reserve: float) -> float:
        """The share used of what was left at `started`, keeping `reserve` seconds for the work after the last step."""
        by_steps = step / self.steps if self.steps else 0.0
        if self.deadline is None:
            return by_steps
        return max(by_steps, (time.monotonic() - started) / max(self.deadline - reserve - started, 1e-9))
