"""Output files that appear whole or not at all."""

import os
import secrets
from pathlib import Path

from rejoinder.corpus.writers import check_replaceable
from rejoinder.errors import RejoinderError


def check_writable(path: Path, force: bool) -> None:
    """Call it before the work whose result the file will hold."""
    check_replaceable(path, force)
    target = path.resolve()
    if not all(os.access(place, os.W_OK) for place in (target, target.parent) if place.exists()):
        raise RejoinderError(f"{path}: you may not write there. Choose another place.")


def write_whole(path: Path, content: bytes) -> None:
    target = path.resolve()
    staging = target.with_name(f".{target.name}.new-{secrets.token_hex(4)}")
    try:
        with staging.open("xb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        staging.replace(target)
    except OSError as error:
        raise RejoinderError(f"{path} could not be written: {error.strerror}.") from error
    finally:
        staging.unlink(missing_ok=True)
