"""A paper's claim, as a difference that should lie on one side of zero."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Literal

from rejoinder.evaluation.headings import HEADINGS
from rejoinder.evaluation.intervals import Interval, bootstrap
from rejoinder.evaluation.measures import Measure
from rejoinder.evaluation.report.document import Cell, Section, Table

Verdict = Literal["held", "not held", "within noise"]
Measured = dict[str, dict[str, Measure]]  # by system, and then by measure

_LOWER_IS_BETTER = {"perplexity"}


@dataclass(frozen=True)
class Claim:
    claim: str
    measure: str
    difference: float
    interval: Interval
    verdict: Verdict


def verdict(interval: Interval, sign: int = 1) -> Verdict:
    low, high = sorted(sign * end for end in interval)
    return "held" if low > 0 else "not held" if high < 0 else "within noise"


def mean_of(measures: Sequence[Measure]) -> Measure:
    return lambda weights: fmean(measure(weights) for measure in measures)


def contrasts(
    claim: str, measured: Measured, better: Sequence[str], worse: Sequence[str], measures: Sequence[str], count: int
) -> list[Claim]:
    """That the mean of some systems beats that of others, by each of the measures that all have."""
    shared = [name for name in measures if all(name in measured[system] for system in (*better, *worse))]
    sides = [
        {name: mean_of([measured[system][name] for system in side]) for name in shared} for side in (worse, better)
    ]
    low, high = bootstrap([("", side) for side in sides], count)
    return [
        Claim(
            claim,
            name,
            high.measures[name] - low.measures[name],
            high.differences[name],
            verdict(high.differences[name], -1 if name in _LOWER_IS_BETTER else 1),
        )
        for name in shared
    ]


def claims_section(claims: Sequence[Claim]) -> Section:
    rows = []
    for claim in claims:
        title, style, _ = HEADINGS.get(claim.measure, (claim.measure, ".3f", ""))
        interval = " to ".join(format(end, f"+{style}") for end in claim.interval)
        figure = Cell(format(claim.difference, f"+{style}"), interval)
        rows.append([Cell(claim.claim), Cell(title.replace("\n", " ")), figure, Cell(claim.verdict)])
    note = (
        "A claim holds where the 95% interval of its difference lies wholly on the claimed side of zero. Each model "
        "was trained once, so no interval covers another seed, and none is corrected for the number of claims."
    )
    return Section("Claims", note, [Table(list(map(Cell, ["Claim", "By", "Difference", "Verdict"])), rows)])
