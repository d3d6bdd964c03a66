"""Start-up, latency and throughput through both interfaces, and training beside a busy process.

python benchmarks/responsiveness.py CORPUS MODEL
"""

import argparse
import itertools
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

import numpy as np
import product
from product import timed

import rejoinder
from rejoinder.corpus.batches import spread
from rejoinder.corpus.splits import Corpus
from rejoinder.corpus.writers import write_pairs
from rejoinder.decoding.options import DECODINGS

ROUNDS = 3


def in_python(bot: rejoinder.Bot, pairs: list[rejoinder.Pair], candidates: Path) -> None:
    posts = [pair.post for pair in pairs]
    ways = {"best": {}, "beam": {"decoding": "beam"}, "candidates": {"candidates": candidates}}
    ways |= {f"function {function}": {"function": function} for function in bot.functions[:1]}
    seconds: dict[str, list[float]] = {name: [] for name in ways}
    for options in ways.values():
        bot.reply(posts[-1], n=3, **options)
    for post, (name, options) in itertools.product(posts[::5], ways.items()):
        seconds[name].append(timed(bot.reply, post, n=3, **options))
    for name, values in seconds.items():
        middle, slow = np.percentile(values, [50, 95]) * 1000
        product.report("milliseconds for three replies", way=name, median=middle, percentile_95=slow)
    for options in [*({"decoding": decoding} for decoding in DECODINGS), {"candidates": candidates}]:
        speed = len(posts[::2]) / timed(bot.reply_many, posts[::2], **options)
        product.report("replies per second", way=options.get("decoding", "candidates"), speed=speed)
    product.report("pairs scored per second", speed=len(pairs) / timed(bot.score, pairs))


def on_the_command_line(corpus: Path, model: Path, pairs: list[rejoinder.Pair], work: Path) -> None:
    write_pairs(work / "posts.jsonl", pairs)
    choose = ["reply", model, pairs[0].post, "-n", 3, "--candidates", work / "candidates.jsonl"]
    commands = {
        "--help": (9, ["--help"]),
        "reply to one post": (ROUNDS, ["reply", model, pairs[0].post, "-n", 3]),
        f"reply to {len(pairs)} posts": (1, ["reply", model, "--input", work / "posts.jsonl"]),
        "choose for one post, building the index": (1, choose),
        "choose for one post, from the cache": (1, choose),
        f"score {len(pairs)} pairs": (1, ["score", work / "posts.jsonl", "--model", model]),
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
    parser.add_argument("--no-training", action="store_true", help="leave out training beside a busy process")
    parser.add_argument("--posts", type=int, default=1000)
    parser.add_argument("--candidates", type=int, default=100_000)
    arguments = parser.parse_args()
    corpus = Corpus.read([arguments.corpus])
    pairs = spread(corpus.test, arguments.posts)
    candidates = list({pair.reply: pair for pair in corpus.train}.values())[: arguments.candidates]
    product.report("candidates", count=len(candidates))
    with tempfile.TemporaryDirectory() as folder:
        work, os.environ["XDG_CACHE_HOME"] = Path(folder), folder
        write_pairs(work / "candidates.jsonl", candidates)
        on_the_command_line(arguments.corpus, arguments.model, pairs, work)
        in_python(rejoinder.load(arguments.model), pairs, work / "candidates.jsonl")
        if not arguments.no_training:
            beside_a_busy_process(arguments.corpus, work)


if __name__ == "__main__":
    main()
