"""The scorers that need no training, against people's ratings and against replies written to fool a scorer.

python benchmarks/ratings.py gupta.jsonl holistic.jsonl --contests dailydialog_plusplus.jsonl.gz

Odd rows are reported. The even ones were for choosing settings.
"""

import argparse
import gzip
import json
import time
from pathlib import Path

import numpy as np
from product import report
from scipy import stats

import rejoinder
from rejoinder.corpus.batches import spread
from rejoinder.settings import PRETRAINED_SCORERS

CONTESTS = 250
RIVALS = {
    "adversarial": lambda row, turn: row["adversarial_negatives"][turn],
    "random": lambda row, turn: row["random_negatives"][turn],
    "echo": lambda row, turn: row["post"],
    "echo and a stock phrase": lambda row, turn: f"{row['post']} That sounds interesting, tell me more.",
}


def odd_rows(path: Path) -> list[dict]:
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as file:
        return list(map(json.loads, file))[1::2]


def agreement(path: Path, **options: object) -> None:
    rows, started = odd_rows(path), time.perf_counter()
    scores = rejoinder.score([(row["post"], row["reply"]) for row in rows], **options)
    speed, both = len(rows) / (time.perf_counter() - started), (scores, [row["rating"] for row in rows])
    found = stats.bootstrap(both, lambda a, b: stats.spearmanr(a, b)[0], paired=True, n_resamples=1000, rng=0)
    figures = {"spearman": stats.spearmanr(*both)[0], "interval": list(found.confidence_interval)}
    report("agreement", **options, file=path.name, rows=len(rows), **figures, pairs_a_second=speed)


def contests(path: Path, **options: object) -> None:
    """Each post has five replies of each kind, which take turns."""
    rows = spread(odd_rows(path), CONTESTS)
    writers = [lambda row, turn: row["positives"][turn], *RIVALS.values()]
    pairs = [(row["post"], write(row, number % 5)) for number, row in enumerate(rows) for write in writers]
    good, *rivals = np.reshape(rejoinder.score(pairs, **options), (len(rows), -1)).T
    for name, scores in zip(RIVALS, rivals, strict=True):
        wins = stats.binomtest(int((good > scores).sum()), len(rows))
        report("good reply wins", **options, against=name, share=wins.statistic, interval=list(wins.proportion_ci()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ratings", type=Path, nargs="*")
    parser.add_argument("--contests", type=Path)
    parser.add_argument("--scorers", nargs="+", default=PRETRAINED_SCORERS)
    parser.add_argument("--language-model")
    arguments = parser.parse_args()
    for scorer in arguments.scorers:
        options = {"scorer": scorer, "language_model": arguments.language_model}
        rejoinder.score([("Ready?", "Yes.")], **options)
        for path in arguments.ratings:
            agreement(path, **options)
        if arguments.contests:
            contests(arguments.contests, **options)


if __name__ == "__main__":
    main()
