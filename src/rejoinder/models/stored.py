"""What a model holds beside its backbone, as the manifest's fields and groups of weights, and back.

A saved model and an exported one share this, so a weight is a tensor or an array.
"""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from rejoinder.corpus.tokenizer import Tokenizer
from rejoinder.errors import RejoinderError, Unavailable
from rejoinder.functions.classifier import Classifier
from rejoinder.functions.inventory import Inventory
from rejoinder.functions.knowledge import SIDES, Knowledge
from rejoinder.functions.tasks import Task
from rejoinder.models.adaptation import Adaptation
from rejoinder.models.backbone import as_array
from rejoinder.models.model import Codec, Model
from rejoinder.settings import Settings

Groups = dict[str, dict[str, Any]]

_SEPARATOR = "/"  # between a group's name and that of its weight


def pack(model: Model) -> tuple[dict[str, Any], Groups]:
    """A taught function's groups go by its place, since its name may be any text."""
    codec, knowledge = model.codec, model.knowledge
    groups = {f"classifier.{side}": _weights(classifier) for side, classifier in knowledge.classifiers.items()}
    taught = []
    for place, found in enumerate(model.adaptations.values()):
        groups[f"change.{place}"] = dict(found.changes)
        detector = _weights(found.detector) if found.detector else {}
        groups[f"detector.{place}"] = detector | {"examples": found.fingerprints}
        taught.append({field: getattr(found, field) for field in ("name", "repeated_share", "length", "report")})
    fields = {
        "settings": model.settings.to_dict(),
        "post_functions": codec.post_functions.counts,
        "reply_functions": codec.reply_functions.counts,
        "unlabelled": [codec.post_functions.unlabelled, codec.reply_functions.unlabelled],
        "labellers": knowledge.labellers,
        "lengths": knowledge.lengths,
        "tasks": knowledge.tasks,
        "taught": taught,
        "summary": model.summary,
    }
    return fields, groups


def unpack(manifest: Mapping[str, Any], groups: Groups) -> tuple[Knowledge, dict[str, Adaptation]]:
    """Takes its own out of `groups`."""
    sides = [side for side in SIDES if side == "reply" or manifest["labellers"][side] == "classifier"]
    classifiers = {side: _classifier(groups.pop(f"classifier.{side}")) for side in sides}
    tasks = [Task(*task) for task in manifest["tasks"]]
    adaptations = {}
    for place, fields in enumerate(manifest["taught"]):
        changes, weights = groups.pop(f"change.{place}"), groups.pop(f"detector.{place}")
        fingerprints = as_array(weights.pop("examples"))
        adaptations[fields["name"]] = Adaptation(
            changes=changes, detector=_classifier(weights) if weights else None, fingerprints=fingerprints, **fields
        )
    return Knowledge(manifest["labellers"], classifiers, manifest["lengths"], tasks), adaptations


def codec_of(manifest: Mapping[str, Any], tokenizer: Tokenizer, settings: Settings) -> Codec:
    posts, replies = manifest["unlabelled"]
    inventories = Inventory(manifest["post_functions"], posts), Inventory(manifest["reply_functions"], replies)
    return Codec(tokenizer, *inventories, settings.text)


def flattened(groups: Groups) -> dict[str, Any]:
    return {f"{prefix}{_SEPARATOR}{name}": weight for prefix, group in groups.items() for name, weight in group.items()}


def take_groups(weights: dict[str, Any]) -> Groups:
    """Undo `flattened`. What stays in `weights` is the backbone's own."""
    groups: Groups = {}
    for key in [key for key in weights if _SEPARATOR in key]:
        prefix, name = key.split(_SEPARATOR)
        groups.setdefault(prefix, {})[name] = weights.pop(key)
    return groups


@contextmanager
def refusing_damage(folder: Path, remedy: str) -> Iterator[None]:
    try:
        yield
    except Unavailable:
        raise
    except Exception as error:  # tokenizers raises plain Exception
        raise RejoinderError(f"{folder} is a damaged model ({error}). Restore it from a copy, or {remedy}.") from error


def _weights(classifier: Classifier) -> dict[str, Any]:
    return {"weights": classifier.weights, "bias": classifier.bias}


def _classifier(weights: Mapping[str, Any]) -> Classifier:
    return Classifier(as_array(weights["weights"]), as_array(weights["bias"]))
