"""The order of a log's rows, where a column shows it."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import pairwise

from rejoinder.corpus.times import column_seconds, parse_clock
from rejoinder.errors import RejoinderError


def put_in_order(groups: Sequence[list[int]], columns: Mapping[str, list[str]], name: str) -> list[float] | None:
    """Sort each conversation's rows by their index or time. Returns each row's time in seconds, if it has one."""
    index = _numbers(columns.get("index"))
    if all(before < after for before, after in pairwise(index)):
        index = []  # it only numbers the file's rows
    readings = [] if index and len(groups) > 1 else _times(columns)
    if keys := [index] if index else readings:
        newest_first = all(_descends(groups, key) for key in keys)
        for rows in groups:
            given = rows[::-1] if newest_first else rows  # so that rows of the same minute are turned round too
            orders = [sorted(given, key=key.__getitem__) for key in keys]
            if given not in orders and orders[0] != orders[-1]:
                date = columns.get("date", columns.get("time", []))[rows[0]]
                raise RejoinderError(
                    f'{name}: the rows are out of order, and "{date}" may have its day or its month first. '
                    "Write the dates as 2024-12-31, or sort the rows by time."
                )
            rows[:] = given if given in orders else orders[0]
    elif (hint := _clocks(columns.get("time")) or _numbers(columns.get("id"))) and _descends(groups, hint, margin=3):
        for rows in groups:  # a clock passes midnight and an id may be anything, so they only show the direction
            rows.reverse()
    return readings[0] if readings else None


def _times(columns: Mapping[str, list[str]]) -> list[list[float]]:
    dates, times = columns.get("date"), columns.get("time")
    if times and (readings := column_seconds(times)):
        return readings
    if dates and times:
        return column_seconds(
            [f"{date.removesuffix(' 00:00:00')} {time}".strip() for date, time in zip(dates, times, strict=True)]
        )
    return column_seconds(dates) if dates else []


def _descends(groups: Sequence[list[int]], key: Sequence[float], margin: int = 1) -> bool:
    steps = [
        key[after] < key[before] for rows in groups for before, after in pairwise(rows) if key[after] != key[before]
    ]
    return sum(steps) > margin * (len(steps) - sum(steps))


def _numbers(texts: list[str] | None) -> list[float]:
    with suppress(ValueError):
        return [float(text) for text in texts or ()]
    return []


def _clocks(texts: list[str] | None) -> list[float]:
    clocks: list[float] = [clock for text in texts or () if (clock := parse_clock(text)) is not None]
    return clocks if len(clocks) == len(texts or ()) else []
