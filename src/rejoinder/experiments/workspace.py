"""An experiment's folder. Whatever is finished stays there, so that an interrupted experiment goes on."""

import json
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

from rejoinder.api.loading import load
from rejoinder.bot import Bot
from rejoinder.errors import RejoinderError
from rejoinder.files import write_whole
from rejoinder.progress import Reporter
from rejoinder.storage import FolderKind

Value = TypeVar("Value")

OUTPUTS = ("results.json", "results.md", "report.html")
EXPERIMENT_FOLDER = FolderKind("experiment", "experiment.json", ("models", "work", *OUTPUTS), version=1)


class Workspace:
    def __init__(self, folder: Path, device: str, reporter: Reporter) -> None:
        self.folder, self.device, self.reporter = folder, device, reporter
        self._work = folder / "work"
        self._work.mkdir(exist_ok=True)

    def model(self, name: str, make: Callable[[Path], object]) -> Bot:
        """`make` saves it to the path that it gets."""
        path = self.folder / "models" / name
        if not path.exists():
            self._timed(f"model {name}", lambda: make(path))
        return Bot(load(path, device=self.device).model, name)

    def once(self, name: str, compute: Callable[[], Value]) -> Value:
        """Plain values, as JSON gives them back."""
        path = self._work / f"{name}.json"
        if not path.exists():
            write_whole(path, json.dumps(self._timed(name, compute)).encode())
        return json.loads(path.read_bytes())

    def publish(self, name: str, write: Callable[[Path], object]) -> None:
        """By way of the work folder, so that being killed leaves no stray file beside the results."""
        write(self._work / name)
        (self._work / name).replace(self.folder / name)

    @property
    def minutes(self) -> float:
        """Spent on what is finished, over all runs."""
        return sum(self._seconds().values()) / 60

    def _timed(self, name: str, compute: Callable[[], Value]) -> Value:
        self.reporter.note(f"[{self.minutes:.0f} min] {name}")
        started, value = time.monotonic(), compute()
        seconds = self._seconds() | {name: time.monotonic() - started}
        write_whole(self._work / "seconds.json", json.dumps(seconds).encode())
        return value

    def _seconds(self) -> dict[str, float]:
        path = self._work / "seconds.json"
        return json.loads(path.read_bytes()) if path.exists() else {}


@contextmanager
def workspace(
    folder: Path, identity: Mapping[str, Any], force: bool, device: str, reporter: Reporter
) -> Iterator[Workspace]:
    """The same experiment goes on, and another is replaced only with `force`."""
    wanted = json.loads(json.dumps(identity))
    with EXPERIMENT_FOLDER.claim(folder, force=True):
        begun = (folder / EXPERIMENT_FOLDER.manifest).exists()
        found = EXPERIMENT_FOLDER.open(folder).get("identity", {}) if begun else {}
        if changes := [name for name in wanted if found.get(name) != wanted[name]]:
            if begun and not force:
                raise RejoinderError(
                    f"{folder} holds an experiment that differs from this one in: {', '.join(changes)}. "
                    "Choose another --out, or replace it with --force."
                )
            with EXPERIMENT_FOLDER.write(folder, {"identity": wanted}, force=True):
                pass
        yield Workspace(folder, device, reporter)
