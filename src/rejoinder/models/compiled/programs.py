"""The graphs for a model's own weights. They are cached, since importing `onnx` would double a command's time."""

import json
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from rejoinder.cache import Arrays, as_bytes, cached
from rejoinder.models import shapes
from rejoinder.models.backbone import Sizes
from rejoinder.models.compiled.runtime import Program
from rejoinder.release import VERSION
from rejoinder.settings import ModelSettings


def programs_for(settings: ModelSettings, sizes: Sizes, weights: Mapping[str, np.ndarray]) -> dict[str, Program]:
    def write() -> Arrays:
        from rejoinder.models.compiled.equations import Equations
        from rejoinder.models.compiled.graph import placeholders

        programs = Equations(settings, sizes, placeholders(weights)).programs()
        names = json.dumps({name: program.weights for name, program in programs.items()}).encode()
        return {"weights": as_bytes(names), **{name: as_bytes(program.graph) for name, program in programs.items()}}

    sources = [*sorted(Path(__file__).parent.glob("*.py")), Path(shapes.__file__)]  # a clone changes within a version
    arrays = cached("graphs", f"{VERSION} {settings} {sizes}", b"".join(map(Path.read_bytes, sources)), write)
    names = json.loads(arrays["weights"].tobytes())
    return {name: Program(arrays[name].tobytes(), names[name]) for name in names}
