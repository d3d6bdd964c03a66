"""Output folders that appear whole or not at all, have one writer, and never cost anybody their files."""

import hashlib
import json
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rejoinder.errors import RejoinderError
from rejoinder.files import check_version, flush_to_disk

_DESKTOP_LITTER = {".DS_Store", "Thumbs.db", "desktop.ini"}
_EDITABLE = (".md", ".txt", ".jsonl")  # these get no checksum


@dataclass(frozen=True)
class FolderKind:
    """A kind of folder that rejoinder writes. Its manifest marks it as rejoinder's own."""

    name: str
    manifest: str
    files: tuple[str, ...]
    version: int

    def _read_manifest(self, folder: Path) -> dict[str, Any] | None:
        try:
            manifest = json.loads((folder / self.manifest).read_bytes())
        except (OSError, ValueError, RecursionError):
            return None
        return manifest if isinstance(manifest, dict) and manifest.get("format") == f"rejoinder {self.name}" else None

    def open(self, folder: Path) -> dict[str, Any]:
        """The manifest of a folder that this release can read, and whose files are as they were written."""
        manifest = self._read_manifest(folder)
        if manifest is None:
            if unfinished_folder(folder).is_dir():
                raise RejoinderError(
                    f"{folder} is not finished. Wait for its run or, if that was stopped, give its command again."
                )
            no_folder = "it is a file" if folder.is_file() else "there is no such folder"
            cause = f"it has no readable {self.manifest}" if folder.is_dir() else no_folder
            raise RejoinderError(f"{folder} is not a rejoinder {self.name}: {cause}. Name a folder that --out wrote.")
        check_version(folder, manifest.get("version"), self.version)
        checksums = manifest["checksums"] if isinstance(manifest.get("checksums"), dict) else {}
        for name in self.files:
            if name in checksums and (not (folder / name).is_file() or _checksum(folder / name) != checksums[name]):
                raise RejoinderError(
                    f"{folder} is a damaged {self.name}: {name} is not as it was written. "
                    "Restore it from a copy, or make it again."
                )
        return manifest

    def check_destination(self, folder: Path, force: bool) -> None:
        """Refuse a place that `write` could not use. Call it before the work that fills the folder."""
        target = folder.resolve()
        ancestor = next(parent for parent in [*target.parents, target] if parent.exists())
        if not ancestor.is_dir() or not os.access(ancestor, os.W_OK):
            raise RejoinderError(f"{folder}: {ancestor} is not a folder that you can write to. Choose another --out.")
        if not target.exists():
            return
        one = f"{'an' if self.name[0] in 'aeiou' else 'a'} {self.name}"
        if not target.is_dir():
            raise RejoinderError(f"{folder} is a file, and {one} is a folder. Choose another --out.")
        if target == Path.cwd() or os.path.ismount(target):
            raise RejoinderError(f"{folder} is in use and cannot be replaced. Give --out a new folder inside it.")
        present = {entry.name for entry in target.iterdir()} - _DESKTOP_LITTER
        foreign = present - {self.manifest, *self.files} if self._read_manifest(target) else present
        if foreign:
            raise RejoinderError(
                f"{folder} holds {min(foreign)}, which is no part of {one} that rejoinder wrote. "
                "Such a folder is never replaced: choose another --out."
            )
        if present and not force:
            raise RejoinderError(f"{folder} already holds {one}. Replace it with --force, or choose another --out.")

    @contextmanager
    def claim(self, folder: Path, force: bool) -> Iterator[None]:
        """Be the folder's only writer. The system frees the lock when a process dies, and a thread may claim again."""
        from filelock import FileLock, Timeout

        self.check_destination(folder, force)
        lock = FileLock(_beside(folder, "lock"), timeout=0, is_singleton=True)
        try:
            lock.acquire()
        except Timeout as error:
            raise RejoinderError(f"Another run is writing {folder}. Wait for it, or choose another --out.") from error
        except OSError as error:
            raise RejoinderError(f"{folder} could not be written: {error.strerror}.") from error
        try:
            _tidy(folder)
            self.check_destination(folder, force)
            yield
        finally:
            if lock.lock_counter == 1:
                with suppress(OSError):  # Windows keeps a file that is open
                    Path(lock.lock_file).unlink()
            lock.release()

    @contextmanager
    def write(self, folder: Path, manifest: dict[str, Any], force: bool) -> Iterator[Path]:
        """Yield an empty folder to fill. It takes the place of `folder` when the block ends well."""
        with self.claim(folder, force):
            target, staging = folder.resolve(), _beside(folder, "new")
            try:
                staging.mkdir()
                yield staging
                self._seal(staging, manifest)
                self.check_destination(folder, force)  # a file may have been put there meanwhile
                if target.exists():
                    target.rename(_beside(folder, "old"))
                staging.rename(target)
            except OSError as error:
                raise RejoinderError(f"{folder} could not be written: {error.strerror}.") from error
            finally:
                _tidy(folder)

    def _seal(self, staging: Path, manifest: dict[str, Any]) -> None:
        checksums = {path.name: _checksum(path) for path in sorted(staging.iterdir()) if path.suffix not in _EDITABLE}
        stamped = {"format": f"rejoinder {self.name}", "version": self.version, **manifest, "checksums": checksums}
        (staging / self.manifest).write_text(json.dumps(stamped, ensure_ascii=False, indent=2) + "\n", "utf-8")
        for path in staging.iterdir():
            flush_to_disk(path)


def unfinished_folder(folder: Path) -> Path:
    """Where a run that will write `folder` keeps its checkpoints."""
    target = folder.resolve()
    return target.parent / f"{target.name}.unfinished"


def _beside(folder: Path, role: str) -> Path:
    target = folder.resolve()
    return target.parent / f".{target.name}.rejoinder-{role}"


def _tidy(folder: Path) -> None:
    """After a write, even one that was killed. The old folder comes back if the new one never took its place."""
    staging, retired = _beside(folder, "new"), _beside(folder, "old")
    if staging.exists() and retired.exists() and not folder.exists():
        retired.rename(folder.resolve())
    shutil.rmtree(staging, ignore_errors=True)
    shutil.rmtree(retired, ignore_errors=True)


def _checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


CORPUS_FOLDER = FolderKind("corpus", "corpus.json", ("train.jsonl", "valid.jsonl", "test.jsonl"), version=1)
MODEL_FOLDER = FolderKind(
    "model", "model.json", ("weights.safetensors", "tokenizer.json", "log.jsonl", "README.md"), version=4
)
