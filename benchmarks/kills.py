"""Kill training at random moments, give the same command again, and compare the result with an unbroken run's.

python benchmarks/kills.py CORPUS --work FOLDER [--kills 30]

Each stage is drawn equally often, and then a moment in it: by time alone, the short stages would never be hit.
"""

import argparse
import json
import random
import re
import resource
import shutil
import signal
import subprocess
import time
from collections import Counter
from pathlib import Path

from product import COMMAND, report

# The command line, which also names each stage as it begins. "start" is start-up and "save" the end.
ANNOUNCING = """
from rejoinder.training import staging
from rejoinder.models import folder
from rejoinder.cli.main import main
stage, save = staging.Stage, folder.save_model
staging.Stage = lambda *given: print(f"@{given[2]}-{given[0]}", flush=True) or stage(*given)
folder.save_model = lambda *given: print("@save", flush=True) or save(*given)
main()
"""
WAYS = ["SIGKILL", "SIGKILL", "SIGINT", "full disk"]


def start(arguments: list[object]) -> subprocess.Popen:
    command = [COMMAND[0], "-c", ANNOUNCING, *map(str, arguments)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def stage_seconds(arguments: list[object]) -> dict[str, float]:
    """From an unbroken run."""
    with start(arguments) as run:
        starts = {"start": time.perf_counter()}
        starts |= {line[1:].strip(): time.perf_counter() for line in run.stdout if line.startswith("@")}
        assert run.wait() == 0, run.stderr.read()
    ends = [*list(starts.values())[1:], starts["save"] + 0.1]
    return {name: end - begin for (name, begin), end in zip(starts.items(), ends, strict=True)}


def killed(arguments: list[object], stages: list[str], stage: str, wait: float, way: str, out: Path) -> dict:
    """A full disk is a limit on the size of files, which makes every later write fail in the same way."""
    checkpoint = out.with_name(f"{out.name}.unfinished") / "progress.checkpoint"
    with start(arguments) as run:
        launched, reached = time.time(), "start"
        while stages.index(reached) < stages.index(stage) and (line := run.stdout.readline()):
            reached = line[1:].strip() if line.startswith("@") else reached
        time.sleep(wait)
        if way == "full disk":
            resource.prlimit(run.pid, resource.RLIMIT_FSIZE, (4096, 4096))
        else:
            run.send_signal(getattr(signal, way))
        said = run.communicate()[1]
    age = time.time() - max(launched, checkpoint.stat().st_mtime if checkpoint.exists() else 0)
    assert "Traceback" not in said or reached == "start", said  # Ctrl-C may come before Python has loaded the program
    return {
        "stage": reached,
        "way": way,
        "status": run.returncode,
        "seconds_lost": round(age, 1),
        "resumed": "Resuming" in said,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--work", type=Path, required=True)
    parser.add_argument("--kills", type=int, default=30)
    parser.add_argument("--steps", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    shutil.rmtree(arguments.work / "kills", ignore_errors=True)
    whole, broken = arguments.work / "kills" / "whole", arguments.work / "kills" / "broken"
    options = ["--steps", arguments.steps, "--method", "sml", "--reward", "dual+adversarial", "--force"]
    command = ["train", arguments.corpus, *options, "--out"]
    seconds, chance = stage_seconds([*command, whole]), random.Random(arguments.seed)
    stages = list(seconds)
    drawn = sorted((number % len(stages), chance.random()) for number in range(arguments.kills))
    kills = []
    for place, moment in drawn:
        # A resumed stage has less left to do, so the moment is drawn from its first half.
        wait = moment * seconds[stages[place]] / (1 if stages[place] in ("start", "save") else 2)
        kills.append(killed([*command, broken], stages, stages[place], wait, chance.choice(WAYS), broken))
        report("kill", **kills[-1])
    with start([*command, broken]) as run:
        assert run.wait() == 0, run.stderr.read()
    subprocess.run([*COMMAND, "reply", broken, "Hello"], check=True, capture_output=True)
    first, second = (json.loads((folder / "model.json").read_bytes())["checksums"] for folder in (whole, broken))
    report(
        "kills",
        stopped=sum(kill["status"] != 0 for kill in kills),
        by_stage=Counter(re.sub(r"^\d+-", "", kill["stage"]) for kill in kills),
        by_way=Counter(kill["way"] for kill in kills),
        most_seconds_lost=max(kill["seconds_lost"] for kill in kills),
        same_weights=first == second,
        left_over=sorted(path.name for path in whole.parent.iterdir() if path not in (whole, broken)),
    )


if __name__ == "__main__":
    main()
