"""Run eole 0.6.4, the peer, from its own virtual environment, on token files that rejoinder wrote."""

import json
import re
import shutil
import subprocess
import time
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from product import PEER_ENVIRONMENT


@dataclass(frozen=True)
class Recipe:
    units: int
    attention: str
    input_feeding: bool
    shared_embeddings: bool
    rate: float
    dropout: float
    batch_tokens: int


PUBLISHED = Recipe(300, "mlp", True, False, rate=2e-3, dropout=0.2, batch_tokens=2400)
FASTEST = Recipe(256, "general", False, True, rate=4e-3, dropout=0.15, batch_tokens=2400)


@dataclass
class Run:
    """Times count from the launch, and leave out validation."""

    reports: list[tuple[float, float]] = field(default_factory=list)  # (seconds, target tokens per second)
    curve: list[tuple[float, float]] = field(default_factory=list)  # (seconds, validation perplexity)


def write_tokens(folder: Path, name: str, sequences: Iterable[Iterable[int]]) -> None:
    (folder / name).write_text("".join(" ".join(f"t{token}" for token in tokens) + "\n" for tokens in sequences))


def write_vocabulary(folder: Path, size: int) -> None:
    (folder / "vocabulary").write_text("".join(f"t{token}\t{size - token}\n" for token in range(1, size)))


def train(python: Path, folder: Path, model: str, recipe: Recipe, steps: int, validations: int, bf16: bool) -> Run:
    """Train on `train.post` and `train.reply` of `folder`, and save to `folder / model`."""
    shutil.rmtree(folder / model, ignore_errors=True)
    data = {
        name: {"path_src": str(folder / f"{split}.post"), "path_tgt": str(folder / f"{split}.reply")}
        for name, split in [("corpus", "train"), ("valid", "valid")]
    }
    config = {
        "data": data,
        "src_vocab": str(folder / "vocabulary"),
        "share_vocab": True,
        "seed": 1,
        "report_every": 10,
        "model": {
            "architecture": "rnn",
            "layers": 1,
            "hidden_size": recipe.units,
            "input_feed": int(recipe.input_feeding),
            "share_embeddings": recipe.shared_embeddings,
            "share_decoder_embeddings": recipe.shared_embeddings,
            "embeddings": {"word_vec_size": recipe.units},
            "decoder": {"global_attention": recipe.attention},
        },
        "training": {
            "model_path": str(folder / model),
            "compute_dtype": "bf16" if bf16 else "fp32",
            "batch_type": "tokens",
            "normalization": "tokens",
            "batch_size": recipe.batch_tokens,
            "valid_batch_size": 4096,
            "bucket_size": 65536,
            "num_workers": 0,
            "optim": "adam",
            "learning_rate": recipe.rate,
            "decay_method": "cosine",
            "warmup_steps": min(50, steps // 2),
            "dropout": [recipe.dropout],
            "log_attention_entropy": False,
            "train_steps": steps,
            "valid_steps": steps // validations if validations else steps + 1,
            "save_checkpoint_steps": steps,
        },
    }
    (folder / f"{model}.yaml").write_text(json.dumps(config))
    command = [str(python), "-m", "eole.bin.main", "train", "-config", str(folder / f"{model}.yaml")]
    run, log, clock_start = Run(), [], time.perf_counter()
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, env=PEER_ENVIRONMENT
    ) as eole:
        for line in eole.stdout or ():
            log.append(line)
            seconds = time.perf_counter() - clock_start
            if found := re.search(r"/ *(\d+) tok/s", line):
                run.reports.append((seconds, float(found[1])))
            elif found := re.search(r"Validation perplexity: (\S+)", line):
                run.curve.append((seconds, float(found[1])))
            elif found := re.search(r"took: ([\d.]+) s", line):
                clock_start += float(found[1])
    (folder / f"{model}.log").write_text("".join(log))
    if eole.returncode:
        raise RuntimeError("eole failed:\n" + "".join(log[-20:]))
    return run


_DECODE = """
import json, sys, time
from eole.config.run import PredictConfig
from eole.inference_engine import InferenceEnginePY

options = json.loads(sys.argv[1])
engine = InferenceEnginePY(PredictConfig(**options))
posts = open(options["src"]).read().splitlines()
engine.infer_list(posts[:50])
started = time.perf_counter()
replies = engine.infer_list(posts)[2]
seconds = time.perf_counter() - started
print(json.dumps([len(posts) / seconds, sum(len(reply[0].split()) for reply in replies) / len(posts)]))
"""


def decode(python: Path, folder: Path, model: str, batch: int, bf16: bool) -> tuple[float, float]:
    """Replies per second with beam 5 on `folder / "posts"`, once the model is loaded, and their mean length in tokens.

    No length penalty and no n-gram blocking: both would slow eole down.
    """
    options = {
        "model_path": str(folder / model),
        "src": str(folder / "posts"),
        "beam_size": 5,
        "batch_size": batch,
        "length_penalty": "none",
        "alpha": 0.0,
        "min_length": 1,
        "max_length": 64,
        "max_length_ratio": 0,
        "compute_dtype": "bf16" if bf16 else "fp32",
    }
    command = [str(python), "-c", _DECODE, json.dumps(options)]
    result = subprocess.run(command, capture_output=True, text=True, env=PEER_ENVIRONMENT, check=False)
    if result.returncode:
        raise RuntimeError("eole failed:\n" + result.stderr[-2000:])
    speed, length = json.loads(result.stdout.splitlines()[-1])
    return speed, length
