"""CSV and TSV."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from rejoinder.corpus.formats.job import Items, Job
from rejoinder.corpus.formats.plain import read_turns
from rejoinder.corpus.formats.rows import HEAD_ROWS, Layout, bare_layout, is_data, is_talk, named_layout, read_table
from rejoinder.corpus.lines import byte_size, read_lines, read_passages, split_lines
from rejoinder.corpus.pairs import clean
from rejoinder.corpus.sources import MAX_RECORD, Source, Unrecognised, too_long
from rejoinder.errors import RejoinderError

_SEPARATORS = "\t,;|"
_LONGEST_HEADER = 2**16
_SPACED_CHINESE = re.compile(r"[\u4e00-\u9fff] [\u4e00-\u9fff] [\u4e00-\u9fff]")
_OPENING_QUOTE = re.compile(r'(?:^|\t) *"', re.M)


def read_delimited(job: Job) -> Items:
    csv.field_size_limit(max(csv.field_size_limit(), 2 * MAX_RECORD))
    head = [line[:_LONGEST_HEADER] for line in islice(read_lines(job.source), 20 * HEAD_ROWS)]
    filled = [line for line in head if line.strip()][:HEAD_ROWS]
    if not filled:
        if any(map(str.strip, read_passages(job.source))):
            raise Unrecognised(f"{job.source.name} starts with {len(head)} empty lines. Remove them.")
        return iter(())
    if found := _find_header(job, head[:HEAD_ROWS]):
        separator, skipped, layout = found
    else:
        separator, skipped = max(_SEPARATORS, key=lambda mark: sum(mark in line for line in filled)), 0
        rows = [_cells(line, separator) for line in filled]
        if separator == "\t" and job.format != "csv" and _are_conversations(rows):
            job.format = "lccc"
            return read_turns(job)
        if job.format == "text" and sum(separator in line for line in filled) < 0.9 * len(filled):
            raise Unrecognised(
                f"{job.source.name}: cannot tell the format. Name it with --format. For a file of posts and "
                "a file of replies, a line each, name both in that order with --format parallel."
            )
        layout = bare_layout(job, rows, job.source.name)
    job.format = "tsv" if separator == "\t" else "csv"
    quoted = separator != "\t" or _quotes_are_quoting(job.source, skipped, layout.width)
    return read_table(job, layout, _checked_rows(_Rows(job.source, separator, skipped, quoted), layout))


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


def _cells(line: str, separator: str) -> list[str]:
    return [clean(cell) for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True))]


def _are_conversations(rows: list[list[str]]) -> bool:
    """LCCC's lines have any number of turns, where a table's all have the same."""
    widths = Counter(map(len, rows))
    ragged = max(widths.values()) <= 0.8 * len(rows) and len(rows) > 2 and min(widths) > 1
    spaced = (
        sum(bool(_SPACED_CHINESE.search(" ".join(row))) for row in rows) > len(rows) / 2 and widths[1] < len(rows) / 2
    )
    return (ragged or spaced) and (is_talk(rows) or (spaced and not any(row[0].isdigit() for row in rows)))


class _Rows:
    def __init__(self, source: Source, separator: str, skipped: int, quoted: bool) -> None:
        self.source, self.separator, self.skipped = source, separator, skipped
        self.read = 0  # lines of the rows that are done with
        self.reader = csv.reader(
            islice(split_lines(self._passages()), skipped, None),
            delimiter=separator,
            skipinitialspace=True,
            strict=True,
            quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE,
        )

    @property
    def where(self) -> str:
        return f"{self.source.name}, line {self.skipped + self.read + 1}"

    def _passages(self) -> Iterator[str]:
        """A quoted row may go on over any number of lines, so their limit does not bound it."""
        unfinished = 0
        for passage in read_passages(self.source):
            before = self.read
            yield passage
            unfinished = unfinished + byte_size(passage) if self.read == before else 0
            if unfinished > MAX_RECORD:
                raise csv.Error("longer than 16 MiB, the limit for one record")


def _checked_rows(rows: _Rows, layout: Layout) -> Iterator[list[str]]:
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


def _quotes_are_quoting(source: Source, skipped: int, width: int) -> bool:
    """Spreadsheets quote cells in TSV; scripts do not, and a quote there is text.

    Quotes count as quoting only when they are well formed and do not swallow lines that are rows by themselves.
    """
    if not any('"' in passage and _OPENING_QUOTE.search(passage) for passage in read_passages(source)):
        return False
    rows, count = _Rows(source, "\t", skipped, quoted=True), 0
    try:
        for _ in rows.reader:
            rows.read, count = rows.reader.line_num, count + 1
    except csv.Error:
        return False
    lines = islice(read_lines(source), skipped, None)
    return count == rows.read or not all(line.count("\t") == width - 1 for line in lines if line.strip())
