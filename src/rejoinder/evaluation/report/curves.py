"""Training curves, from models' logs."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from rejoinder.corpus.batches import spread
from rejoinder.evaluation.report.document import Chart, Charts, Line, Section

Log = Sequence[Mapping[str, Any]]

_MOST_POINTS = 200
_LABELS = {
    "loss": "training loss",
    "valid_perplexity": "held-out perplexity",
    "adapted_perplexity": "held-out perplexity, once adapted",
    "valid_accuracy": "held-out accuracy",
    "reward": "reward",
    "kl": "KL from the starting model",
}
_STAGES = {  # a stage's title, and the figures worth a chart
    "likelihood": ("Reply model", ["loss", "valid_perplexity"]),
    "meta": ("Meta-training", ["valid_perplexity", "adapted_perplexity"]),
    "reinforcement": ("Reinforcement", ["reward", "kl", "valid_perplexity"]),
    "control": ("More likelihood training", ["valid_perplexity"]),
    "backward": ("Backward model", ["valid_perplexity"]),
    "topic": ("Topic scorer", ["valid_accuracy"]),
    "bilinear": ("Bilinear scorer", ["valid_accuracy"]),
    "match-pyramid": ("MatchPyramid scorer", ["valid_accuracy"]),
}


def curves_section(logs: Sequence[tuple[str, Log]]) -> Section:
    """From each model's name and log."""
    charts = []
    for stage in dict.fromkeys([*_STAGES, *(entry["stage"] for _, log in logs for entry in log)]):
        title, figures = _STAGES.get(stage, (stage, list(_LABELS)))
        for figure in figures:
            lines = [Line(series, _points(log, stage, figure)) for series, (_, log) in enumerate(logs)]
            if drawn := [line for line in lines if line.points]:
                charts.append(Chart(title, _LABELS[figure], "step", drawn, percent=figure == "valid_accuracy"))
    note = (
        "Each stage of training, at its validations. A stage keeps its best weights, which need not be its last. "
        "Losses and perplexities compare only between models with one tokenizer and one corpus."
    )
    return Section("Training curves", note, [Charts([name for name, _ in logs], charts)] if charts else [])


def _points(log: Log, stage: str, figure: str) -> list[tuple[float, float]]:
    """A stage that ran again counts from zero in the log. Here it goes on from where it had ended."""
    points, earlier, last, running = [], 0, 0, False
    for entry in log:
        if entry["stage"] == stage:
            if not running or entry["step"] <= last:
                earlier += last
            last = entry["step"]
            if math.isfinite(entry.get(figure, math.nan)):
                points.append((earlier + last, entry[figure]))
        running = entry["stage"] == stage
    return [*spread(points[:-1], _MOST_POINTS - 1), *points[-1:]]
