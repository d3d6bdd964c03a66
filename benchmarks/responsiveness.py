"""Start-up, latency and throughput through both interfaces, and training beside a busy process.

python benchmarks/responsiveness.py CORPUS MODEL
"""

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import numpy as np
import product

import rejoinder
from rejoinder.corpus.jsonl import write_jsonl
from rejoinder.corpus.splits import Corpus
from rejoinder.decoding.options import DECODINGS

ROUNDS = 3


def in_python(bot: rejoinder.Bot, posts: list[str]) -> None:
    bot.reply(posts[-1], n=3)
    for function in [None, *bot.functions[:2]]:
        seconds = []
        for post in posts[:300]:
            started = time.perf_counter()
            bot.reply(post, n=3, function=function)
            seconds.append(time.perf_counter() - started)
        middle, slow = np.percentile(seconds, [50, 95]) * 1000
        product.report("milliseconds for three replies", function=function, median=middle, percentile_95=slow)
    for decoding in DECODINGS:
        started = time.perf_counter()
        bot.reply_many(posts[:3000], decoding=decoding)
        product.report(
            "replies per second", decoding=decoding, speed=len(posts[:3000]) / (time.perf_counter() - started)
        )


def on_the_command_line(corpus: Path, model: Path, pairs: list[rejoinder.Pair], work: Path) -> None:
    write_jsonl(work / "posts.jsonl", pairs)
    commands = {
        "--help": (9, ["--help"]),
        "reply to one post": (ROUNDS, ["reply", model, pairs[0].post, "-n", 3]),
        f"reply to {len(pairs)} posts": (1, ["reply", model, "--input", work / "posts.jsonl"]),
        "prepare": (1, ["prepare", corpus, "--out", work / "corpus"]),
    }
    for name, (rounds, command) in commands.items():
        product.report(
            "seconds for a command", command=name, seconds=median(product.run(*command) for _ in range(rounds))
        )


def beside_a_busy_process(corpus: Path, work: Path) -> None:
    def speed() -> float:
        product.train(corpus, work / "model", "--steps", 60)
        return product.tokens_per_second(work / "model")

    neighbours = {
        "a busy loop": [sys.executable, "-c", "while True: pass"],
        "another training": [*product.COMMAND, "train", str(corpus), "--out", str(work / "other"), "--quiet"],
    }
    speeds: dict[str, list[float]] = {name: [] for name in ["alone", *neighbours]}
    for _ in range(ROUNDS):
        speeds["alone"].append(speed())
        for name, command in neighbours.items():
            with subprocess.Popen(command) as neighbour:
                try:
                    speeds[name].append(speed())
                finally:
                    neighbour.kill()
    shares = {name: median(speeds[name]) / median(speeds["alone"]) for name in neighbours}
    product.report("training tokens per second", speeds=speeds, shares=shares)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("model", type=Path)
    arguments = parser.parse_args()
    pairs = Corpus.read([arguments.corpus]).test
    in_python(rejoinder.load(arguments.model), [pair.post for pair in pairs])
    with tempfile.TemporaryDirectory() as work:
        on_the_command_line(arguments.corpus, arguments.model, pairs, Path(work))
        beside_a_busy_process(arguments.corpus, Path(work))


if __name__ == "__main__":
    main()
