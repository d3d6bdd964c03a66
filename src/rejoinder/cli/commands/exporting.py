"""`export`."""

from pathlib import Path
from typing import Annotated

from typer import Option

import rejoinder
from rejoinder.cli import output
from rejoinder.cli.options import AsJson, Force, Model


def export(
    model: Model,
    out: Annotated[Path, Option(metavar="FOLDER", help="The folder to write.")],
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Export a model, as ONNX or for transformers.

    An LSTM becomes ONNX, which replies and serves without PyTorch. A pretrained model is merged with its base.
    """
    output.show_export(rejoinder.export(model, out=out, force=force), as_json)
