"""The built-in labeller's agreement with labelled sentences, and its speed.

python benchmarks/labeller.py --labelled en.jsonl zh.jsonl --rows odd --corpora selfdialogue weibo
"""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from product import report, run
from scipy.stats import binomtest

import rejoinder
from rejoinder.corpus.batches import spread
from rejoinder.corpus.splits import Corpus

ROWS = {"all": slice(None), "even": slice(0, None, 2), "odd": slice(1, None, 2)}
# In a process of its own, so that no word is remembered from an earlier run.
TIMED_CALL = """
import sys, time, rejoinder
texts = open(sys.argv[1], encoding="utf-8").read().splitlines()
label, started = rejoinder.label, time.perf_counter()
label(texts)
print(time.perf_counter() - started)
"""


def agreement(path: Path, rows: str) -> None:
    """Each line has `text`, `function`, and a `sample` that is "random" where it was drawn at random."""
    records = [json.loads(line) for line in path.read_text("utf-8").splitlines()][ROWS[rows]]
    wanted = np.array([record["function"] for record in records])
    agreed = wanted == [label.function for label in rejoinder.label([record["text"] for record in records])]
    random = agreed[[record["sample"] == "random" for record in records]]
    recalls = {function: agreed[wanted == function].mean() for function in sorted(set(wanted))}
    interval = binomtest(int(random.sum()), len(random)).proportion_ci(method="wilson")
    figures = {"random": len(random), "accuracy": random.mean(), "interval": list(interval)}
    report(
        "agreement", file=path.name, rows=len(records), **figures, mean_recall=np.mean([*recalls.values()]), **recalls
    )


def speed(corpus: Path) -> None:
    """On different replies only, since a repeated one is looked up."""
    replies = dict.fromkeys(" ".join(pair.reply.split()) for pair in Corpus.read([corpus]).train)
    with tempfile.TemporaryDirectory() as folder:
        for count in (100, 100_000):
            texts, path = spread(list(replies), count), Path(folder) / "texts.txt"
            path.write_text("\n".join(texts) + "\n", "utf-8")
            command = statistics.median(run("label", path, "--json") for _ in range(3))
            call = statistics.median(
                float(subprocess.check_output([sys.executable, "-c", TIMED_CALL, path])) for _ in range(3)
            )
            rates = {"python_a_second": len(texts) / call, "command_a_second": len(texts) / command}
            report("speed", corpus=corpus.name, texts=len(texts), command_seconds=command, **rates)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--labelled", type=Path, nargs="*", default=[])
    parser.add_argument("--rows", choices=ROWS, default="all", help="counted from 0")
    parser.add_argument("--corpora", type=Path, nargs="*", default=[])
    arguments = parser.parse_args()
    for path in arguments.labelled:
        agreement(path, arguments.rows)
    for corpus in arguments.corpora:
        speed(corpus)


if __name__ == "__main__":
    main()
