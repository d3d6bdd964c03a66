"""Dates and times as exports write them, in any order of day and month, as seconds."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, date, datetime
from functools import lru_cache

_DATE = re.compile(r"(?<![\d:])(\d{1,4})[./-] ?(\d{1,2})[./-] ?(\d{1,4})")
_CLOCK = re.compile(r"(\d{1,2})(?:[:.]| ?h ?)(\d\d)(?:[:.](\d\d))?")
_DIGIT = re.compile(r"\d")
_MONTH = re.compile("jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec", re.I)
_NOT_LETTERS = re.compile(r"[\W\d_]+")
_MORNING = {"am", "vorm", "morgens", "ap", "fm", "sa", "öö", "πμ", "ص", "上午", "凌晨", "清晨", "早上", "午前", "오전"}
_EVENING = {"pm", "nachm", "abends", "ip", "em", "ch", "ös", "μμ", "م", "下午", "中午", "傍晚", "晚上", "午後", "오후"}
_DAY_FIRST, _MONTH_FIRST, _YEAR_FIRST = (2, 1, 0), (2, 0, 1), (0, 1, 2)  # the places of year, month and day
_LATEST = 1e11  # seconds since 1970; a larger number counts thousandths or less

Stamp = tuple[tuple[int, int, int], int | None]  # a date's numbers as they stand, and the second of the day


def parse_stamp(text: str) -> Stamp | None:
    if not (day := _DATE.search(text)):
        return None
    return (int(day[1]), int(day[2]), int(day[3])), parse_clock(f"{text[: day.start()]} {text[day.end() :]}")


def parse_clock(text: str) -> int | None:
    if not (clock := _CLOCK.search(text)):
        return None
    hour, half = int(clock[1]), _NOT_LETTERS.sub("", text).casefold()
    half = half[:2] if half[:2] in ("am", "pm") else half  # a zone may follow
    if half in _MORNING or half in _EVENING:
        hour = hour % 12 + 12 * (half in _EVENING)
    return 3600 * hour + 60 * int(clock[2]) + int(clock[3] or 0)


def stamp_seconds(stamps: Sequence[Stamp]) -> list[list[float]]:
    """The times under each order of day and month that fits every stamp. The most compact comes first."""
    found: list[list[float]] = []
    for order in (_DAY_FIRST, _MONTH_FIRST, _YEAR_FIRST):
        if order != _YEAR_FIRST or not found:
            with suppress(ValueError):
                found.append([86400 * _day(numbers, order) + (second or 0) for numbers, second in stamps])
    return sorted(found, key=lambda times: max(times, default=0) - min(times, default=0))


def column_seconds(texts: Sequence[str]) -> list[list[float]]:
    """The same for a column, where a cell without a digit has the time above it. Empty if these are no times."""
    above = next(filter(_DIGIT.search, texts), "")
    texts = [above := text if _DIGIT.search(text) else above for text in texts]
    with suppress(ValueError):
        numbers = [float(text) for text in texts]
        scale = 1.0
        while max(numbers, default=0) / scale > _LATEST and scale < 1e9:
            scale *= 1000
        return [[number / scale for number in numbers]]
    with suppress(ValueError):
        return [[_seconds(datetime.fromisoformat(text.removesuffix(" UTC"))) for text in texts]]
    stamps = [stamp for text in texts if (stamp := parse_stamp(text))]
    if len(stamps) == len(texts):
        return stamp_seconds(stamps)
    if not _MONTH.search(above):
        return []
    from dateutil.parser import parse

    with suppress(ValueError, OverflowError):
        return [[_seconds(parse(text[:100], default=datetime(2000, 1, 1), tzinfos=_offset)) for text in texts]]
    return []


@lru_cache(maxsize=4096)
def _day(numbers: tuple[int, int, int], order: tuple[int, int, int]) -> int:
    year, month, day = (numbers[place] for place in order)
    if not 1 <= day <= 31:  # whatever the month, as other calendars have other lengths
        raise ValueError(day)
    return date(year + 2000 * (year < 100), month, 1).toordinal() + day


def _offset(zone: str | None, seconds: int | None) -> int:
    return seconds or 0


def _seconds(moment: datetime) -> float:
    return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()
