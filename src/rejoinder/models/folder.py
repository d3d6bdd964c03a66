"""A model on disk: settings, weights, tokenizer, training log and card. No pickle, and no training pairs."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import safetensors.torch
import torch
import torch.nn.functional as F
from torch import Tensor

from rejoinder.models import stored
from rejoinder.models.backbone import Origin
from rejoinder.models.card import model_card
from rejoinder.models.hardware import choose_device, keep_freed_memory
from rejoinder.models.kinds import kind_of
from rejoinder.models.model import Model
from rejoinder.models.upgrades import upgrade
from rejoinder.settings import Settings
from rejoinder.storage import MODEL_FOLDER

_STRUCTURE = "structure"
_TOKEN_TABLES = {("cosine", "vectors"), ("topic", "posts"), ("topic", "replies")}


def save_model(model: Model, folder: Path, force: bool = False) -> None:
    fields, groups = stored.pack(model)
    name, revision, fingerprint = model.backbone.origin
    manifest = {"backbone": name, "revision": revision, "fingerprint": fingerprint, **fields}
    tensors = dict(model.backbone.weights)
    tensors |= stored.flattened({**_trimmed(model.scorers), _STRUCTURE: model.structure, **groups})
    weights = {name: torch.as_tensor(weight).detach().cpu().contiguous() for name, weight in tensors.items()}
    with MODEL_FOLDER.write(folder, manifest, force) as staging:
        (staging / "weights.safetensors").write_bytes(safetensors.torch.save(weights))
        (staging / "tokenizer.json").write_text(model.codec.tokenizer.to_json(), "utf-8")
        (staging / "log.jsonl").write_text("".join(json.dumps(entry) + "\n" for entry in model.log), "utf-8")
        (staging / "README.md").write_text(model_card(model), "utf-8")


def load_model(folder: Path, manifest: dict[str, Any], device: str) -> Model:
    """`manifest` is from `MODEL_FOLDER.open`, which has checked the files."""
    target = choose_device(device)
    keep_freed_memory()
    with stored.refusing_damage(folder, "train again"):
        weights = safetensors.torch.load((folder / "weights.safetensors").read_bytes())
        log = [json.loads(line) for line in (folder / "log.jsonl").read_text("utf-8").splitlines()]
        upgrade(manifest, weights, log)
        settings = Settings.from_dict(manifest["settings"])
        kind = kind_of(Origin(manifest["backbone"], manifest.get("revision"), manifest.get("fingerprint")))
        tokenizer = kind.saved_tokenizer((folder / "tokenizer.json").read_text("utf-8"), settings, target)
        codec = stored.codec_of(manifest, tokenizer, settings)
        weights = {name: weight.to(target) for name, weight in weights.items()}
        groups = stored.take_groups(weights)
        backbone = kind.restore(tokenizer, settings, codec.sizes, weights)
        knowledge, adaptations = stored.unpack(manifest, groups)
        structure = groups.pop(_STRUCTURE, {})
        scorers = _padded(groups, len(tokenizer))
        return Model(codec, backbone, knowledge, settings, manifest["summary"], log, scorers, structure, adaptations)


def _trimmed(scorers: stored.Groups) -> stored.Groups:
    """A token that the corpus lacks has a row of zeros. Those come last, and are most of a pretrained vocabulary."""
    return _with_tables(scorers, lambda table: table[: max(table.any(dim=1).nonzero()[:, 0].tolist(), default=0) + 1])


def _padded(scorers: stored.Groups, vocabulary: int) -> stored.Groups:
    return _with_tables(scorers, lambda table: F.pad(table, (0, 0, 0, vocabulary - len(table))))


def _with_tables(scorers: stored.Groups, change: Callable[[Tensor], Tensor]) -> stored.Groups:
    return {
        scorer: {name: change(weight) if (scorer, name) in _TOKEN_TABLES else weight for name, weight in group.items()}
        for scorer, group in scorers.items()
    }
