"""Where a chart's ticks and points fall. The page draws them, so that its text is in the viewer's fonts."""

from collections.abc import Sequence
from typing import NamedTuple

from matplotlib.ticker import MaxNLocator

from rejoinder.evaluation.report.document import Chart, Line


class Plot(NamedTuple):
    """Places run from 0 to 1, rightwards and upwards."""

    x_ticks: list[tuple[float, str]]
    y_ticks: list[tuple[float, str]]
    lines: list[Line]


def plotted(chart: Chart) -> Plot:
    xs, ys = zip(*(point for line in chart.lines for point in line.points), strict=True)
    across, up = _ticks([0, *xs], whole=True), _ticks(ys, whole=False)
    return Plot(
        [(_place(tick, across), f"{tick:,.10g}") for tick in across],
        [(_place(tick, up), f"{100 * tick:.6g}%" if chart.percent else f"{tick:,.6g}") for tick in up],
        [Line(line.series, [(_place(x, across), _place(y, up)) for x, y in line.points]) for line in chart.lines],
    )


def _ticks(values: Sequence[float], whole: bool) -> list[float]:
    low, high = min(values), max(values)
    if high - low <= 1e-4 * abs(high):  # a flat line needs a scale too
        margin = abs(high) / 20 or 1
        low, high = low - margin, high + margin
    ticks = MaxNLocator(5, steps=[1, 2, 5, 10], integer=whole).tick_values(low, high)
    return [round(float(tick), 10) for tick in ticks]


def _place(value: float, ticks: list[float]) -> float:
    return (value - ticks[0]) / (ticks[-1] - ticks[0] or 1)
