"""Output folders that appear whole or not at all, and never at the cost of somebody's files."""

import json
import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rejoinder.errors import RejoinderError

_DESKTOP_LITTER = {".DS_Store", "Thumbs.db", "desktop.ini"}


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
        except (OSError, ValueError):
            return None
        return manifest if isinstance(manifest, dict) and manifest.get("format") == f"rejoinder {self.name}" else None

    def open(self, folder: Path) -> dict[str, Any]:
        """The manifest of a folder that this release can read."""
        manifest = self._read_manifest(folder)
        if manifest is None:
            cause = f"it has no readable {self.manifest}" if folder.is_dir() else "there is no such folder"
            raise RejoinderError(f"{folder} is not a rejoinder {self.name}: {cause}. Name a folder that --out wrote.")
        if manifest.get("version") not in range(1, self.version + 1):
            raise RejoinderError(
                f"{folder} has format version {manifest.get('version')}, and this release reads up to "
                f"{self.version}. "
                "Upgrade rejoinder."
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
        if not target.is_dir():
            raise RejoinderError(f"{folder} is a file, and a {self.name} is a folder. Choose another --out.")
        if target == Path.cwd() or os.path.ismount(target):
            raise RejoinderError(f"{folder} is in use and cannot be replaced. Give --out a new folder inside it.")
        present = {entry.name for entry in target.iterdir()} - _DESKTOP_LITTER
        foreign = present - {self.manifest, *self.files} if self._read_manifest(target) else present
        if foreign:
            raise RejoinderError(
                f"{folder} holds {min(foreign)}, which is no part of a {self.name} that rejoinder wrote. "
                "Such a folder is never replaced: choose another --out."
            )
        if present and not force:
            raise RejoinderError(
                f"{folder} already holds a {self.name}. Replace it with --force, or choose another --out."
            )

    @contextmanager
    def write(self, folder: Path, manifest: dict[str, Any], force: bool) -> Iterator[Path]:
        """Yield an empty folder to fill. It takes the place of `folder` when the block ends well."""
        self.check_destination(folder, force)
        target = folder.resolve()
        staging, retired = (
            target.with_name(f".{target.name}.{role}-{secrets.token_hex(4)}") for role in ("new", "old")
        )
        try:
            staging.mkdir(parents=True)
            yield staging
            stamped = {"format": f"rejoinder {self.name}", "version": self.version, **manifest}
            (staging / self.manifest).write_text(json.dumps(stamped, ensure_ascii=False, indent=2) + "\n", "utf-8")
            for path in staging.iterdir():
                with path.open("ab") as file:
                    os.fsync(file.fileno())
            if target.exists():
                target.rename(retired)
            staging.rename(target)
        except OSError as error:
            raise RejoinderError(f"{folder} could not be written: {error.strerror}.") from error
        finally:
            if retired.exists() and not target.exists():
                retired.rename(target)
            shutil.rmtree(staging, ignore_errors=True)
            shutil.rmtree(retired, ignore_errors=True)


CORPUS_FOLDER = FolderKind("corpus", "corpus.json", ("train.jsonl", "valid.jsonl", "test.jsonl"), version=1)
MODEL_FOLDER = FolderKind(
    "model", "model.json", ("weights.safetensors", "tokenizer.json", "log.jsonl", "README.md"), version=3
)
