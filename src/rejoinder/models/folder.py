"""A model on disk: settings, weights, tokenizer, training log and card. No pickle, and no training pairs."""

from __future__ import annotations

import json
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import safetensors.numpy

from rejoinder.cache import Arrays
from rejoinder.models import stored
from rejoinder.models.backbone import LSTM, Origin, as_array
from rejoinder.models.card import model_card
from rejoinder.models.compiled.model import CompiledModel
from rejoinder.models.hardware import DEVICES, choose_device, keep_freed_memory
from rejoinder.models.kinds import kind_of
from rejoinder.models.model import Model
from rejoinder.models.upgrades import upgrade
from rejoinder.settings import Settings, check_choice
from rejoinder.storage import MODEL_FOLDER

if TYPE_CHECKING:
    import torch

_STRUCTURE = "structure"
_TOKEN_TABLES = ("cosine/vectors", "topic/posts", "topic/replies")


def save_model(model: Model, folder: Path, force: bool = False) -> None:
    fields, groups = stored.pack(model)
    name, revision, fingerprint = model.backbone.origin
    manifest = {"backbone": name, "revision": revision, "fingerprint": fingerprint, **fields}
    weights = {**model.backbone.weights, **stored.flattened({**model.scorers, _STRUCTURE: model.structure, **groups})}
    arrays = _with_tables({name: np.ascontiguousarray(as_array(weight)) for name, weight in weights.items()}, _trimmed)
    with MODEL_FOLDER.write(folder, manifest, force) as staging:
        (staging / "weights.safetensors").write_bytes(safetensors.numpy.save(arrays))
        (staging / "tokenizer.json").write_text(model.codec.tokenizer.to_json(), "utf-8")
        (staging / "log.jsonl").write_text("".join(json.dumps(entry) + "\n" for entry in model.log), "utf-8")
        (staging / "README.md").write_text(model_card(model), "utf-8")


def load_model(folder: Path, manifest: dict[str, Any], device: str) -> Model:
    """`manifest` is from `MODEL_FOLDER.open`, which has checked the files. An LSTM for the CPU needs no PyTorch."""
    device = check_choice("device", device, DEVICES)
    target = None if manifest.get("backbone") == LSTM.name and device != "cuda" else choose_device(device)
    keep_freed_memory()
    with stored.refusing_damage(folder, "train again"):
        arrays = safetensors.numpy.load((folder / "weights.safetensors").read_bytes())
        log = [json.loads(line) for line in (folder / "log.jsonl").read_text("utf-8").splitlines()]
        upgrade(manifest, arrays, log)
        settings = Settings.from_dict(manifest["settings"])
        kind = kind_of(Origin(manifest["backbone"], manifest.get("revision"), manifest.get("fingerprint")))
        tokenizer = kind.saved_tokenizer((folder / "tokenizer.json").read_text("utf-8"), settings, target)
        codec = stored.codec_of(manifest, tokenizer, settings)
        weights = _on(target, _with_tables(arrays, partial(_padded, rows=len(tokenizer))))
        groups = stored.take_groups(weights)
        backbone = kind.restore(tokenizer, settings, codec.sizes, weights)
        knowledge, adaptations = stored.unpack(manifest, groups)
        structure = groups.pop(_STRUCTURE, {})
        form = Model if target else partial(CompiledModel, device=device)
        return form(codec, backbone, knowledge, settings, manifest["summary"], log, groups, structure, adaptations)


def _on(device: torch.device | None, arrays: Arrays) -> dict[str, Any]:
    if device is None:
        return arrays

    import torch

    return {name: torch.as_tensor(array, device=device) for name, array in arrays.items()}


def _trimmed(table: np.ndarray) -> np.ndarray:
    """A token that the corpus lacks has a row of zeros. Those come last, and are most of a pretrained vocabulary."""
    return table[: np.flatnonzero(table.any(axis=1)).max(initial=0) + 1]


def _padded(table: np.ndarray, rows: int) -> np.ndarray:
    return np.pad(table, [(0, rows - len(table)), (0, 0)])


def _with_tables(arrays: Arrays, change: Callable[[np.ndarray], np.ndarray]) -> Arrays:
    return {name: change(array) if name in _TOKEN_TABLES else array for name, array in arrays.items()}
