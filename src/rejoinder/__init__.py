"""Train a small, steerable reply model on your own conversations."""

import importlib
import os
from typing import TYPE_CHECKING, Any

from rejoinder.errors import RejoinderError

if TYPE_CHECKING:
    from rejoinder.api.data import label, prepare
    from rejoinder.api.evaluating import demo, evaluate
    from rejoinder.api.exporting import export
    from rejoinder.api.loading import load
    from rejoinder.api.rating import rate
    from rejoinder.api.reproducing import reproduce
    from rejoinder.api.scoring import score
    from rejoinder.api.serving import serve
    from rejoinder.api.training import adapt, reinforce, train
    from rejoinder.bot import Bot
    from rejoinder.corpus.pairs import Pair
    from rejoinder.decoding.selection import Reply
    from rejoinder.functions.labels import Label

__all__ = [
    "Bot",
    "Label",
    "Pair",
    "RejoinderError",
    "Reply",
    "adapt",
    "demo",
    "evaluate",
    "export",
    "label",
    "load",
    "prepare",
    "rate",
    "reinforce",
    "reproduce",
    "score",
    "serve",
    "train",
]

# By default PyTorch's idle threads spin for milliseconds, and beside a busy process training falls tenfold.
# A few microseconds still bridge most gaps between small operations. OpenMP reads these when PyTorch is imported.
if "OMP_WAIT_POLICY" not in os.environ:
    os.environ["OMP_WAIT_POLICY"] = "PASSIVE"
    os.environ.setdefault("GOMP_SPINCOUNT", "500")
# Official builds of ONNX Runtime report to Microsoft unless this is set before they start.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

_HOMES = {
    "Bot": "bot",
    "Label": "functions.labels",
    "Pair": "corpus.pairs",
    "Reply": "decoding.selection",
    **dict.fromkeys(["label", "prepare"], "api.data"),
    **dict.fromkeys(["adapt", "reinforce", "train"], "api.training"),
    **dict.fromkeys(["demo", "evaluate"], "api.evaluating"),
    "export": "api.exporting",
    "load": "api.loading",
    "rate": "api.rating",
    "reproduce": "api.reproducing",
    "serve": "api.serving",
    "score": "api.scoring",
}


def __getattr__(name: str) -> Any:
    """Import a name on first use, so that `rejoinder --help` loads none of them."""
    if name not in __all__:
        raise AttributeError(f"module 'rejoinder' has no attribute {name!r}")
    return getattr(importlib.import_module(f"rejoinder.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
