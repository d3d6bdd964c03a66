"""Every command that takes inputs, through the command line, Python and HTTP, on few and on many.

python benchmarks/sweep.py MODEL [--corpus CORPUS] [--sizes 1 1000 100000] [--seconds 30] [--commands reply score]

The inputs are the demo's pairs, unless a corpus is named. The command line's time is the whole process's. Python has
the model loaded, and HTTP a running server and up to 32 clients. Where all the inputs would take over `--seconds`,
as many are timed as fit, and `inputs` says how many that was.
"""

import argparse
import asyncio
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import clients
import product

import rejoinder
from rejoinder.corpus.demo import demo_corpus
from rejoinder.corpus.splits import Corpus
from rejoinder.corpus.writers import write_pairs

COMMANDS = ("prepare", "label", "reply", "score", "evaluate", "train", "reinforce", "adapt", "export")
FEWEST = {"train": 20, "reinforce": 20, "adapt": 2}  # inputs that a command takes
BY_THE_INPUT = ("reply", "score", "evaluate")  # the others take a set number of steps, or little time for an input
BODIES = {
    "label": lambda pair: {"text": pair.post},
    "reply": lambda pair: {"post": pair.post},
    "score": lambda pair: {"post": pair.post, "reply": pair.reply},
}
CLIENTS = 32
EVALUATED_AGAINST = 5000  # training pairs, for the baselines


class Call(NamedTuple):
    arguments: list[Any]
    options: dict[str, Any]


class Sweep:
    def __init__(self, model: Path, pairs: list[rejoinder.Pair], steps: int, work: Path) -> None:
        self.model, self.bot, self.pairs, self.steps, self.work = model, rejoinder.load(model), pairs, steps, work

    def call(self, command: str, count: int, model: object) -> Call:
        file, out = self.work / "test.jsonl", {"out": self.work / f"{command}.out", "force": True}
        write_pairs(file, self.pairs[:count])
        if command == "evaluate":
            (folder := self.work / "splits").mkdir(exist_ok=True)
            file.replace(folder / file.name)
            write_pairs(folder / "train.jsonl", self.pairs[-EVALUATED_AGAINST:])
            return Call([model], {"data": folder, "quiet": True})
        file = file.replace(self.work / "pairs.jsonl")
        learning = out | {"steps": self.steps, "quiet": True}
        return {
            "prepare": Call([file], out),
            "label": Call([file], {}),
            "reply": Call([model], {"input": file}),
            "score": Call([file], {"model": model}),
            "train": Call([file], learning | {"backbone": self.bot.model.backbone.origin.name}),
            "reinforce": Call([model, file], learning),
            "adapt": Call([model, file], out | {"function": "new", "steps": self.steps}),
            "export": Call([model], out),
        }[command]

    def command_line(self, command: str, count: int) -> dict[str, float]:
        arguments, options = self.call(command, count, self.model)
        flags = [f"--{name}" if value is True else f"--{name}={value}" for name, value in options.items()]
        started = time.perf_counter()
        with subprocess.Popen([*product.COMMAND, command, *arguments, *flags], stdout=subprocess.DEVNULL) as process:
            _, status, usage = os.wait4(process.pid, 0)
        if status:
            sys.exit(f"{command} failed on {count} inputs.")
        seconds = time.perf_counter() - started
        return {"seconds": seconds, "cores": (usage.ru_utime + usage.ru_stime) / seconds}

    def python(self, command: str, count: int) -> dict[str, float]:
        if command == "reply":
            return {"seconds": product.timed(self.bot.reply_many, self.pairs[:count])}
        arguments, options = self.call(command, count, self.bot)
        return {"seconds": product.timed(getattr(rejoinder, command), *arguments, **options)}

    def http(self, server: clients.Server, command: str, count: int) -> dict[str, float]:
        bodies, started = map(BODIES[command], self.pairs[:count]), time.perf_counter()
        answers = asyncio.run(clients.ask(server, f"/{command}", bodies, min(count, CLIENTS)))
        return {"seconds": time.perf_counter() - started, "errors": sum("error" in answer.body for answer in answers)}

    def that_fit(self, command: str, seconds: float) -> int:
        """It also warms Python up."""
        count = FEWEST.get(command, 1)
        self.python(command, count)
        if command not in BY_THE_INPUT:
            return len(self.pairs)
        alone = self.python(command, count)["seconds"]
        while (more := self.python(command, count := 4 * count)["seconds"] - alone) < seconds / 20:
            pass
        return max(int(count * seconds / more), 1)


def measure(ways: dict[str, Callable[[str, int], dict[str, float]]], command: str, counts: list[int]) -> None:
    for count in counts:
        for interface, way in ways.items():
            figures = way(command, count)
            product.report(command, interface=interface, inputs=count, **figures, a_second=count / figures["seconds"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("--corpus", type=Path)
    parser.add_argument("--sizes", type=int, nargs="+", default=[1, 1000, 100_000])
    parser.add_argument("--seconds", type=float, default=30)
    parser.add_argument("--steps", type=int, default=20, help="for train, reinforce and adapt")
    parser.add_argument("--commands", nargs="+", choices=COMMANDS, default=COMMANDS)
    given = parser.parse_args()
    corpus = Corpus.read([given.corpus]) if given.corpus else demo_corpus()
    pairs = [rejoinder.Pair(*pair[:2]) for pair in corpus.train]
    random.Random(0).shuffle(pairs)
    started = time.perf_counter()
    with clients.serving(given.model) as server, tempfile.TemporaryDirectory() as folder:
        product.report("serve", interface="command line", seconds=time.perf_counter() - started)
        sweep = Sweep(given.model, pairs, given.steps, Path(folder))
        for command in given.commands:
            ways = {"command line": sweep.command_line, "Python": sweep.python}
            ways |= {"HTTP": partial(sweep.http, server)} if command in BODIES else {}
            fewest, most = FEWEST.get(command, 1), 1 if command == "export" else sweep.that_fit(command, given.seconds)
            measure(ways, command, sorted({max(min(size, most), fewest) for size in given.sizes}))


if __name__ == "__main__":
    main()
