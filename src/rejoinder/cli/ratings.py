"""What `rate` prints."""

from __future__ import annotations

from dataclasses import asdict
from typing import TYPE_CHECKING

from rich.console import Console
from rich.table import Table
from rich.text import Text

from rejoinder.cli.measures import explain_intervals, figure_text, plain_table
from rejoinder.cli.output import print_json, printable, say
from rejoinder.evaluation.headings import written
from rejoinder.evaluation.ratings.rubrics import FUNCTION

if TYPE_CHECKING:
    from rejoinder.evaluation.ratings.summary import Rated


def show_ratings(rows: list[Rated], as_json: bool) -> None:
    if as_json:
        for row in rows:
            print_json(asdict(row))
        return
    first = rows[0]
    if not first.count:
        print("No rater has finished a post yet, so there is nothing to sum up.")
        return
    for question, kappa in first.overall_kappa.items():
        Console().print(_table(rows, question))
        cause = "every grade is the same" if first.shared else "no post has two raters"
        agreement = f"undefined, as {cause}" if kappa is None else f"{kappa:.2f}"
        say(f"Fleiss' kappa over all replies, for {question}: {agreement}.")
    if first.shared and any(None in row.kappa.values() for row in rows):
        print("A row's kappa is undefined (–) where all its grades are the same.")
    if FUNCTION in first.measures:
        print("The people who wrote the human replies were not asked for the function.")
    raters = ", ".join(f"{name} {count:,}" for name, count in first.raters.items())
    print(f"\n{first.count:,} of {first.total:,} posts are rated, {first.shared:,} of them by two or more raters.")
    say(f"Posts finished by each: {raters}.")
    explain_intervals(first.count)


def _table(rows: list[Rated], question: str) -> Table:
    table = plain_table(printable(question), "mean", *map(str, rows[0].shares[question]), "kappa")
    style = ".1%" if question == FUNCTION else ".2f"
    for row in rows:
        figure = written(row.measures[question], row.intervals[question], row.differences.get(question), style)
        shares = (f"{share:.0%}" for share in row.shares[question].values())
        kappa = "–" if row.kappa[question] is None else f"{row.kappa[question]:.2f}"
        table.add_row(Text(printable(row.name)), figure_text(figure), *shares, kappa)
    return table
