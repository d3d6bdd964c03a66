"""The default recipe against likelihood alone at equal time, on 1,000 test posts.

python benchmarks/coherence.py CORPUS WORK

A model that is already in the folder WORK is used as it is.
"""

import argparse
from pathlib import Path

import product
from judging import answers, judged

import rejoinder
from rejoinder.corpus.batches import spread
from rejoinder.corpus.splits import Corpus
from rejoinder.evaluation.baselines import nearest_replies


def targets(figures: dict[str, dict[str, float]]) -> dict[str, bool]:
    ours, chosen, baseline, human, nearest = map(figures.get, ("default", "candidates", "baseline", "human", "nearest"))
    met = {
        "distinct-2": ours["distinct_2"] >= min(3 * baseline["distinct_2"], 0.7 * human["distinct_2"]),
        "top-10 share": ours["top_10_share"] <= 0.08,
        "lift": ours["lift"] >= 2 * baseline["lift"] and ours["lift"] > nearest["lift"],
        "lift with candidates": chosen["lift"] >= 1.5 * nearest["lift"],
        "length": max(ours["length"], chosen["length"]) <= human["length"],
        "copy rate": ours["copy_rate"] <= human["copy_rate"] + 0.03,
    }
    return met | ({"fluency": ours["fluency"] >= human["fluency"]} if "fluency" in ours else {})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--minutes", type=float, default=20)
    parser.add_argument("--split", choices=["valid", "test"], default="test")
    arguments = parser.parse_args()
    work = arguments.work
    for name, options in {"default": [], "baseline": ["--reward", "none"]}.items():
        if not (work / name).exists():
            product.run("train", arguments.corpus, "--out", work / name, "--minutes", arguments.minutes, *options)
    corpus, bot = Corpus.read([arguments.corpus]), rejoinder.load(work / "default")
    pairs = spread(getattr(corpus, arguments.split), 1000)
    replies = {
        "baseline": answers(rejoinder.load(work / "baseline"), pairs, decoding="beam"),
        "default": answers(bot, pairs),
        "candidates": answers(bot, pairs, candidates=corpus.train),
        "nearest": nearest_replies(corpus.train, [pair.post for pair in pairs]),
        "human": [pair.reply for pair in pairs],
    }
    rows = judged(pairs, replies, work / "replies.jsonl")
    product.report("targets met", **targets({name: row.measures for name, row in rows.items()}))


if __name__ == "__main__":
    main()
