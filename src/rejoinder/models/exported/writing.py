"""An LSTM model to an exported folder."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import safetensors.numpy

from rejoinder.cache import Arrays
from rejoinder.models import stored
from rejoinder.models.backbone import Sizes
from rejoinder.models.card import model_card
from rejoinder.models.compiled.equations import Equations
from rejoinder.models.compiled.graph import external_weights
from rejoinder.models.compiled.rounding import rounded
from rejoinder.models.compiled.runtime import Program, with_task_shift
from rejoinder.models.exported.folder import EXPORTED_FOLDER, GRAPHS, REQUIREMENTS, WEIGHTS
from rejoinder.models.model import Model
from rejoinder.settings import ModelSettings

_KEPT_SCORERS = ("coherence", "backward", "topic", "cosine")  # the others are PyTorch modules
_INTRODUCTION = """\
# Exported reply model

Trained with rejoinder, and exported as ONNX with int8 weights. It runs without PyTorch:

```sh
pip install -r FOLDER/requirements.txt
pip install --no-deps REJOINDER    # its wheel, or a clone of its repository
rejoinder reply FOLDER "a post"
```

"""


def write_exported(model: Model, folder: Path, force: bool) -> list[str]:
    """Also say what the folder lacks."""
    fields, groups = stored.pack(model)
    groups |= {name: weights for name, weights in model.scorers.items() if name in _KEPT_SCORERS}
    for place, (name, adaptation) in enumerate(model.adaptations.items()):
        groups[f"change.{place}"] = {key: model.adapted(name).weights[key] for key in adaptation.changes}
    others = stored.flattened({prefix: rounded(group) for prefix, group in groups.items()})
    programs, file = packed(model.settings.model, model.codec.sizes, model.backbone.weights, others)
    manifest = {**fields, "graphs": {name: program.weights for name, program in programs.items()}}
    with EXPORTED_FOLDER.write(folder, manifest, force) as staging:
        for name, program in programs.items():
            (staging / GRAPHS[name]).write_bytes(program.graph)
        (staging / WEIGHTS).write_bytes(file)
        (staging / "tokenizer.json").write_text(model.codec.tokenizer.to_json(), "utf-8")
        (staging / "requirements.txt").write_text(REQUIREMENTS, "utf-8")
        (staging / "README.md").write_text(model_card(model, _INTRODUCTION), "utf-8")
    return [f"the {name} scorer" for name in sorted(model.scorers) if name not in _KEPT_SCORERS]


def packed(
    settings: ModelSettings, sizes: Sizes, weights: Mapping[str, Any], others: Arrays
) -> tuple[dict[str, Program], bytes]:
    """The graphs, and the file that holds their weights and these others."""
    own = rounded(with_task_shift(weights))
    file = safetensors.numpy.save(own | others)
    return Equations(settings, sizes, external_weights(own, file, WEIGHTS)).programs(), file
