"""Training runs, made both alone and under torchrun."""

import sys
from pathlib import Path

import rejoinder
from rejoinder.training.journal import PROGRESS, Journal

# Plain SGD in fp32 without dropout, so that a wrong scale or share would show in the weights.
EXACT = {
    "model": {"embedding": 16, "encoder": 16, "decoder": 24},
    "training": {
        "optimizer": "sgd",
        "rate": 0.5,
        "clip": 1000.0,
        "dropout": 0.0,
        "precision": "fp32",
        "validation_pairs": 8,
    },
    "meta": {"share": 1.0, "rate": 0.5, "support": 4, "query": 4},
    "coherence": {"posts": 5},
}
COMPARED = {
    "mle": {},
    "maml": {"method": "maml"},
    "sml": {"method": "sml"},
    "one task a step": {"method": "sml", "config": EXACT | {"meta": EXACT["meta"] | {"tasks_a_step": 1}}},
}
EVERY_OBJECTIVE = {"reward": "bilinear+dual+adversarial", "steps": 12}


def train(corpus, out=None, **options):
    return rejoinder.train(corpus, out=out, **{"steps": 5, "reward": "none", "config": EXACT, "quiet": True} | options)


def train_with_a_stop(corpus, out, **options):
    keep = Journal.keep

    def keep_and_stop(self, name, tree):
        keep(self, name, tree)
        if name == PROGRESS and tree["place"] == 7 and tree["loop"] and tree["loop"]["tally"]["steps"] == 2:
            raise KeyboardInterrupt

    Journal.keep, Journal.is_due = keep_and_stop, lambda self: self.folder is not None
    try:
        train(corpus, out, **options)
    except KeyboardInterrupt:
        return train(corpus, out, **options)
    raise AssertionError("It was never stopped.")


if __name__ == "__main__":
    corpus, folder = map(Path, sys.argv[1:])
    for name, options in COMPARED.items():
        train(corpus, folder / name, **options)
    train(corpus, folder / "timed", steps=None, minutes=0.04)
    train(corpus, folder / "whole", **EVERY_OBJECTIVE)
    train_with_a_stop(corpus, folder / "stopped", **EVERY_OBJECTIVE)
