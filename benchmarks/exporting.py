"""An exported LSTM beside its original: size, time and memory to a first reply, speed, perplexity and steering.

python benchmarks/exporting.py CORPUS MODEL [--python LIGHT_VENV/bin/python]

The first reply is timed as a whole command. `--python` names the interpreter of a light install to run it with.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import mean, median

import product

import rejoinder
from rejoinder.corpus.batches import spread
from rejoinder.corpus.splits import Corpus

MEASURES = ("perplexity", "function_accuracy", "bleu", "distinct_2")


def first_reply(python: str, model: Path, post: str) -> tuple[float, float]:
    """Seconds and peak MiB. A child's peak counts its parent's at the fork, so call this before loading anything."""
    started = time.perf_counter()
    with subprocess.Popen([python, "-m", "rejoinder", "reply", model, post], stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"reply failed on {model}")
    return time.perf_counter() - started, usage.ru_maxrss / 1024


def speed(bot: rejoinder.Bot, posts: list[str], decoding: str) -> list[str]:
    bot.reply_many(posts[:100], decoding=decoding)
    alone, seconds = [], []
    for post in posts[:200]:
        started = time.perf_counter()
        alone.append(bot.reply(post, n=3, decoding=decoding)[0].text)
        seconds.append(time.perf_counter() - started)
    together = [found[0].text for found in bot.reply_many(posts[:200], n=3, decoding=decoding)]
    started = time.perf_counter()
    replies = bot.reply_many(posts, decoding=decoding)
    product.report(
        "speed",
        model=bot.name,
        decoding=decoding,
        posts_per_second=len(posts) / (time.perf_counter() - started),
        median_ms_for_three=1000 * median(seconds),
        same_alone_as_in_a_batch=mean(map(str.__eq__, alone, together)),
    )
    return [found[0].text for found in replies]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("model", type=Path)
    parser.add_argument("--python", default=sys.executable)
    parser.add_argument("--post", default="I just got back from Lisbon")
    parser.add_argument("--posts", type=int, default=1000)
    parser.add_argument("--rounds", type=int, default=5)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folders = arguments.model, Path(scratch) / "exported"
        product.report("seconds to export", seconds=product.run("export", folders[0], "--out", folders[1]))
        for folder, python in zip(folders, (sys.executable, arguments.python), strict=True):
            runs = [first_reply(python, folder, arguments.post) for _ in range(arguments.rounds)]
            seconds, memory = zip(*runs, strict=True)
            size = sum(path.stat().st_size for path in folder.iterdir()) / 1e6
            product.report("first reply", model=str(folder), mb=size, seconds=median(seconds), peak_mib=max(memory))

        corpus, bots = Corpus.read([arguments.corpus]), list(map(rejoinder.load, folders))
        posts = [pair.post for pair in spread(corpus.test, arguments.posts)]
        for decoding in ("best", "beam"):
            replies = [speed(bot, posts, decoding) for bot in bots]
            product.report("replies unchanged by export", decoding=decoding, share=mean(map(str.__eq__, *replies)))
        for row in rejoinder.evaluate(bots, data=corpus, limit=arguments.posts, hits=False, quiet=True)[:2]:
            figures = {name: row.measures[name] for name in MEASURES if name in row.measures}
            differences = {name: row.differences[name] for name in figures if name in row.differences}
            product.report("quality", model=row.name, **figures, paired_differences=differences)


if __name__ == "__main__":
    main()
