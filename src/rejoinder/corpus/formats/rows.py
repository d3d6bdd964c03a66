"""The rows of any table, as pairs or as messages."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from itertools import chain, islice
from typing import Any, NamedTuple

from rejoinder.corpus.formats.columns import Places, chosen_columns, locate, missing
from rejoinder.corpus.formats.cursor import DECODER
from rejoinder.corpus.formats.job import Items, Job
from rejoinder.corpus.formats.log import Log
from rejoinder.corpus.formats.values import as_text
from rejoinder.corpus.pairs import Pair, clean
from rejoinder.corpus.roles import sides_of
from rejoinder.corpus.sources import Unrecognised
from rejoinder.errors import RejoinderError

HEAD_ROWS = 50  # room for a title and notes above the header
# What no column name holds: the end of a question or exclamation, five words, or a long run of Chinese.
SENTENCE = re.compile(r"[?!。？！]|\S (?:\S+ ){3}\S|[\u4e00-\u9fff]{8}")


class Layout(NamedTuple):
    header: list[str]  # empty if there is none
    places: Places

    @property
    def width(self) -> int:
        return len(self.header) or 2


def named_layout(job: Job, cells: list[str], where: str, is_first: bool) -> Layout | None:
    """Further down, a row with a sentence or a number in it is data, whatever else it holds."""
    try:
        places = locate(cells, job.reading, job.needed)
    except RejoinderError as error:
        raise RejoinderError(f"{where}: {error}") from error
    doubtful = not is_first and any(cell.isdigit() or SENTENCE.search(cell[:200]) for cell in cells)
    if places and (not doubtful or chosen_columns(job.reading) or {"post", "reply"} <= set(map(str.lower, cells))):
        return Layout(cells, places)
    return None


def title_rows(job: Job, rows: Sequence[list[str]]) -> int:
    """How many rows of one cell open a table without a header. They are no pairs, but may be texts that stand alone."""
    return 0 if job.needed != "both" or _are_pairs(rows) else _first_full(rows)


def bare_layout(job: Job, rows: Sequence[list[str]], titles: int, where: str) -> Layout:
    """Two columns of talk need no header."""
    if not _are_pairs(rows[titles:]) or chosen_columns(job.reading):
        raise no_header(job, rows, where)
    for _ in range(titles):
        job.pass_over("rows above the table")
    return Layout([], {"post": 0, "reply": 1})


def no_header(job: Job, rows: Sequence[list[str]], where: str) -> Unrecognised:
    first = rows[_first_full(rows)]
    hint = " If that row is data, the table lacks a header: add one." if any(map(SENTENCE.search, first)) else ""
    return Unrecognised(f"{where}: {missing('columns', first, job.reading, job.needed)}{hint}")


def _are_pairs(rows: Sequence[list[str]]) -> bool:
    return len(rows[0]) == 2 and is_talk(rows)


def _first_full(rows: Sequence[list[str]]) -> int:
    return next((number for number, cells in enumerate(rows) if sum(map(bool, cells)) > 1), 0)


def is_talk(rows: Sequence[list[str]]) -> bool:
    """The first row is no header, and the first column holds neither numbers nor a few speakers' names."""
    firsts = [row[0] for row in rows]
    names = len(rows) > 3 and len(set(firsts)) <= len(rows) / 2 and not any(map(SENTENCE.search, firsts))
    return any(map(SENTENCE.search, rows[0])) and not names and not all(first.isdigit() for first in firsts[-2:])


def is_data(cells: list[str], layout: Layout) -> bool:
    """Not empty, nor the header of a file that was joined on, nor the fence of a pasted table."""
    cells = [clean(cell.lstrip("\ufeff")) for cell in cells]
    return any(cells) and cells not in (layout.header, ["```"])


def read_table(job: Job, layout: Layout, rows: Iterable[list[str]]) -> Items:
    if "text" not in layout.places:
        return map(pair_maker(layout.places), rows)
    log, rows = Log(job), iter(rows)
    head = list(islice(rows, 4 * HEAD_ROWS))
    log.extend(chain(head, rows), layout.header, _role_column(head, layout.places) | layout.places)
    return log.conversations()


def _role_column(rows: Sequence[Sequence[Any]], places: Places) -> Places:
    """A column of "customer" and "agent" holds roles, whatever it is called."""
    for place, cells in enumerate(zip(*rows, strict=False)):
        if place not in (places["text"], places.get("speaker")) and all(isinstance(cell, str) for cell in cells):
            names = Counter(map(str.strip, cells))
            sides = sides_of(names, both=True)
            # Single words, as "Customer complaint" and "Technical support" are topics.
            known = sum(names[name] for name, side in sides.items() if side == "aside" or " " not in name)
            if "asks" in sides.values() and known > 0.9 * len(cells):
                return {"role": place}
    return {}


def pair_maker(places: Places) -> Callable[[Sequence[Any]], Pair]:
    """Settles once what every row would otherwise ask again."""
    post, reply, extra, references = map(places.get, ("post", "reply", "input", "references"))
    post_function, reply_function, conversation = map(places.get, ("post_function", "reply_function", "conversation"))

    def make(row: Sequence[Any]) -> Pair:
        text = "" if post is None else as_text(row[post], "post")
        if extra is not None:
            text = f"{text}\n{as_text(row[extra], 'input')}".strip()
        return Pair(
            text,
            "" if reply is None else as_text(row[reply], "reply"),
            None if post_function is None else as_text(row[post_function], "post_function") or None,
            None if reply_function is None else as_text(row[reply_function], "reply_function") or None,
            () if references is None else _references(row[references]),
            None if conversation is None else as_text(row[conversation], "conversation") or None,
        )

    return make


def _references(value: Any) -> tuple[str, ...]:
    """A list of texts, perhaps written as JSON, or one text."""
    if isinstance(value, str) and value.lstrip().startswith('["'):
        try:
            value = DECODER.decode(value)
        except (ValueError, RecursionError):
            value = [value]
    texts = (as_text(text, "references") for text in (value if isinstance(value, list) else [value]))
    return tuple(filter(None, texts))
