"""A run from claiming its destination to leaving the model there."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from rejoinder.errors import Diverged
from rejoinder.files import PathName
from rejoinder.models.model import Model
from rejoinder.progress import Reporter
from rejoinder.release import VERSION
from rejoinder.storage import MODEL_FOLDER, unfinished_folder
from rejoinder.training.ranks import Ranks

if TYPE_CHECKING:
    from rejoinder.training.journal import Journal


class Session(NamedTuple):
    out: Path | None  # None where nothing is saved, as on every rank but the leader
    force: bool
    ranks: Ranks
    reporter: Reporter

    def complete(self, identity: Mapping[str, Any], learn: Callable[[Journal], Model]) -> Model:
        """Go on with the run of this identity, or start it, and save its model."""
        from rejoinder.models.folder import save_model
        from rejoinder.training.journal import Journal

        journal = Journal(self.out and unfinished_folder(self.out), self.ranks)
        journal.open({"release": VERSION, **identity}, self.force, self.reporter)
        try:
            model = learn(journal)
        except BaseException as error:
            if isinstance(error, Diverged) or (isinstance(error, Exception) and not journal.has_progress):
                journal.discard()
            elif isinstance(error, KeyboardInterrupt) and self.out:
                self.reporter.note("Stopped. Give the same command again to go on.")
            raise
        if self.out:
            save_model(model, self.out, self.force)
        journal.discard()
        return model


@contextmanager
def session(out: PathName | None, force: bool, quiet: bool) -> Iterator[Session]:
    ranks = Ranks.launched()
    folder = Path(out) if out is not None and ranks.leads else None
    with MODEL_FOLDER.claim(folder, force) if folder else nullcontext():
        ranks.join()
        yield Session(folder, force, ranks, Reporter(quiet or not ranks.leads))
