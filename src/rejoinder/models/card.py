"""The README of a model folder."""

import re
from collections.abc import Mapping

from rejoinder.models.model import Model

_INTRODUCTION = '# Reply model\n\nTrained with rejoinder. Ask it for a reply with `rejoinder reply FOLDER "a post"`.\n'


def model_card(model: Model, introduction: str = _INTRODUCTION) -> str:
    sections = [
        introduction + "It can repeat what it was trained on, so share it only with people who may read that.\n",
        _table("Training", "Figure", "Value", _spaced(model.summary)),
        _table("Reply functions", "Function", "Training pairs", model.codec.reply_functions.counts),
        *(
            _table(f"Taught: {_as_text(name)}", "Figure", "Value", _spaced(adaptation.report))
            for name, adaptation in model.adaptations.items()
        ),
        _table("Post functions", "Function", "Training pairs", model.codec.post_functions.counts),
    ]
    return "\n".join(filter(None, sections))


def _spaced(facts: Mapping[str, float | str]) -> dict[str, float | str]:
    return {name.replace("_", " "): value for name, value in facts.items()}


def _table(title: str, left: str, right: str, rows: Mapping[str, float | str]) -> str:
    shown = {name: value if isinstance(value, str) else f"{round(value, 2):,}" for name, value in rows.items()}
    lines = [f"| {_as_text(name)} | {value} |\n" for name, value in shown.items()]
    return f"## {title}\n\n| {left} | {right} |\n|---|--:|\n" + "".join(lines) if lines else ""


def _as_text(name: str) -> str:
    """Function names are users' text, and must not become Markdown or HTML."""
    return re.sub(r"[^\w .-]|_", lambda found: f"&#{ord(found[0])};", name)
