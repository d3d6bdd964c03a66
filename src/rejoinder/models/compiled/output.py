"""The output layer of the compiled model."""

from collections.abc import Callable

import numpy as np

from rejoinder.cache import Arrays
from rejoinder.corpus.batches import Integers
from rejoinder.models.backbone import Floats
from rejoinder.models.lstm.levels import ROWS_AT_ONCE, Levels


class CompiledOutput(Levels):
    def __init__(self, run: Callable[[Arrays], Arrays], bounds: list[int]) -> None:
        self._run, self.bounds = run, bounds

    def level(self, number: int, features: Floats, rows: Integers | None = None) -> Floats:
        inputs = {"features": features if rows is None else features[rows], "level": np.array(number)}
        return self._run(inputs)["log_probs"]

    def target_log_probs(self, features: Floats, targets: Integers) -> Floats:
        """log P(target) for (N, D) features."""
        levels = np.searchsorted(self.bounds[1:], targets, side="right")
        columns = np.where(levels > 0, self.bounds[1] + levels - 1, targets)
        log_probs = self._picked(0, features, columns)
        for number, start in enumerate(self.bounds[1:-1], start=1):
            if len(rows := (levels == number).nonzero()[0]):
                log_probs[rows] += self._picked(number, features[rows], targets[rows] - start)
        return log_probs

    def _picked(self, number: int, features: Floats, columns: Integers) -> Floats:
        parts = (slice(start, start + ROWS_AT_ONCE) for start in range(0, len(columns), ROWS_AT_ONCE))
        picked = [np.take_along_axis(self.level(number, features[part]), columns[part, None], 1) for part in parts]
        return np.concatenate(picked)[:, 0]
