"""Excel and OpenDocument workbooks: every sheet that holds such a table."""

import re
import zipfile
from collections.abc import Callable, Iterator
from datetime import datetime
from functools import cache, partial
from itertools import chain, islice
from typing import IO, Any

from rejoinder.corpus.folders import SPLIT_OF_NAME
from rejoinder.corpus.formats.job import Items, Job
from rejoinder.corpus.formats.rows import (
    HEAD_ROWS,
    Layout,
    bare_layout,
    is_data,
    named_layout,
    no_header,
    read_table,
    title_rows,
)
from rejoinder.corpus.sources import BLOCK, MAX_RECORD, Unrecognised, too_long
from rejoinder.errors import RejoinderError

_MOST_CELLS = 50_000_000
_FILLED_CELL = re.compile(rb'<c r="([A-Z]{1,3})(\d{1,7})"[^>/]{0,100}>')


def read_excel(job: Job) -> Items:
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum

    refusals, name = [], job.source.name
    with job.source.seekable() as stream:
        _check_size(stream, name)
        try:
            with CalamineWorkbook.from_filelike(stream) as book:
                titles = [sheet.name for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
                splits = [SPLIT_OF_NAME.get(title.strip().lower()) for title in titles]
                divided = job.split is None and "train" in splits and len(set(splits) - {None}) > 1
                opened = partial(book.get_sheet_by_name, load_merged_cells=False)
                is_alone = cache(lambda: len(titles) == 1 or sum(opened(title).height > 0 for title in titles) == 1)
                for title, split in zip(titles, splits, strict=True):
                    job.split = split if divided else job.split
                    sheet = opened(title)
                    try:
                        yield from _read_sheet(job, sheet, is_alone)
                    except Unrecognised as error:
                        refusals.append((sheet.height, error))
                        job.pass_over(f"sheet not read: {title}")
        except CalamineError as error:
            raise RejoinderError(f"{name} cannot be read as a workbook: {error}. Save it again as .xlsx.") from error
    if refusals and not job.pairs:
        raise max(refusals, key=lambda refusal: refusal[0])[1]  # the longest sheet is likeliest to be the table


def _read_sheet(job: Job, sheet: Any, is_alone: Callable[[], bool]) -> Items:
    if not sheet.height:
        return iter(())
    where = f'{job.source.name}, sheet "{sheet.name}"'
    filled = (cells for row in sheet.iter_rows(preserve_errors=True) if any(cells := [_shown(value) for value in row]))
    head = list(islice(filled, HEAD_ROWS))
    for number, cells in enumerate(head):
        if layout := named_layout(job, cells, where, is_first=number == 0):
            return read_table(job, layout, _data(chain(head[number + 1 :], filled), layout))
    if not head:
        return iter(())
    if not is_alone():  # without a header, one filled sheet among several could as well be notes
        raise no_header(job, head, where)
    titles = title_rows(job, head)
    return read_table(job, bare_layout(job, head, titles, where), chain(head[titles:], filled))


def _data(rows: Iterator[list[str]], layout: Layout) -> Iterator[list[str]]:
    return (cells for cells in rows if is_data(cells, layout))


def _shown(value: Any) -> str:
    """As a cell with no number format of its own shows it."""
    if isinstance(value, str):
        return value.strip()
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float):
        return f"{value:.15g}"
    if isinstance(value, datetime):
        return value.isoformat(" ", "seconds")
    return str(getattr(value, "value", value))  # an error such as #N/A has its text there


def _check_size(stream: IO[bytes], name: str) -> None:
    """The library holds a whole sheet, with every empty cell up to the furthest filled one."""
    if zipfile.is_zipfile(stream):
        with zipfile.ZipFile(stream) as archive:
            for part in archive.namelist():
                if part.endswith(".xml"):
                    with archive.open(part) as content:
                        _check_part(content, name)
    stream.seek(0)


def _check_part(content: IO[bytes], name: str) -> None:
    unbroken, width, height = 0, 0, 0
    while block := content.read(BLOCK):
        unbroken = 0 if b"<" in block else unbroken + len(block)
        if unbroken > MAX_RECORD:
            raise too_long(name)
        if cells := _FILLED_CELL.findall(block):
            height = max(height, int(cells[-1][1]))
            for letters in {letters for letters, _ in cells}:
                width = max(width, sum((code - 64) * 26**power for power, code in enumerate(reversed(letters))))
        if width * height > _MOST_CELLS:
            raise RejoinderError(
                f"{name}: a sheet spans {height:,} rows of {width:,} columns, too many cells to hold. "
                "Delete the stray cells outside its table, or save it as CSV."
            )
