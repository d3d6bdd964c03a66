"""A model on disk: settings, weights, tokenizer, training log and card. No pickle, and no training pairs."""

import json
from pathlib import Path

import safetensors.torch

from rejoinder.errors import RejoinderError, Unavailable
from rejoinder.functions.inventory import Inventory
from rejoinder.models import stored
from rejoinder.models.backbone import Origin
from rejoinder.models.card import model_card
from rejoinder.models.hardware import choose_device, keep_freed_memory
from rejoinder.models.kinds import kind_of
from rejoinder.models.model import Codec, Model
from rejoinder.models.upgrades import upgrade
from rejoinder.settings import Settings
from rejoinder.storage import MODEL_FOLDER

_SEPARATOR = "/"  # between a group's name and that of its weight
_STRUCTURE = "structure"


def save_model(model: Model, folder: Path, force: bool = False) -> None:
    functions, groups = stored.pack(model.knowledge, model.adaptations)
    name, revision, fingerprint = model.backbone.origin
    manifest = {
        "backbone": name,
        "revision": revision,
        "fingerprint": fingerprint,
        "settings": model.settings.to_dict(),
        "post_functions": model.codec.post_functions.counts,
        "reply_functions": model.codec.reply_functions.counts,
        "unlabelled": [model.codec.post_functions.unlabelled, model.codec.reply_functions.unlabelled],
        **functions,
        "summary": model.summary,
    }
    tensors = dict(model.backbone.weights)
    for prefix, group in {**stored.trimmed(model.scorers), _STRUCTURE: model.structure, **groups}.items():
        tensors |= {f"{prefix}{_SEPARATOR}{name}": weight for name, weight in group.items()}
    weights = {name: weight.detach().cpu().contiguous() for name, weight in tensors.items()}
    with MODEL_FOLDER.write(folder, manifest, force) as staging:
        (staging / "weights.safetensors").write_bytes(safetensors.torch.save(weights))
        (staging / "tokenizer.json").write_text(model.codec.tokenizer.to_json(), "utf-8")
        (staging / "log.jsonl").write_text("".join(json.dumps(entry) + "\n" for entry in model.log), "utf-8")
        (staging / "README.md").write_text(model_card(model), "utf-8")


def load_model(folder: Path, device: str = "auto") -> Model:
    manifest = MODEL_FOLDER.open(folder)
    target = choose_device(device)
    keep_freed_memory()
    try:
        settings = Settings.from_dict(manifest["settings"])
        kind = kind_of(Origin(manifest["backbone"], manifest.get("revision"), manifest.get("fingerprint")))
        codec = Codec(
            kind.saved_tokenizer((folder / "tokenizer.json").read_text("utf-8"), settings, target),
            Inventory(manifest["post_functions"], manifest["unlabelled"][0]),
            Inventory(manifest["reply_functions"], manifest["unlabelled"][1]),
            settings.text,
        )
        weights = safetensors.torch.load((folder / "weights.safetensors").read_bytes())
        log = [json.loads(line) for line in (folder / "log.jsonl").read_text("utf-8").splitlines()]
        upgrade(manifest, weights, log)
        groups: stored.Groups = {}
        for key in [key for key in weights if _SEPARATOR in key]:
            prefix, name = key.split(_SEPARATOR)
            groups.setdefault(prefix, {})[name] = weights.pop(key).to(target)
        backbone = kind.restore(codec.tokenizer, settings, codec.sizes, {n: w.to(target) for n, w in weights.items()})
        knowledge, adaptations = stored.unpack(manifest, groups)
        structure = groups.pop(_STRUCTURE, {})
        scorers = stored.padded(groups, len(codec.tokenizer))
        return Model(codec, backbone, knowledge, settings, manifest["summary"], log, scorers, structure, adaptations)
    except Unavailable:
        raise
    except Exception as error:  # tokenizers raises plain Exception
        raise RejoinderError(
            f"{folder} is a damaged model ({error}). Restore it from a copy, or train again."
        ) from error
