"""Task attention as a picture: which tasks lean on which."""

import io
import warnings
from pathlib import Path

import numpy as np

from rejoinder.errors import RejoinderError
from rejoinder.files import check_writable, write_whole
from rejoinder.functions.inventory import UNKNOWN
from rejoinder.functions.tasks import Task
from rejoinder.models.backbone import TASK_SHIFT
from rejoinder.models.model import Model

FORMATS = (".png", ".svg", ".pdf")
_INCHES_A_TASK = 0.3
_LONGEST_NAME = 60


def check_picture_destination(path: Path, force: bool) -> None:
    if path.suffix.lower() not in FORMATS:
        raise RejoinderError(f"{path}: cannot tell the format. The name must end in {', '.join(FORMATS)}.")
    check_writable(path, force)


def task_attention(model: Model) -> tuple[list[str], list[str], np.ndarray]:
    """The names of the rows and columns, and each row's a_k. Taught functions come after the training tasks."""
    import torch

    from rejoinder.models.tasks import attention, embeddings_of

    model = model.in_pytorch()
    codec, tasks = model.codec, model.knowledge.tasks
    if not tasks:
        raise RejoinderError("This model was trained without functions, so it has no tasks to draw.")
    training, columns = (
        embeddings_of(model.backbone, tasks),
        [task.name(codec.post_functions, codec.reply_functions) for task in tasks],
    )
    taught = [
        embeddings_of(model.backbone, [Task(UNKNOWN, codec.reply_functions.number(name))]) + found.changes[TASK_SHIFT]
        for name, found in model.adaptations.items()
    ]
    rows = [*columns, *(f">{name} (taught)" for name in model.adaptations)]
    return rows, columns, attention(torch.cat([training, *taught]), training).cpu().numpy()


def draw_heat_map(model: Model, path: Path) -> None:
    import matplotlib
    from matplotlib.figure import Figure

    rows, columns, weights = task_attention(model)
    figure = Figure(figsize=(2 + _INCHES_A_TASK * len(columns), 1 + _INCHES_A_TASK * len(rows)))
    axes = figure.subplots()
    figure.colorbar(axes.imshow(weights, cmap="Blues", vmin=0), label="attention", shrink=0.8)
    names = [["".join(filter(str.isprintable, name))[:_LONGEST_NAME] for name in side] for side in (rows, columns)]
    axes.set_yticks(range(len(rows)), names[0], parse_math=False)
    axes.set_xticks(range(len(columns)), names[1], parse_math=False, rotation=45, ha="right", rotation_mode="anchor")
    title = "Task attention" if model.structure else "Task attention (not used in training, which was not SML)"
    axes.set(title=title, xlabel="attends to", ylabel="task: post's function>reply's")
    picture, kind = io.BytesIO(), path.suffix.lower()[1:]
    with matplotlib.rc_context({"svg.fonttype": "none"}), warnings.catch_warnings():
        # An SVG keeps its names as text, for the viewer's fonts to show. The other formats have only Matplotlib's.
        warnings.filterwarnings("ignore" if kind == "svg" else "error", "Glyph .* missing")
        try:
            figure.savefig(picture, format=kind, dpi=150, bbox_inches="tight")
        except UserWarning as error:
            raise RejoinderError(f"{path}: the font lacks letters of the functions' names. Ask for an .svg.") from error
    write_whole(path, picture.getvalue())
