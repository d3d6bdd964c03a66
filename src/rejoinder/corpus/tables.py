"""CSV and TSV: a pair a row."""

import csv
import json
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from rejoinder.corpus.lines import MAX_RECORD, read_lines
from rejoinder.corpus.pairs import Needed, Pair, clean, locate_fields, missing_fields
from rejoinder.errors import RejoinderError

_SEPARATORS = "\t,;|"
_HEAD_LINES = 50  # room for a title and notes above the header
# What no column name holds: the end of a question or exclamation, five words, or a long run of Chinese.
_SENTENCE = re.compile(r"[?!。？！]|(?:\S+ ){4}\S|[\u4e00-\u9fff]{8}")


class _Layout(NamedTuple):
    separator: str
    skipped: int  # lines down to the header
    header: list[str]
    width: int
    places: dict[str, int]


def read_table(path: Path, needed: Needed) -> Iterator[Pair]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_RECORD))
    lines = read_lines(path)
    head = list(islice(lines, _HEAD_LINES))
    if not any(line.strip() for line in head):
        return
    layout = _find_layout(path, head, needed)
    body = chain(head[layout.skipped :], lines)
    rows = _tab_rows(list(body), layout.width) if layout.separator == "\t" else _quoted_rows(body, layout.separator)
    fewest = 1 + max(layout.places.get(side, 0) for side in ("post", "reply") if needed in (side, "both", "either"))
    number = layout.skipped + 1
    try:
        for cells, line_count in rows:
            cells = [clean(cell) for cell in cells]
            if any(cells) and cells not in (layout.header, ["```"]):  # joined files' headers; a pasted table's fence
                if len(cells) < fewest or any(cells[layout.width :]):
                    raise csv.Error(f"{len(cells)} cells where the table has {layout.width} columns")
                fields = {field: cells[place] for field, place in layout.places.items() if place < len(cells)}
                yield Pair.of(fields, _references(fields.pop("references", "")))
            number += line_count
    except csv.Error as error:
        raise RejoinderError(
            f"{path}, line {number}: {error}. Mend or remove the row; a cell that holds "
            f"{layout.separator!r}, a quote or a line break goes in double quotes, with its own quotes doubled."
        ) from error


def _find_layout(path: Path, head: list[str], needed: Needed) -> _Layout:
    """The separator is the one under which a line names the columns."""
    for number, line in enumerate(head, start=1):
        for separator in sorted(_SEPARATORS, key=line.count, reverse=True) if line.strip() else ():
            if separator not in line and (separator != "," or any(other in line for other in _SEPARATORS)):
                continue
            cells = _cells(line, separator)
            try:
                places = locate_fields(cells, needed)
            except RejoinderError as error:
                raise RejoinderError(f"{path}, line {number}: {error}") from error
            if places:
                return _Layout(separator, number, cells, len(cells), places)
    filled = [line for line in head if line.strip()]
    separator = max(_SEPARATORS, key=lambda separator: sum(separator in line for line in filled))
    rows = [_cells(line, separator) for line in filled]
    first = next((cells for cells in rows if sum(map(bool, cells)) > 1), rows[0])
    if len(rows[0]) == 2 and any(map(_SENTENCE.search, rows[0])) and not all(row[0].isdigit() for row in rows[-2:]):
        return _Layout(separator, 0, [], 2, {"post": 0, "reply": 1})  # two columns of talk, and no header
    raise RejoinderError(f"{path}: {missing_fields('columns', first, needed)} Name them so in a header row.")


def _cells(line: str, separator: str) -> list[str]:
    return [clean(cell) for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True))]


def _quoted_rows(lines: Iterable[str], separator: str) -> Iterator[tuple[list[str], int]]:
    """Each row, with the number of lines that it takes."""
    reader, read = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True), 0
    for cells in reader:
        yield cells, reader.line_num - read
        read = reader.line_num


def _tab_rows(lines: list[str], width: int) -> list[tuple[list[str], int]]:
    """Spreadsheets quote cells in TSV; scripts do not, and a quote there is text.

    Quotes count as quoting only when they are well formed and do not swallow lines that are rows by themselves.
    """
    bare = [(line.split("\t"), 1) for line in lines]
    try:
        quoted = list(_quoted_rows(lines, "\t"))
    except csv.Error:
        return bare
    swallows = len(quoted) < len(bare) and all(len(cells) == width for cells, _ in bare if "".join(cells).strip())
    return bare if swallows else quoted


def _references(cell: str) -> list[str]:
    """A JSON list of texts, or one text."""
    try:
        texts = json.loads(cell) if cell.startswith('["') else [cell]
    except ValueError:
        return [cell]
    return [clean(str(text)) for text in texts]
