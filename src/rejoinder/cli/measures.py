"""What `evaluate` and `demo` print."""

from __future__ import annotations

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

from rich import box
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from rejoinder.bot import Bot
from rejoinder.cli.output import how_to_talk, print_json, printable, say
from rejoinder.evaluation.headings import GROUPS, HEADINGS, STAR, Figure, by_function, figure, measured

if TYPE_CHECKING:
    from rejoinder.evaluation.intervals import Row

_FEW_POSTS = 30
_DEMO_POSTS = ["Hey, how are you?", "I just got back from Lisbon", "What do you do for fun?", "I have a final tomorrow"]
_DEMO_FUNCTIONS = ["question.wh", "statement.negative", "exclamation"]


def show_measures(rows: list[Row], as_json: bool) -> None:
    if as_json:
        for row in rows:
            print_json(asdict(row))
        return
    # Tables of a few columns each, so that no figure is cut on a narrow terminal.
    console = Console()
    fit = max(1, (console.width - max(len(row.name) for row in rows) - 3) // 16)
    for group in GROUPS.values():
        measures = measured(rows, group)
        for start in range(0, len(measures), fit):
            _show_table(console, rows, measures[start : start + fit])
    _show_by_function(console, rows)
    print(f"\nEach row is measured on {rows[0].count:,} of the corpus's pairs.")
    explain_intervals(rows[0].count)
    print(f"BLEU: {rows[0].bleu_signature}")


def explain_intervals(posts: int) -> None:
    print(f"Figures have 95% intervals. {STAR}")
    if posts < _FEW_POSTS:
        print(f"With fewer than {_FEW_POSTS} posts, the intervals are too narrow to rely on.")


def _show_table(console: Console, rows: list[Row], measures: list[str]) -> None:
    table = plain_table("", *(HEADINGS[name].title for name in measures))
    for row in rows:
        if measured([row], measures):
            table.add_row(Text(printable(row.name)), *(_cell(row, name) for name in measures))
    console.print(table)
    for name in measures:
        console.print(Text(printable(f" {HEADINGS[name].title}: {HEADINGS[name].meaning}"), "dim"))


def _show_by_function(console: Console, rows: list[Row]) -> None:
    functions = by_function(rows)
    if shown := [row for row in rows if measured([row], functions)]:
        table = plain_table("function accuracy", *(printable(row.name) for row in shown))
        for name, function in functions.items():
            table.add_row(Text(printable(function)), *(_cell(row, name, " ") for row in shown))
        console.print(table)


def show_demo(bot: Bot, rows: list[Row], out: Path | None) -> None:
    show_measures(rows, as_json=False)
    for post in _DEMO_POSTS:
        print(f"\n> {post}")
        asked = [(f"--function {name}", bot.reply(post, function=name)[0]) for name in _DEMO_FUNCTIONS]
        before = ("before: likelihood alone", bot.reply(post, decoding="beam")[0])
        for label, reply in [before, *(("after: -n 3", reply) for reply in bot.reply(post, n=3)), *asked]:
            say(f"  {label:33}{reply.text}")
    if out:
        say("", how_to_talk(str(out)))


def plain_table(*headings: str) -> Table:
    return Table(*(Column(Text(heading), overflow="fold") for heading in headings), box=box.SIMPLE_HEAD, pad_edge=False)


def figure_text(shown: Figure, gap: str = "\n") -> Text:
    return Text.assemble(shown.value, "*" if shown.differs else "", (gap + shown.interval, "dim"))


def _cell(row: Row, measure: str, gap: str = "\n") -> Text:
    return figure_text(figure(row, measure), gap) if measure in row.measures else Text("–", "dim")
