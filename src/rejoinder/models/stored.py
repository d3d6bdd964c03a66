"""What a model holds beside its backbone, as the manifest's fields and groups of tensors, and back."""

from collections.abc import Callable, Mapping
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor

from rejoinder.functions.classifier import Classifier
from rejoinder.functions.knowledge import SIDES, Knowledge
from rejoinder.functions.tasks import Task
from rejoinder.models.adaptation import Adaptation

Groups = dict[str, dict[str, Tensor]]

_TOKEN_TABLES = {("cosine", "vectors"), ("topic", "posts"), ("topic", "replies")}


def pack(knowledge: Knowledge, adaptations: Mapping[str, Adaptation]) -> tuple[dict[str, Any], Groups]:
    """A taught function's groups go by its place, since its name may be any text."""
    groups = {f"classifier.{side}": _tensors(classifier) for side, classifier in knowledge.classifiers.items()}
    taught = []
    for place, found in enumerate(adaptations.values()):
        groups[f"change.{place}"] = dict(found.changes)
        detector = _tensors(found.detector) if found.detector else {}
        groups[f"detector.{place}"] = detector | {"examples": torch.tensor(found.fingerprints)}
        taught.append({field: getattr(found, field) for field in ("name", "repeated_share", "length", "report")})
    fields = {"labellers": knowledge.labellers, "lengths": knowledge.lengths, "tasks": knowledge.tasks}
    return fields | {"taught": taught}, groups


def unpack(manifest: Mapping[str, Any], groups: Groups) -> tuple[Knowledge, dict[str, Adaptation]]:
    """Takes its own out of `groups`."""
    sides = [side for side in SIDES if side == "reply" or manifest["labellers"][side] == "classifier"]
    classifiers = {side: _classifier(groups.pop(f"classifier.{side}")) for side in sides}
    tasks = [Task(*task) for task in manifest["tasks"]]
    adaptations = {}
    for place, fields in enumerate(manifest["taught"]):
        changes, tensors = groups.pop(f"change.{place}"), groups.pop(f"detector.{place}")
        fingerprints = tensors.pop("examples").cpu().numpy()
        adaptations[fields["name"]] = Adaptation(
            changes=changes, detector=_classifier(tensors) if tensors else None, fingerprints=fingerprints, **fields
        )
    return Knowledge(manifest["labellers"], classifiers, manifest["lengths"], tasks), adaptations


def trimmed(scorers: Groups) -> Groups:
    """A token that the corpus lacks has a row of zeros. Those come last, and are most of a pretrained vocabulary."""
    return _with_tables(scorers, lambda table: table[: max(table.any(dim=1).nonzero()[:, 0].tolist(), default=0) + 1])


def padded(scorers: Groups, vocabulary: int) -> Groups:
    return _with_tables(scorers, lambda table: F.pad(table, (0, 0, 0, vocabulary - len(table))))


def _with_tables(scorers: Groups, change: Callable[[Tensor], Tensor]) -> Groups:
    return {
        scorer: {name: change(weight) if (scorer, name) in _TOKEN_TABLES else weight for name, weight in group.items()}
        for scorer, group in scorers.items()
    }


def _tensors(classifier: Classifier) -> dict[str, Tensor]:
    return {"weights": torch.tensor(classifier.weights), "bias": torch.tensor(classifier.bias)}


def _classifier(tensors: Mapping[str, Tensor]) -> Classifier:
    return Classifier(tensors["weights"].cpu().numpy(), tensors["bias"].cpu().numpy())
