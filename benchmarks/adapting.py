"""How long `adapt` takes on 16 examples and on 1,000, as a whole command and in Python.

python benchmarks/adapting.py CORPUS MODEL [--function question.tag]

The examples are the training pairs to which the built-in labeller gives that function. It is taught under a new name.
"""

import argparse
import tempfile
import time
from pathlib import Path
from statistics import median

import product

import rejoinder
from rejoinder.corpus.batches import spread
from rejoinder.corpus.splits import Corpus
from rejoinder.corpus.writers import write_pairs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("model", type=Path)
    parser.add_argument("--function", default="question.tag")
    parser.add_argument("--examples", type=int, nargs="+", default=[16, 1000])
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    pairs, bot = spread(Corpus.read([arguments.corpus]).train, 150_000), rejoinder.load(arguments.model)
    labels = rejoinder.label([pair.reply for pair in pairs])
    pool = [
        rejoinder.Pair(*p[:2]) for p, label in zip(pairs, labels, strict=True) if label.function == arguments.function
    ]
    with tempfile.TemporaryDirectory() as folder:
        path, out = Path(folder) / "examples.jsonl", Path(folder) / "model"
        command = ["adapt", arguments.model, path, "--function", "new", "--out", out, "--force"]
        for count, rounds in zip(arguments.examples, [arguments.rounds, 1, 1], strict=False):
            seconds = []
            for draw in range(rounds):
                write_pairs(path, spread(pool[draw::rounds], count))
                seconds.append(product.run(*command))
            lending, started = product.run(*command, "--data", arguments.corpus), time.perf_counter()
            report = bot.adapt(path, function="new").taught["new"]
            times = {"command": median(seconds), "slowest": max(seconds), "with_data": lending}
            product.report("seconds to adapt", **times, python=time.perf_counter() - started, **report)


if __name__ == "__main__":
    main()
