"""Nested plain values, arrays and tensors as one safetensors file. Nothing in it can run."""

import dataclasses
import errno
import json
import zlib
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.torch
import torch
from torch import Tensor

from rejoinder.corpus.batches import Batch, Sequences
from rejoinder.functions.classifier import Classifier
from rejoinder.functions.knowledge import Knowledge
from rejoinder.models.adaptation import Adaptation
from rejoinder.models.model import Model

_RECORDS = {kind.__name__: kind for kind in (Adaptation, Batch, Classifier, Knowledge, Sequences)}


def save_tree(tree: Any, path: Path) -> None:
    """Tuples come back as lists, and tensors on the CPU."""
    tensors: dict[str, Tensor] = {}
    outline = json.dumps(_outline(tree, tensors))
    try:
        safetensors.torch.save_file(tensors, path, {"outline": outline, "checksum": _checksum(outline, tensors)})
    except safetensors.SafetensorError as error:  # it reports a full disk so
        raise OSError(errno.EIO, str(error)) from error


def load_tree(path: Path) -> Any:
    """Raises ValueError for a file that is not as it was written."""
    try:
        with safetensors.safe_open(path, "pt") as file:
            facts = file.metadata() or {}
            tensors = {name: file.get_tensor(name).clone() for name in file.keys()}  # noqa: SIM118
    except safetensors.SafetensorError as error:
        raise ValueError(error) from error
    if facts.get("checksum") != _checksum(facts.get("outline", ""), tensors):
        raise ValueError("its checksum is wrong")
    return _filled(json.loads(facts["outline"]), tensors)


def fingerprint(tree: Any) -> str:
    tensors: dict[str, Tensor] = {}
    return _checksum(json.dumps(_outline(tree, tensors)), tensors)


def model_fingerprint(model: Model) -> str:
    weights = [
        model.backbone.weights,
        *model.scorers.values(),
        *(taught.changes for taught in model.adaptations.values()),
    ]
    return fingerprint([[group[name] for name in sorted(group)] for group in weights])


def copied(tree: Any, device: torch.device | None = None) -> Any:
    """Dicts and lists, with their tensors."""
    if isinstance(tree, Tensor):
        return tree.detach().to(device or tree.device, copy=True)
    if isinstance(tree, dict):
        return {key: copied(value, device) for key, value in tree.items()}
    return [copied(value, device) for value in tree] if isinstance(tree, list) else tree


def _outline(tree: Any, tensors: dict[str, Tensor]) -> Any:
    name = str(len(tensors))
    if isinstance(tree, Tensor):
        tensors[name] = tree.detach().to("cpu", copy=True).contiguous()  # safetensors refuses shared memory
        return {"tensor": name}
    if isinstance(tree, np.ndarray):
        tensors[name] = torch.from_numpy(np.ascontiguousarray(tree))
        return {"array": name}
    if type(tree) in _RECORDS.values():
        fields = {field.name: getattr(tree, field.name) for field in dataclasses.fields(tree)}
        return {type(tree).__name__: _outline(fields, tensors)}
    if isinstance(tree, dict):
        return {"dict": {key: _outline(value, tensors) for key, value in tree.items()}}
    return [_outline(value, tensors) for value in tree] if isinstance(tree, list | tuple) else tree


def _filled(outline: Any, tensors: dict[str, Tensor]) -> Any:
    if not isinstance(outline, dict):
        return [_filled(value, tensors) for value in outline] if isinstance(outline, list) else outline
    ((kind, content),) = outline.items()
    if kind == "dict":
        return {key: _filled(value, tensors) for key, value in content.items()}
    if kind in _RECORDS:
        return _RECORDS[kind](**_filled(content, tensors))
    return tensors[content] if kind == "tensor" else tensors[content].numpy()


def _checksum(outline: str, tensors: dict[str, Tensor]) -> str:
    total = zlib.crc32(outline.encode())
    for name in sorted(tensors):
        total = zlib.crc32(tensors[name].numpy().ravel().data, total)
    return str(total)
