"""An exported folder to a model."""

from pathlib import Path

import safetensors.numpy

from rejoinder.corpus.tokenizer import Tokenizer
from rejoinder.errors import RejoinderError
from rejoinder.models import stored
from rejoinder.models.compiled.backbone import Compiled
from rejoinder.models.compiled.rounding import restored
from rejoinder.models.compiled.runtime import Program
from rejoinder.models.exported.folder import EXPORTED_FOLDER, GRAPHS, WEIGHTS
from rejoinder.models.exported.model import ExportedModel
from rejoinder.models.hardware import DEVICES, keep_freed_memory
from rejoinder.models.lstm.levels import cluster_bounds
from rejoinder.settings import Settings, check_choice

_NETWORKS = ("backward", "change.")  # the groups that go to the graphs, which take them rounded


def load_exported(folder: Path, device: str = "auto") -> ExportedModel:
    manifest = EXPORTED_FOLDER.open(folder)
    if check_choice("device", device, DEVICES) == "cuda":
        raise RejoinderError(f"{folder} is an exported model, which runs on the CPU. Leave out --device.")

    with stored.refusing_damage(folder, "export again"):
        settings = Settings.from_dict(manifest["settings"])
        codec = stored.codec_of(manifest, Tokenizer.from_json((folder / "tokenizer.json").read_text("utf-8")), settings)
        weights = safetensors.numpy.load((folder / WEIGHTS).read_bytes())
        groups = stored.take_groups(weights)
        held = len(weights["output.bias"]), len(weights["function.posts"]) - 1, len(weights["function.bias"])
        if held != codec.sizes:
            raise ValueError("its weights do not fit its settings and tokenizer")
        graphs = {name: Program((folder / GRAPHS[name]).read_bytes(), manifest["graphs"][name]) for name in GRAPHS}
        backbone = Compiled(lambda: graphs, cluster_bounds(codec.sizes.vocabulary, settings.model.clusters), weights)
        groups = {name: group if name.startswith(_NETWORKS) else restored(group) for name, group in groups.items()}
        knowledge, adaptations = stored.unpack(manifest, groups)
    keep_freed_memory()
    summary = manifest["summary"]
    return ExportedModel(codec, backbone, knowledge, settings, summary, scorers=groups, adaptations=adaptations)
