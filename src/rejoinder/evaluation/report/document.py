"""What a report is made of, and writing one. Every string in it is shown as text."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, NamedTuple

from rejoinder.errors import RejoinderError
from rejoinder.files import check_writable, write_whole


class Cell(NamedTuple):
    text: str
    detail: str = ""  # in small print
    starred: bool = False
    whisker: tuple[float, float, float] | None = None  # an interval's low end, figure and high end, each from 0 to 1


@dataclass(frozen=True)
class Table:
    """The first cell of each row names it."""

    kind: ClassVar = "table"
    head: Sequence[Cell]
    rows: Sequence[Sequence[Cell]]


@dataclass(frozen=True)
class HeatMap:
    """Its columns are its first rows."""

    kind: ClassVar = "heat_map"
    title: str
    names: Sequence[str]
    shares: Sequence[Sequence[float]]


class Line(NamedTuple):
    series: int  # its place in the legend
    points: Sequence[tuple[float, float]]


class Chart(NamedTuple):
    title: str
    y_label: str
    x_label: str
    lines: Sequence[Line]
    percent: bool = False


@dataclass(frozen=True)
class Charts:
    kind: ClassVar = "charts"
    legend: Sequence[str]
    charts: Sequence[Chart]


@dataclass(frozen=True)
class Ranking:
    kind: ClassVar = "ranking"
    title: str
    detail: str
    shares: Sequence[tuple[str, float]]


@dataclass(frozen=True)
class Sample:
    kind: ClassVar = "sample"
    post: str
    replies: Sequence[tuple[str, str]]  # who gave each, and its text


class Section(NamedTuple):
    title: str
    note: str
    blocks: Sequence[Table | HeatMap | Charts | Ranking | Sample]


def check_report_destination(path: Path, force: bool) -> None:
    if path.suffix.lower() not in (".html", ".htm"):
        raise RejoinderError(f"{path}: a report is a web page. The name must end in .html.")
    check_writable(path, force)


def write_report(
    path: Path, title: str, facts: Mapping[str, str], sections: Iterable[Section], force: bool = False
) -> None:
    """`facts` stand under the title. A section with no blocks is left out."""
    from rejoinder.evaluation.report.plotting import plotted
    from rejoinder.pages.render import render

    check_report_destination(path, force)
    filled = [section for section in sections if section.blocks]
    page = render("report.html", title=title, facts=facts, sections=filled, plotted=plotted)
    write_whole(path, page.encode(errors="replace"))
