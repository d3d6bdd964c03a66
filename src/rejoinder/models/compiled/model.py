"""A model whose weights are arrays, and the way between it and one that PyTorch can train."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields, replace
from functools import cache, partial
from typing import Any

import numpy as np

from rejoinder.models.backbone import LSTM, Backbone, Sizes, as_array, device_of
from rejoinder.models.compiled.backbone import Compiled
from rejoinder.models.compiled.programs import programs_for
from rejoinder.models.compiled.runtime import weight_named
from rejoinder.models.hardware import choose_device
from rejoinder.models.lstm.levels import cluster_bounds
from rejoinder.models.model import Model
from rejoinder.settings import ModelSettings


@dataclass(frozen=True)
class CompiledModel(Model):
    device: str = "cpu"  # as it was asked for, and where PyTorch will compute

    def in_pytorch(self) -> Model:
        import torch

        from rejoinder.models.lstm.backbone import Lstm

        target = choose_device(self.device)
        weights, parts = _converted(self, lambda array: torch.as_tensor(array, device=target))
        return Model(**parts, backbone=Lstm(self.settings.model, self.codec.sizes, weights))

    def _changed(self, changes: Mapping[str, Any]) -> Backbone:
        own = self.backbone.weights
        return self.backbone.with_weights({name: weight_named(own, name) + change for name, change in changes.items()})


def for_replying(model: Model) -> Model:
    """Compiled, if it is an LSTM on the CPU. The two share their weights' memory."""
    if isinstance(model, CompiledModel) or model.backbone.origin != LSTM:
        return model
    if device_of(model.backbone.weights).type != "cpu":
        return model
    weights, parts = _converted(model, as_array)
    return CompiledModel(**parts, backbone=compile_lstm(model.settings.model, model.codec.sizes, weights))


def compile_lstm(settings: ModelSettings, sizes: Sizes, weights: Mapping[str, np.ndarray]) -> Compiled:
    programs = cache(partial(programs_for, settings, sizes, weights))  # a model that is only trained needs none
    return Compiled(programs, cluster_bounds(sizes.vocabulary, settings.clusters), weights)


def _converted(model: Model, convert: Callable[[Any], Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """The backbone's weights, and the model's other fields."""

    def each(weights: Mapping[str, Any]) -> dict[str, Any]:
        return {name: convert(weight) for name, weight in weights.items()}

    parts = {field.name: getattr(model, field.name) for field in fields(Model) if field.name != "backbone"}
    return each(model.backbone.weights), parts | {
        "scorers": {name: each(weights) for name, weights in model.scorers.items()},
        "structure": each(model.structure),
        "adaptations": {name: replace(found, changes=each(found.changes)) for name, found in model.adaptations.items()},
    }
