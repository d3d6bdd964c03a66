"""The pretrained backbone on 2,000 pairs, beside the LSTM on more and more, on the same test posts.

python benchmarks/small_corpus.py CORPUS WORK [--posts 400]

A model that is already in the folder WORK is used as it is.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np
from judging import answers, judged
from product import report

import rejoinder
from rejoinder.coherence.likelihood import LikelihoodScorer
from rejoinder.corpus.batches import spread
from rejoinder.corpus.splits import Corpus
from rejoinder.evaluation.measures import bits_per_character
from rejoinder.models.kinds import USUAL_BASE

RUNS = {  # the backbone, training pairs and minutes
    "pretrained": (USUAL_BASE, 2000, 15),
    "lstm-2000": ("lstm", 2000, 1),
    "lstm-6000": ("lstm", 6000, 2),
    "lstm-20000": ("lstm", 20_000, 4),
    "lstm-all": ("lstm", 10**9, 10),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--posts", type=int, default=400)
    parser.add_argument("--split", choices=["valid", "test"], default="test")
    arguments = parser.parse_args()
    corpus, replies = Corpus.read([arguments.corpus]), {}
    pairs = spread(getattr(corpus, arguments.split), arguments.posts)
    for name, (backbone, count, minutes) in RUNS.items():
        if not (folder := arguments.work / name).exists():
            smaller = replace(corpus, train=spread(corpus.train, count))
            rejoinder.train(smaller, out=folder, backbone=backbone, minutes=minutes)
        bot = rejoinder.load(folder)
        log_probs = LikelihoodScorer(bot.model)([pair._replace(reply_function=None) for pair in pairs])
        bits = bits_per_character(log_probs, [pair.reply for pair in pairs])(np.ones(len(pairs)))
        report(name, bits_per_character=bits, megabytes=sum(path.stat().st_size for path in folder.iterdir()) / 1e6)
        replies[name] = answers(bot, pairs)
    replies["human"] = [pair.reply for pair in pairs]
    judged(pairs, replies, arguments.work / "replies.jsonl", involved=[USUAL_BASE])


if __name__ == "__main__":
    main()
