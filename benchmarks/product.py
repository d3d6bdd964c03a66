"""Calling rejoinder as a user does, for the benchmarks."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

COMMAND = [sys.executable, "-m", "rejoinder"]
# Peers get glibc's raised thresholds, as rejoinder does, and OpenMP's usual spinning, which is faster when idle.
PEER_ENVIRONMENT = {
    name: value for name, value in os.environ.items() if name not in ("OMP_WAIT_POLICY", "GOMP_SPINCOUNT")
}
PEER_ENVIRONMENT |= {"MALLOC_TRIM_THRESHOLD_": str(2**30), "MALLOC_MMAP_THRESHOLD_": str(2**30)}


def timed(work: Callable[..., object], *arguments: object, **options: object) -> float:
    started = time.perf_counter()
    work(*arguments, **options)
    return time.perf_counter() - started


def run(*arguments: object) -> float:
    """Seconds for a whole command."""
    return timed(subprocess.run, [*COMMAND, *map(str, arguments)], check=True, stdout=subprocess.DEVNULL)


def train(corpus: Path, out: Path, *options: object, config: str = "") -> float:
    """On likelihood alone."""
    settings = out.with_suffix(".toml")
    settings.write_text(config)
    return run("train", corpus, "--out", out, "--reward", "none", "--config", settings, "--force", "--quiet", *options)


def tokens_per_second(model: Path) -> float:
    """Reply tokens, end tokens included, over the training loop's time."""
    log = map(json.loads, (model / "log.jsonl").read_text().splitlines())
    last = [entry for entry in log if entry["stage"] == "likelihood"][-1]
    return last["tokens"] / last["seconds"]


def report(measure: str, **figures: Any) -> None:
    print(json.dumps({"measure": measure, **figures}), flush=True)
