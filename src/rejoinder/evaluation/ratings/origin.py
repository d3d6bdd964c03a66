"""What a study was made from, so that it is never resumed as if it were another."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from rejoinder.corpus.pairs import Pair
from rejoinder.errors import RejoinderError
from rejoinder.models.model import Model


def models_marks(models: Sequence[tuple[str, Model]]) -> list[str]:
    """A mark follows a model to another parent folder, and changes when it is trained or taught again."""
    marks = []
    for name, model in models:
        training = [entry.get("seconds") for entry in model.log], model.summary.get("valid_perplexity")
        taught = {function: adaptation.report for function, adaptation in model.adaptations.items()}
        marks.append(_mark([Path(name).name, training, taught]))
    return sorted(marks)


def data_mark(pairs: Sequence[Pair]) -> str:
    return _mark([(pair.post, pair.reply) for pair in pairs])


def check_same(path: Path, made_with: Mapping[str, Any], asked: Mapping[str, Any]) -> None:
    for name, value in asked.items():
        if value != (stored := made_with.get(name)):
            if name in ("models", "data"):
                other = f"for other {name}"
            else:
                other = f"without --{name}" if stored is None else f"with --{name} {stored}"
            raise RejoinderError(
                f"{path} was made {other}. To go on with it as it is, give only --out. "
                "For a new study, choose another --out."
            )


def _mark(facts: object) -> str:
    return hashlib.sha256(json.dumps(facts, sort_keys=True).encode()).hexdigest()[:16]
