"""Exporting a model."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from rejoinder.api.loading import as_bot
from rejoinder.bot import Bot
from rejoinder.files import PathName
from rejoinder.models.backbone import LSTM
from rejoinder.models.exported.folder import EXPORTED_FOLDER, MERGED_FOLDER, is_marked
from rejoinder.models.exported.model import check_not_exported, refuse_exported
from rejoinder.storage import MODEL_FOLDER


@dataclass(frozen=True)
class Export:
    folder: str
    format: Literal["onnx", "transformers"]
    bytes: int
    lacks: list[str]  # what the model has and the folder has not


def export(model: Bot | PathName, *, out: PathName, force: bool = False) -> Export:
    """Write an LSTM model as an int8 ONNX folder, which `load` runs without PyTorch.

    A pretrained model becomes a merged folder for `transformers`. An earlier export is replaced only with `force`.
    """
    folder, is_lstm = Path(out), _backbone_of(model) == LSTM.name
    (EXPORTED_FOLDER if is_lstm else MERGED_FOLDER).check_destination(folder, force)
    source = as_bot(model, "cpu").model
    if is_lstm:
        from rejoinder.models.exported.writing import write_exported

        lacks = write_exported(source, folder, force)
    else:
        from rejoinder.models.pretrained.merging import write_merged

        lacks = write_merged(source, folder, force)
    size = sum(path.stat().st_size for path in folder.iterdir())
    return Export(str(out), "onnx" if is_lstm else "transformers", size, lacks)


def _backbone_of(model: Bot | PathName) -> str | None:
    """Its name, without the seconds that opening a folder's model takes."""
    if isinstance(model, Bot):
        check_not_exported(model.model)
        return model.model.backbone.origin.name
    if is_marked(Path(model), EXPORTED_FOLDER):
        refuse_exported()
    return MODEL_FOLDER.open(Path(model)).get("backbone")
