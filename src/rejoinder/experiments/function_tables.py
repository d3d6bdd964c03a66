"""The tables of the experiment on functions."""

from collections.abc import Mapping, Sequence
from statistics import fmean, stdev

from scipy import stats

from rejoinder.evaluation.headings import ACCURACY, HEADINGS, figure, written
from rejoinder.evaluation.intervals import Interval, Row
from rejoinder.evaluation.report.document import Cell, Chart, Charts, Line, Section, Table
from rejoinder.experiments.claims import Claim, verdict

Curve = dict[str, dict[str, list[float]]]  # by the number of examples, the accuracy and steps of each draw


def task_section(rows: Mapping[str, list[Row]]) -> Section:
    tables = []
    for task, found in rows.items():
        head = [Cell(task), *(Cell(HEADINGS[name].title, HEADINGS[name].meaning) for name in found[0].measures)]
        tables.append(
            Table(head, [[Cell(row.name), *(Cell(*figure(row, name)) for name in row.measures)] for row in found])
        )
    note = (
        "Each method is taught a task from all its training pairs, several times. No person rated these replies: "
        "automatic judges stand in for the paper's raters, with lift for relevance and distinct-2 for "
        "informativeness. Intervals are 95%, over posts and teachings, and * differs from MTL."
    )
    return Section("Methods by task", note, tables)


def curve_section(curves: Mapping[str, Curve]) -> Section:
    counts = list(next(iter(curves.values())))
    rows = [[Cell(name), *(_cell(curve.get(count)) for count in counts)] for name, curve in curves.items()]
    lines = [
        Line(series, [(int(count), fmean(found["accuracy"])) for count, found in curve.items() if count.isdigit()])
        for series, curve in enumerate(curves.values())
    ]
    note = (
        "Function accuracy, as the mean over the tasks, with Student's 95% interval over the draws of examples. "
        "Teaching stops once enough drafts have the function, so fewer steps also mean quicker learning."
    )
    chart = Charts(list(curves), [Chart("Function accuracy", "mean over the tasks", "examples", lines, percent=True)])
    return Section(
        "Accuracy by the number of examples", note, [Table([Cell("Examples"), *map(Cell, counts)], rows), chart]
    )


def curve_claims(contests: Sequence[tuple[str, str, str]], curves: Mapping[str, Curve], count: int) -> list[Claim]:
    """Every method had the same draws, so the differences are paired."""
    claims = []
    for claim, *methods in contests:
        better, worse = (curves[name][str(count)]["accuracy"] for name in methods)
        gains = [one - other for one, other in zip(better, worse, strict=True)]
        claims.append(
            Claim(f"{claim}, from {count} examples", ACCURACY, fmean(gains), _student(gains), verdict(_student(gains)))
        )
    return claims


def _student(values: Sequence[float]) -> Interval:
    reach = float(stats.t.ppf(0.975, len(values) - 1)) * stdev(values) / len(values) ** 0.5
    return fmean(values) - reach, fmean(values) + reach


def _cell(found: Mapping[str, list[float]] | None) -> Cell:
    if found is None:
        return Cell("–")
    accuracy, steps = found["accuracy"], f"{fmean(found['steps']):.0f} steps"
    if len(accuracy) == 1:
        return Cell(f"{accuracy[0]:.1%}", steps)
    low, high = _student(accuracy)
    value, interval, _ = written(fmean(accuracy), (max(low, 0), min(high, 1)), None, ".1%")
    return Cell(value, f"{interval}; {steps}")
