"""What a run has done so far, kept beside its destination until the model is there."""

import json
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

from rejoinder.errors import RejoinderError
from rejoinder.files import staged
from rejoinder.progress import Reporter
from rejoinder.training.ranks import ALONE, Ranks
from rejoinder.training.trees import load_tree, save_tree

Value = TypeVar("Value")

PROGRESS = "progress"  # the entry that says how far training has come

LONGEST_GAP = 30.0  # seconds between checkpoints
SHORTEST_GAP = 2.0
_GAP_SHARE = 0.1  # of the time so far
_GAP_OVER_COST = 50
_IDENTITY, _SUFFIX = "run.json", ".checkpoint"
_FORMAT = {"format": "rejoinder run"}


class Journal:
    """Entries by name, each replaced whole. Only the leader has a folder, and without one nothing is kept."""

    def __init__(self, folder: Path | None = None, ranks: Ranks = ALONE) -> None:
        self.folder, self.ranks = folder, ranks
        self._opened = time.monotonic()
        self._next = self._opened + SHORTEST_GAP

    def open(self, identity: Mapping[str, Any], force: bool, reporter: Reporter) -> None:
        """Go on with the entries of the same run. Those of another are given up only by `force`."""
        if self.folder is None:
            return
        wanted, found = json.loads(json.dumps(_FORMAT | dict(identity))), self._identity(self.folder)
        if found != wanted and self.has_progress:
            changes = ", ".join(_differences(found or {}, wanted))
            if not force:
                raise RejoinderError(
                    f"{self.folder} holds an interrupted run that differs from this one in: {changes}. "
                    "Give its own command to go on with it, or add --force to start again."
                )
            reporter.note(f"Starting again, since the interrupted run differs in: {changes}.")
        self._remove(".*")  # half written
        if found != wanted:
            self.discard()
            self._write(self.folder / _IDENTITY, lambda path: path.write_text(json.dumps(wanted, indent=2), "utf-8"))

    @property
    def has_progress(self) -> bool:
        return self.folder is not None and self._path(PROGRESS).exists()

    def recall(self, name: str) -> Any:
        """None for an entry that was never kept."""
        found = None
        if self.folder and self._path(name).exists():
            try:
                found = load_tree(self._path(name))
            except ValueError as error:
                raise RejoinderError(
                    f"{self._path(name)} is damaged ({error}). Delete {self.folder} to start again."
                ) from error
        return self.ranks.agreed(found)

    def keep(self, name: str, tree: Any) -> None:
        started = time.monotonic()
        if self.folder:
            self._write(self._path(name), lambda path: save_tree(tree, path))
        if name == PROGRESS:
            now = time.monotonic()
            gap = max(SHORTEST_GAP, _GAP_SHARE * (now - self._opened), _GAP_OVER_COST * (now - started))
            self._next = now + min(gap, LONGEST_GAP)

    def once(self, name: str, compute: Callable[[], Value]) -> Value:
        """The entry, which the leader computes if it is not there yet."""
        if (found := self.recall(name)) is not None:
            return found
        if self.ranks.leads:
            self.keep(name, found := compute())
        return self.ranks.agreed(found)

    def is_due(self) -> bool:
        """Whether it is time for a checkpoint, by the leader's clock. Ranks must agree on the answer."""
        return self.folder is not None and time.monotonic() >= self._next

    def discard(self) -> None:
        """Progress goes first and the identity last, so that being killed meanwhile leaves nothing misleading."""
        if self.folder and self.folder.is_dir():
            self._remove(PROGRESS + _SUFFIX, f"*{_SUFFIX}", ".*", _IDENTITY)
            with suppress(OSError):
                self.folder.rmdir()

    def _remove(self, *patterns: str) -> None:
        for pattern in patterns:
            for path in self.folder.glob(pattern) if self.folder else ():
                path.unlink()

    def _path(self, name: str) -> Path:
        assert self.folder
        return self.folder / f"{name}{_SUFFIX}"

    def _write(self, path: Path, write: Callable[[Path], object]) -> None:
        try:
            with staged(path) as staging:
                path.parent.mkdir(mode=0o700, exist_ok=True)  # it holds the corpus's tokens
                write(staging)
        except RejoinderError as error:
            raise RejoinderError(f"{error} Mend that, and give the same command again to go on.") from error

    @staticmethod
    def _identity(folder: Path) -> dict[str, Any] | None:
        with suppress(OSError, ValueError):
            found = json.loads((folder / _IDENTITY).read_bytes())
            if isinstance(found, dict) and _FORMAT.items() <= found.items():
                return found
        if folder.exists() and not (
            folder.is_dir() and all(path.name.startswith(f".{_IDENTITY}") for path in folder.iterdir())
        ):
            raise RejoinderError(
                f"{folder} is needed for checkpoints, and rejoinder did not write it or cannot read its {_IDENTITY}. "
                "Move it away, or choose another --out."
            )
        return None


def _differences(old: Mapping[str, Any], new: Mapping[str, Any], prefix: str = "") -> list[str]:
    names = []
    for key in {**old, **new}:
        if isinstance(old.get(key), dict) and isinstance(new.get(key), dict):
            names += _differences(old[key], new[key], f"{key}.")
        elif old.get(key) != new.get(key):
            names.append(prefix + key)
    return names
