"""Bringing what a folder of an earlier format holds up to the present one, in memory."""

from typing import Any

import numpy as np

from rejoinder.functions.classifier import NEVER
from rejoinder.functions.inventory import UNKNOWN
from rejoinder.functions.tasks import USUAL_TASKS


def upgrade(manifest: dict[str, Any], weights: dict[str, np.ndarray], log: list[dict[str, Any]]) -> None:
    if manifest["version"] < 2:
        _from_format_1(manifest["summary"], log)
    if manifest["version"] < 3:
        _from_format_2(manifest, weights)
    if manifest["version"] < 4:
        manifest["settings"]["text"]["mask"] = False  # it learned its pairs as they were


def _from_format_1(summary: dict[str, Any], log: list[dict[str, Any]]) -> None:
    """It had one stage of training, and left the mean length of a reply implicit in its log."""
    summary["reply_tokens"] = log[-1]["tokens"] / (log[-1]["epochs"] * summary["train_pairs"])
    summary["reward"] = "none"
    for entry in log:
        entry["stage"] = "likelihood"


def _from_format_2(manifest: dict[str, Any], weights: dict[str, np.ndarray]) -> None:
    """It labelled no posts. Its classifier had the first view alone, and no column for a reply without a function."""
    classifier, counts = weights.pop("function_classifier"), manifest["reply_functions"]
    bias = np.zeros(1 + classifier.shape[1], classifier.dtype)
    bias[UNKNOWN] = NEVER
    weights |= {"classifier.reply/weights": np.pad(classifier, [(0, 0), (1, 0)])[None], "classifier.reply/bias": bias}
    mostly_labelled = counts and sum(counts.values()) >= manifest["unlabelled"][1]
    manifest["summary"]["method"] = "mle"
    manifest |= {
        "labellers": {"post": "none", "reply": "classifier" if mostly_labelled else "none"},
        "lengths": [manifest["summary"]["reply_tokens"]] * len(bias),
        "tasks": [(UNKNOWN, number) for number in range(1, len(bias))][:USUAL_TASKS],
        "taught": [],
    }
