"""`export`."""

import shlex
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import rejoinder
from rejoinder.cli.options import AsJson, Force


def export(
    model: Annotated[Path, Argument(metavar="MODEL", help="A folder that train, reinforce or adapt wrote.")],
    out: Annotated[Path, Option(metavar="FOLDER", help="The folder to write.")],
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Export a model: an LSTM as ONNX, to run without PyTorch, and a pretrained one for transformers."""
    from rejoinder.cli.output import print_json, printable

    result = rejoinder.export(model, out=out, force=force)
    if as_json:
        print_json(asdict(result))
        return
    trying = f'Try: rejoinder reply {shlex.quote(result.folder)} "How are you?" -n 3'
    advice = trying if result.format == "onnx" else "Load it with AutoModelForCausalLM, and use its chat template."
    print(printable(f"Exported {result.bytes / 1e6:,.1f} MB to {result.folder}. {advice}"))
    if result.lacks:
        print(f"It lacks {', '.join(result.lacks)}.")
