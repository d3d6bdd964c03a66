"""A report's tables and samples as Markdown."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence

from rejoinder.evaluation.report.document import Cell, HeatMap, Sample, Section, Table

_MARKUP = re.compile(r"[\\`*_\[\]<>|&~$@]|:(?=//)|(?<=www)\.")  # the last three could make a link


def as_markdown(title: str, facts: Mapping[str, str], sections: Iterable[Section]) -> str:
    parts = [f"# {title}", "\n".join(f"- **{name}:** {_text(value)}" for name, value in facts.items())]
    for section in sections:
        if blocks := list(_blocks(section)):
            parts += [f"## {section.title}", _text(section.note), *blocks]
    return "\n\n".join(parts) + "\n"


def _blocks(section: Section) -> Iterator[str]:
    """Charts and rankings are left to the web page."""
    for block in section.blocks:
        if isinstance(block, Table):
            yield _table([_text(cell.text) for cell in block.head], [list(map(_cell, row)) for row in block.rows])
        elif isinstance(block, Sample):
            yield _table(["Post", _text(block.post)], [list(map(_text, reply)) for reply in block.replies])
        elif isinstance(block, HeatMap):
            numbered = enumerate(zip(block.names, block.shares, strict=True), start=1)
            rows = [[f"{n} {_text(name)}", *(f"{100 * share:.0f}" for share in row)] for n, (name, row) in numbered]
            yield _table([_text(block.title), *map(str, range(1, len(rows[0])))], rows)


def _table(head: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in (head, ["---"] * len(head), *rows))


def _cell(cell: Cell) -> str:
    return _text(cell.text + "*" * cell.starred + (cell.detail and f" ({cell.detail})"))


def _text(text: str) -> str:
    return _MARKUP.sub(lambda found: "\\" + found[0], " ".join(text.split()))
