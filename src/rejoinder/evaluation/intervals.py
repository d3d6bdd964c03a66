"""The paired bootstrap: every system is measured on the same resampled posts."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rejoinder.evaluation.measures import Measure

RESAMPLES = 1000
_DECIMALS = 10  # or rounding noise can put a constant figure outside its own interval

Interval = tuple[float, float]


@dataclass(frozen=True)
class Row:
    """One model or baseline. Intervals are 95%."""

    name: str
    count: int  # replies measured
    measures: dict[str, float]
    intervals: dict[str, Interval]
    differences: dict[str, Interval]  # this row less the first
    bleu_signature: str = ""


def bootstrap(systems: Sequence[tuple[str, dict[str, Measure]]], count: int) -> list[Row]:
    generator = np.random.default_rng(0)
    samples = [{name: np.empty(RESAMPLES) for name in measures} for _, measures in systems]
    for resample in range(RESAMPLES):
        weights = np.bincount(generator.integers(count, size=count), minlength=count).astype(float)
        for (_, measures), values in zip(systems, samples, strict=True):
            for name, measure in measures.items():
                values[name][resample] = measure(weights)
    rows = []
    for (system, measures), values in zip(systems, samples, strict=True):
        compared = [name for name in values if name in samples[0] and values is not samples[0]]
        rows.append(
            Row(
                system,
                count,
                {name: round(measure(np.ones(count)), _DECIMALS) for name, measure in measures.items()},
                {name: _middle(values[name]) for name in values},
                {name: _middle(values[name] - samples[0][name]) for name in compared},
            )
        )
    return rows


def _middle(values: np.ndarray) -> Interval:
    low, high = np.percentile(values, [2.5, 97.5])
    return round(float(low), _DECIMALS), round(float(high), _DECIMALS)
