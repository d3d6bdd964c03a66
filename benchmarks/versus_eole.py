"""rejoinder against tuned eole, on the same token sequences and with no function labels.

python benchmarks/versus_eole.py CORPUS --eole VENV/bin/python --work FOLDER
"""

import argparse
import math
import time
from dataclasses import replace
from pathlib import Path
from statistics import median

import eole_peer
import numpy as np
import product

import rejoinder
from rejoinder.coherence.likelihood import LikelihoodScorer
from rejoinder.corpus.splits import Corpus
from rejoinder.corpus.tokenizer import END
from rejoinder.models.hardware import choose_device, choose_dtype

SHARES_OF_EOLES_TIME = [1 / 10, 1 / 8, 1 / 6, 1 / 4, 1 / 3, 1 / 2, 1]
ROUNDS = 3


class Comparison:
    def __init__(self, corpus: Path, eole: Path, work: Path, seconds: float) -> None:
        self.corpus, self.eole, self.work, self.seconds = corpus, eole, work, seconds
        self.bf16 = choose_dtype("auto", choose_device("cpu")).itemsize == 2
        pairs = Corpus.read([corpus])
        self.codec = rejoinder.train(pairs, steps=1, reward="none", functions="none", quiet=True).model.codec
        # eole would give a cut reply an end token, so only whole replies are validated on.
        whole = zip(pairs.valid, self.codec.batch(pairs.valid)[0].replies, strict=True)
        self.valid = [pair for pair, tokens in whole if tokens[-1] == END][::2]
        self.posts = [pair.post for pair in pairs.test[:2000]]
        work.mkdir(parents=True, exist_ok=True)
        eole_peer.write_vocabulary(work, len(self.codec.tokenizer))
        eole_peer.write_tokens(work, "posts", self.codec.posts(self.posts))
        for split, chosen in [("train", pairs.train), ("valid", self.valid)]:
            batch, _ = self.codec.batch(chosen)
            eole_peer.write_tokens(work, f"{split}.post", batch.posts)
            eole_peer.write_tokens(work, f"{split}.reply", (tokens[tokens != END] for tokens in batch.replies))

    def convergence(self) -> None:
        """Whole commands on both sides, except that eole is not charged for validating."""
        trial = self._eole("trial", eole_peer.FASTEST, steps=70).reports
        steps = round((self.seconds - trial[0][0]) / (trial[-1][0] - trial[0][0]) * 60)
        curve = self._eole("eole", eole_peer.FASTEST, steps // 10 * 10, validations=10).curve
        seconds, perplexities = np.array(curve).T
        goal = 1.01 * perplexities.min()
        reached = float(np.interp(-goal, -np.minimum.accumulate(perplexities), seconds))
        product.report(
            "eole's run", recipe=vars(eole_peer.FASTEST), steps=steps, curve=curve, goal=goal, reached=reached
        )
        # The schedule fills its budget, so each budget is a run of its own.
        for share in SHARES_OF_EOLES_TIME:
            runs = [self._timed_perplexity(share * reached, seed=0)]
            if runs[0][1] <= goal:
                runs += [self._timed_perplexity(share * reached, seed) for seed in range(1, ROUNDS)]
            took, perplexity = map(median, zip(*runs, strict=True))
            product.report("time to goal", share=took / reached, met=bool(perplexity <= goal), runs=runs)
            if perplexity <= goal:
                return

    def training(self) -> None:
        """eole's first ten steps, which include loading the data, are left out. Neither side uses dropout."""
        speeds: dict[str, list[float]] = {"eole": [], "rejoinder": [], "rejoinder, no shortlist": []}
        for _ in range(ROUNDS):
            reports = self._eole("published", replace(eole_peer.PUBLISHED, dropout=0.0), steps=40).reports
            speeds["eole"].append(
                np.average([speed for _, speed in reports[1:]], weights=np.diff([t for t, _ in reports]))
            )
            for name, shortlist, steps in [("rejoinder", "true", 40), ("rejoinder, no shortlist", "false", 20)]:
                config = f'preset = "seq2seq-att"\ntraining.shortlist = {shortlist}'
                speeds[name].append(
                    product.tokens_per_second(self._train("attention", "--steps", steps, config=config))
                )
        ratios = {name: median(values) / median(speeds["eole"]) for name, values in speeds.items()}
        product.report("training tokens per second", speeds=speeds, ratios=ratios)

    def decoding(self) -> None:
        """Needs the eole model that `convergence` left. Ours gets its sizes: 256 units everywhere."""
        config = "[model]\nembedding = 256\nencoder = 256\ndecoder = 256"
        bot = rejoinder.load(self._train("same-size", "--minutes", 1.25, config=config), device="cpu")
        bot.reply_many(self.posts[:50], decoding="beam")
        ours, theirs = [], []
        for _ in range(ROUNDS):
            theirs.append(eole_peer.decode(self.eole, self.work, "eole", batch=200, bf16=self.bf16))
            started = time.perf_counter()
            replies = [found[0].text for found in bot.reply_many(self.posts, decoding="beam")]
            speed = len(replies) / (time.perf_counter() - started)
            ours.append((speed, np.mean([len(tokens) for tokens in self.codec.tokenizer.encode(replies)])))
        ratio = median(ours)[0] / median(theirs)[0]
        product.report("replies per second, and their tokens", eole=theirs, rejoinder=ours, ratio=ratio)

    def _eole(self, name: str, recipe: eole_peer.Recipe, steps: int, validations: int = 0) -> eole_peer.Run:
        return eole_peer.train(self.eole, self.work, name, recipe, steps, validations, self.bf16)

    def _train(self, name: str, *options: object, config: str = "") -> Path:
        product.train(self.corpus, self.work / name, "--functions", "none", "--device", "cpu", *options, config=config)
        return self.work / name

    def _timed_perplexity(self, budget: float, seed: int) -> tuple[float, float]:
        started = time.perf_counter()
        folder = self._train("default", "--minutes", budget / 60, "--seed", seed)
        seconds, model = time.perf_counter() - started, rejoinder.load(folder).model
        if model.codec.tokenizer.to_json() != self.codec.tokenizer.to_json():
            raise RuntimeError("The two sides have different tokens.")
        prefixes = LikelihoodScorer(model).prefixes(self.valid)
        return seconds, math.exp(-sum(scores[-1] for scores in prefixes) / sum(map(len, prefixes)))


def main() -> None:
    measures = ["convergence", "training", "decoding"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--eole", type=Path, required=True, help="a Python that has eole 0.6.4 and aiohttp")
    parser.add_argument("--work", type=Path, required=True, help="a folder for token files and models")
    parser.add_argument("--seconds", type=float, default=600, help="for eole to converge in")
    parser.add_argument("--measures", nargs="+", choices=measures, default=measures)
    arguments = parser.parse_args()
    comparison = Comparison(arguments.corpus, arguments.eole.absolute(), arguments.work.absolute(), arguments.seconds)
    for measure in arguments.measures:
        getattr(comparison, measure)()


if __name__ == "__main__":
    main()
