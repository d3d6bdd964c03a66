"""Exporting a model."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from rejoinder.api.loading import as_bot
from rejoinder.bot import Bot, PathName
from rejoinder.models.backbone import LSTM
from rejoinder.models.exported.folder import EXPORTED_FOLDER, MERGED_FOLDER, check_onnx
from rejoinder.models.exported.model import check_not_exported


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
    source, folder = as_bot(model, "cpu").model, Path(out)
    check_not_exported(source)
    is_lstm = source.backbone.origin == LSTM
    (EXPORTED_FOLDER if is_lstm else MERGED_FOLDER).check_destination(folder, force)
    if is_lstm:
        check_onnx("onnx", "onnxruntime")

        from rejoinder.models.exported.writing import write_exported

        lacks = write_exported(source, folder, force)
    else:
        from rejoinder.models.pretrained.merging import write_merged

        lacks = write_merged(source, folder, force)
    size = sum(path.stat().st_size for path in folder.iterdir())
    return Export(str(out), "onnx" if is_lstm else "transformers", size, lacks)
