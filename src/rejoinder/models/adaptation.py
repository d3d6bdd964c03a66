"""A function that was taught from examples. It is a change of its own, so it disturbs no other."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from rejoinder.corpus.batches import Integers
from rejoinder.functions.classifier import Classifier
from rejoinder.models.backbone import Backbone

if TYPE_CHECKING:
    from torch import Tensor


@dataclass(frozen=True)
class Adaptation:
    name: str
    changes: Mapping[str, Tensor]  # added to the model's weights; in half precision
    detector: Classifier | None  # column 1 is this function; None where the model's own classifier knows it
    fingerprints: Integers  # of the examples' replies
    repeated_share: float  # of the examples, those that equal another
    length: float  # their mean, in tokens
    report: dict[str, Any] = field(default_factory=dict)


def _origins(backbone: Backbone) -> dict[str, Tensor]:
    return {**backbone.weights, **backbone.adaptable}


def changes_to(backbone: Backbone, weights: Mapping[str, Tensor]) -> dict[str, Tensor]:
    origins = _origins(backbone)
    return {name: (weight - origins.get(name, 0)).detach().half() for name, weight in weights.items()}


def changed(backbone: Backbone, changes: Mapping[str, Tensor]) -> Backbone:
    origins = _origins(backbone)
    return backbone.with_weights({name: change.float() + origins.get(name, 0) for name, change in changes.items()})
