"""Progress, on standard error."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TypeVar

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

_SECONDS_BETWEEN_LINES = 15

Item = TypeVar("Item")


class Reporter:
    def __init__(self, quiet: bool = False) -> None:
        self.console = Console(stderr=True, quiet=quiet, markup=False, highlight=False, emoji=False, soft_wrap=True)

    def note(self, text: str) -> None:
        self.console.print(text)

    def in_parts(self, items: Sequence[Item], size: int, title: str) -> Iterator[Sequence[Item]]:
        """With a line now and then, if the work on them is slow."""
        last_line = time.monotonic()
        for start in range(0, len(items), size):
            if time.monotonic() - last_line > _SECONDS_BETWEEN_LINES:
                self.note(f"{title}: {start:,} of {len(items):,}")
                last_line = time.monotonic()
            yield items[start : start + size]

    @contextmanager
    def bar(self, title: str) -> Iterator["Bar"]:
        columns = (
            TextColumn(title),
            BarColumn(20),
            TaskProgressColumn(),
            TimeElapsedColumn(),
            TextColumn("{task.description}"),
        )
        drawn = self.console.is_terminal or self.console.is_jupyter
        with Progress(
            *columns, console=self.console, refresh_per_second=2, disable=not drawn, redirect_stdout=False
        ) as display:
            yield Bar(title, display)


class Bar:
    """A bar on a terminal, and a line now and then in a log file."""

    def __init__(self, title: str, display: Progress) -> None:
        self.title, self.display = title, display
        self.task = display.add_task("", total=1.0)
        self.last_line = time.monotonic()

    def update(self, done: float, status: str) -> None:
        self.display.update(self.task, completed=min(done, 1.0), description=status)
        if self.display.disable and (done >= 1 or time.monotonic() - self.last_line > _SECONDS_BETWEEN_LINES):
            self.display.console.print(f"{self.title} {min(done, 1.0):.0%}: {status}")
            self.last_line = time.monotonic()
