"""CSV and TSV."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from rejoinder.corpus.formats.columns import chosen_columns
from rejoinder.corpus.formats.job import Items, Job, of_turns
from rejoinder.corpus.formats.quoting import Rows, quotes_are_quoting
from rejoinder.corpus.formats.rows import (
    HEAD_ROWS,
    Layout,
    bare_layout,
    is_data,
    is_talk,
    named_layout,
    read_table,
    title_rows,
)
from rejoinder.corpus.lines import byte_size, read_lines, read_passages
from rejoinder.corpus.pairs import Pair, clean
from rejoinder.corpus.sources import MAX_RECORD, Unrecognised, too_long
from rejoinder.errors import RejoinderError

_SEPARATORS = "\t,;|"
_LONGEST_HEADER = 2**16
_SPACED_CHINESE = re.compile(r"[\u4e00-\u9fff] [\u4e00-\u9fff]")


def read_delimited(job: Job) -> Items:
    head = [line[:_LONGEST_HEADER] for line in islice(read_lines(job.source), 20 * HEAD_ROWS)]
    filled = [line for line in head if line.strip()][:HEAD_ROWS]
    if not filled:
        if any(map(str.strip, read_passages(job.source))):
            raise Unrecognised(f"{job.source.name} starts with {len(head)} empty lines. Remove them.")
        return iter(())
    if found := _find_header(job, head[:HEAD_ROWS]):
        separator, skipped, layout = found
    else:
        separator = max(_SEPARATORS, key=lambda mark: sum(mark in line for line in filled))
        rows = [_cells(line, separator) for line in filled]
        if separator == "\t" and job.format != "csv" and not chosen_columns(job.reading) and _are_conversations(rows):
            job.format = "lccc"
            return read_turns(job)
        if job.format == "text" and sum(separator in line for line in filled) < 0.9 * len(filled):
            raise Unrecognised(
                f"{job.source.name}: cannot tell the format. Name it with --format. For a file of posts and "
                "a file of replies, a line each, name both in that order with --format parallel."
            )
        titles, layout = _without_header(job, filled, rows)
        skipped = [number for number, line in enumerate(head) if line.strip()][titles]
    job.format = "tsv" if separator == "\t" else "csv"
    quoted = separator != "\t" or quotes_are_quoting(job.source, skipped, layout.width)
    return read_table(job, layout, _checked_rows(Rows(job.source, separator, skipped, quoted), layout))


def read_turns(job: Job) -> Items:
    """LCCC: a conversation a line, with tabs between its turns."""
    rows = Rows(job.source, "\t", 0, quotes_are_quoting(job.source, 0, None))
    for turns in rows.reader:
        rows.read += 1
        while len(turns) > 2 and not turns[-1].strip():
            turns.pop()
        if len(turns) > 2:
            yield of_turns(turns)
        elif any(map(str.strip, turns)):
            yield Pair(clean(turns[0]), clean("".join(turns[1:])))


def _find_header(job: Job, head: list[str]) -> tuple[str, int, Layout] | None:
    """The separator is the one under which a line names the columns."""
    first = next(number for number, line in enumerate([*head, "."], start=1) if line.strip())
    for number, line in enumerate(head, start=1):
        for separator in sorted(_SEPARATORS, key=line.count, reverse=True) if line.strip() else ():
            if separator not in line and (separator != "," or any(other in line for other in _SEPARATORS)):
                continue
            if layout := named_layout(
                job, _cells(line, separator), f"{job.source.name}, line {number}", number == first
            ):
                return separator, number, layout
    return None


def _without_header(job: Job, lines: list[str], rows: list[list[str]]) -> tuple[int, Layout]:
    """Also count the lines above the table."""
    if not any(cell for cells in rows for cell in cells[2:]):  # every line may end in a separator
        rows = [cells[:2] for cells in rows]
    titles = title_rows(job, rows)
    if any(line.count('"') % 2 for line in lines[:titles]):  # it may open a cell of several lines
        titles = 0
    return titles, bare_layout(job, rows, titles, job.source.name)


def _cells(line: str, separator: str) -> list[str]:
    return [clean(cell) for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True))]


def _are_conversations(rows: list[list[str]]) -> bool:
    """LCCC's lines have any number of turns, where a table's all have the same."""
    widths = Counter(map(len, rows))
    if max(widths.values()) <= 0.8 * len(rows) and len(rows) > 2 and min(widths) > 1:
        return is_talk(rows) or all(map(_SPACED_CHINESE.search, rows[0]))
    # Where they are alike, spaced Chinese at both ends shows that no column is a label.
    spaced = [len(row) > 1 and all(map(_SPACED_CHINESE.search, (row[0], row[-1]))) for row in rows]
    return sum(spaced) > len(rows) / 2 and (spaced[0] or is_talk(rows))


def _checked_rows(rows: Rows, layout: Layout) -> Iterator[list[str]]:
    texts = [place for field, place in layout.places.items() if field in ("post", "reply", "text")]
    reader, width, key = rows.reader, layout.width, texts[0]
    doubtful = {"", "```", *(f"{mark}{name}" for name in layout.header[key : key + 1] for mark in ("", "\ufeff"))}
    try:
        for cells in reader:
            if reader.line_num - rows.read > 1 and sum(map(byte_size, cells)) > MAX_RECORD:
                raise too_long(rows.where)
            if len(cells) == width and cells[key].strip() not in doubtful:
                yield cells
            elif is_data(cells, layout):
                if len(cells) <= max(texts) or any(map(str.strip, cells[width:])):
                    raise csv.Error(f"{len(cells)} cells where the table has {width} columns")
                yield cells + [""] * (width - len(cells))
            rows.read = reader.line_num
    except csv.Error as error:
        raise RejoinderError(
            f"{rows.where}: {error}. Mend or remove the row; a cell that holds "
            f"{rows.separator!r}, a quote or a line break goes in double quotes, with its own quotes doubled."
        ) from error
