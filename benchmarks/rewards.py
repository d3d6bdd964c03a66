"""What each reward adds to a trained model, against a control that spends the same time on likelihood.

python benchmarks/rewards.py CORPUS MODEL WORK

It measures on validation posts, since the default is chosen by it. A model that is already in WORK is used as it is.
"""

import argparse
from pathlib import Path

import product
from judging import answers, judged

import rejoinder
from rejoinder.corpus.batches import spread
from rejoinder.corpus.splits import Corpus

RUNS = {
    "control": {"reward": "none"},
    **{name: {"reward": name} for name in ("cosine", "bilinear", "match-pyramid", "backward", "dual", "adversarial")},
    "coherence": {"reward": "coherence"},
    "best-of-n": {"reward": "coherence", "config": {"coherence": {"update": "best-of-n"}}},
    "topic+backward": {"reward": "topic+backward"},
}
ALSO_DECODED_WITH_BEST = ("control", "coherence", "best-of-n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("model", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--minutes", type=float, default=1.5)
    parser.add_argument("--posts", type=int, default=1000)
    arguments = parser.parse_args()
    corpus, work = Corpus.read([arguments.corpus]), arguments.work
    for name, options in RUNS.items():
        if not (work / name).exists():
            rejoinder.reinforce(arguments.model, corpus, out=work / name, minutes=arguments.minutes, **options)
    pairs, bots = spread(corpus.valid, arguments.posts), {name: rejoinder.load(work / name) for name in RUNS}
    for name, bot in bots.items():
        product.report("run", name=name, summary=bot.model.summary, last=bot.model.log[-1])
    beams = {name: answers(bot, pairs, decoding="beam") for name, bot in bots.items()}
    judged(pairs, beams | {"mmi": answers(bots["control"], pairs, decoding="mmi")}, work / "beam.jsonl")
    judged(pairs, {f"{name}, best": answers(bots[name], pairs) for name in ALSO_DECODED_WITH_BEST}, work / "best.jsonl")


if __name__ == "__main__":
    main()
