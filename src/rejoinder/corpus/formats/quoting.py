"""Lines to rows of cells, which may be quoted."""

import csv
import re
from collections.abc import Iterator
from itertools import islice

from rejoinder.corpus.lines import byte_size, read_lines, read_passages, split_lines
from rejoinder.corpus.sources import MAX_RECORD, Source

_OPENING_QUOTE = re.compile(r'(?:^|\t) *"', re.M)


class Rows:
    def __init__(self, source: Source, separator: str, skipped: int, quoted: bool) -> None:
        self.source, self.separator, self.skipped = source, separator, skipped
        csv.field_size_limit(max(csv.field_size_limit(), 2 * MAX_RECORD))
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


def quotes_are_quoting(source: Source, skipped: int, width: int | None) -> bool:
    """Spreadsheets quote cells in TSV; scripts do not, and a quote there is text.

    Quotes count as quoting only when they are well formed and do not swallow lines that are rows by themselves,
    as any line is where the rows have no one `width`.
    """
    if not any('"' in passage and _OPENING_QUOTE.search(passage) for passage in read_passages(source)):
        return False
    rows, count = Rows(source, "\t", skipped, quoted=True), 0
    try:
        for _ in rows.reader:
            rows.read, count = rows.reader.line_num, count + 1
    except csv.Error:
        return False
    if count == rows.read or width is None:
        return count == rows.read
    lines = islice(read_lines(source), skipped, None)
    return not all(line.count("\t") == width - 1 for line in lines if line.strip())
