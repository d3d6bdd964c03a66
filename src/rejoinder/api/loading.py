"""Opening a model."""

from pathlib import Path

from rejoinder.bot import Bot
from rejoinder.errors import RejoinderError
from rejoinder.files import PathName
from rejoinder.models.exported.folder import EXPORTED_FOLDER, MERGED_FOLDER, check_full_install, is_marked
from rejoinder.storage import MODEL_FOLDER


def load(folder: PathName, *, device: str = "auto") -> Bot:
    """Open a model folder, wherever it was trained, or an exported one."""
    path = Path(folder)
    if is_marked(path, EXPORTED_FOLDER):
        from rejoinder.models.exported.reading import load_exported

        return Bot(load_exported(path, device), str(folder))
    if is_marked(path, MERGED_FOLDER):
        raise RejoinderError(f"{folder} is a merged model, for transformers. Name the model that it was exported from.")
    manifest = MODEL_FOLDER.open(path)
    check_full_install(path)

    from rejoinder.models.folder import load_model

    return Bot(load_model(path, manifest, device), str(folder))


def as_bot(model: Bot | PathName, device: str) -> Bot:
    return model if isinstance(model, Bot) else load(model, device=device)
