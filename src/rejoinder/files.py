"""Files: whether they can be written or read, what to call them, and writing them whole or not at all."""

import os
import secrets
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path, PurePath

from rejoinder.errors import RejoinderError

PathName = str | os.PathLike[str]


def check_writable(path: Path, force: bool) -> None:
    """Call it before the work whose result the file will hold."""
    if path.is_dir() or not path.parent.is_dir():
        raise RejoinderError(f"{path} cannot be a file. Name one in a folder that exists.")
    if path.exists() and not force:
        raise RejoinderError(f"{path} already exists. Replace it with --force, or choose another name.")
    target = path.resolve()
    if not all(os.access(place, os.W_OK) for place in (target, target.parent) if place.exists()):
        raise RejoinderError(f"{path}: you may not write there. Choose another place.")


def check_version(path: Path, version: object, newest: int) -> None:
    if version not in range(1, newest + 1):
        raise RejoinderError(
            f"{path} has format version {version}, and this release reads up to {newest}. Upgrade rejoinder."
        )


@contextmanager
def staged(path: Path) -> Iterator[Path]:
    """Yield a name to write to. That file takes the place of `path` when the block ends well."""
    target = path.resolve()
    staging = target.with_name(f".{target.name}.new-{secrets.token_hex(4)}")
    try:
        yield staging
        flush_to_disk(staging)
        staging.replace(target)
    except OSError as error:
        raise RejoinderError(f"{path} could not be written: {error.strerror}.") from error
    finally:
        staging.unlink(missing_ok=True)


def write_whole(path: Path, content: bytes) -> None:
    with staged(path) as staging:
        staging.write_bytes(content)


def flush_to_disk(path: Path) -> None:
    with path.open("ab") as file:
        os.fsync(file.fileno())


def short_names(paths: Sequence[str]) -> list[str]:
    """Each path's last part, with as many of its parents as tell it from the others."""
    everyone = [path.relative_to(path.anchor).parts for path in map(PurePath, paths)]
    names = []
    for parts in everyone:
        depth = 1
        while any(other != parts and other[-depth:] == parts[-depth:] for other in everyone):
            depth += 1
        names.append("/".join(parts[-depth:]) or "model")
    return names
