"""Opening a model."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from rejoinder.bot import Bot, PathName
from rejoinder.storage import MODEL_FOLDER

if TYPE_CHECKING:
    pass


def load(folder: PathName, *, device: str = "auto") -> Bot:
    """Open a model folder, wherever it was trained."""
    MODEL_FOLDER.open(Path(folder))

    from rejoinder.models.folder import load_model

    return Bot(load_model(Path(folder), device), str(folder))


def as_bot(model: Bot | PathName, device: str) -> Bot:
    return model if isinstance(model, Bot) else load(model, device=device)
