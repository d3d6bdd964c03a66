"""What each measure is called and how its figures are written, in the terminal and in reports alike."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from rejoinder.evaluation.intervals import Interval, Row

ACCURACY = "function_accuracy"
COPIES = "example_copies"
BY_FUNCTION = f"{ACCURACY}:"  # before a function's name
STAR = "* differs from the first row (paired bootstrap)."


class Heading(NamedTuple):
    title: str  # a line break is where a narrow column may fold it
    style: str
    meaning: str


GROUPS = {
    "Likeness to people's replies": {
        "perplexity": Heading("perplexity", ".1f", "lower is better, under one tokenizer"),
        "perplexity_given_function": Heading("perplexity\ngiven function", ".1f", "told the reply's function"),
        "bits_per_character": Heading("bits per\ncharacter", ".3f", "lower is better"),
        "bleu": Heading("BLEU", ".2f", "higher is better"),
    },
    "Variety and faults": {
        "distinct_1": Heading("distinct-1", ".3f", "varied words"),
        "distinct_2": Heading("distinct-2", ".3f", "varied word pairs"),
        "top_10_share": Heading("top-10 share", ".1%", "stock replies"),
        "copy_rate": Heading("copy rate", ".1%", "echoes the post"),
        COPIES: Heading("example\ncopies", ".1%", "equals a reply that it was taught from"),
        "repetition": Heading("repetition", ".1%", "repeats itself"),
        "length": Heading("length", ".1f", "words a reply"),
    },
    "Judged": {
        "lift": Heading("lift", ".3f", "fits its own post better than another"),
        "fluency": Heading("fluency", ".2f", "higher is better"),
        ACCURACY: Heading("function\naccuracy", ".1%", "has the function asked for"),
    },
    "Hits on training posts": {
        "hit_rate": Heading("hit rate", ".2%", "a person gave the same reply"),
        "hit_probability": Heading("hit\nprobability", ".2%", "weighted by how many did"),
        "soft_hit_rate": Heading("soft hit rate", ".2%", "or a similar one"),
        "soft_hit_probability": Heading("soft hit\nprobability", ".2%", "weighted likewise"),
    },
}
HEADINGS = {name: heading for group in GROUPS.values() for name, heading in group.items()}


class Figure(NamedTuple):
    value: str
    interval: str
    differs: bool  # from the first row


def written(value: float, interval: Interval, difference: Interval | None, style: str) -> Figure:
    low, high = difference or (0, 0)
    ends = (" to " if interval[0] < 0 else "–").join(format(end, style) for end in interval)
    return Figure(format(value, style), ends, low > 0 or high < 0)


def figure(row: Row, measure: str) -> Figure:
    style = HEADINGS[measure.partition(":")[0]].style
    return written(row.measures[measure], row.intervals[measure], row.differences.get(measure), style)


def measured(rows: list[Row], measures: Iterable[str]) -> list[str]:
    """Those of the measures that any row has."""
    return [name for name in measures if any(name in row.measures for row in rows)]


def by_function(rows: list[Row]) -> dict[str, str]:
    """Each measure of one function's accuracy, to the function's name."""
    names = (name for row in rows for name in row.measures if name.startswith(BY_FUNCTION))
    return {name: name.removeprefix(BY_FUNCTION) for name in names}
