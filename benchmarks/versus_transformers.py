"""The pretrained backbone beside Trainer with PEFT, TRL's RLOO trainer and `generate`, on the same tokens.

python benchmarks/versus_transformers.py CORPUS WORK --peer peer/bin/python [--backbone NAME]

The peer tries each of its settings once, and then runs with the fastest.
"""

import argparse
import json
import os
import statistics
import subprocess
import time
from collections.abc import Callable
from dataclasses import replace
from itertools import islice
from pathlib import Path

import numpy as np
import safetensors.torch
from product import report

import rejoinder
from rejoinder.corpus.batches import Batch, random_batches, shuffled_batches, spread
from rejoinder.corpus.splits import Corpus
from rejoinder.models.kinds import USUAL_BASE
from rejoinder.training.likelihood import LikelihoodObjective
from rejoinder.training.objective import Objective, Progress
from rejoinder.training.policy import Policy, frozen_copy
from rejoinder.training.reinforcement import Learner, PolicyObjective
from rejoinder.training.rewards import Reward, whole_reply
from rejoinder.training.updates import Updater

LONGEST = 32  # tokens in a written reply
ATTENTIONS = [{"attention": "sdpa"}, {"attention": "eager"}]


def steps(objective: Objective, batches: list[Batch], settings: object) -> dict[str, float]:
    """Seconds for all but the first."""
    updater, ends = Updater(objective.weights["reply"], settings), []
    for batch in batches:
        updater.apply(updater.gradients(objective.losses(batch, Progress(0, 0)).losses["reply"], False), 0.01)
        ends.append(time.perf_counter())
    return {"seconds": ends[-1] - ends[0]}


def variety(pairs: list[rejoinder.Pair]) -> np.ndarray:
    """A reward that costs nothing, so that only the step is timed."""
    return np.array([len(set(pair.reply.split())) / (1 + len(pair.reply.split())) for pair in pairs])


class Race:
    def __init__(self, bot: rejoinder.Bot, corpus: Corpus, peer: subprocess.Popen, adapter: Path) -> None:
        self.bot, self.corpus, self.peer, self.model = bot, corpus, peer, bot.model
        backbone, self.generator = self.model.backbone, np.random.default_rng(0)
        weights = backbone.base.lora.for_peft(backbone.weights)
        safetensors.torch.save_file({name: weight.clone() for name, weight in weights.items()}, adapter)
        self.job = {"base": backbone.origin.name, "rank": self.model.settings.lora.rank, "adapter": str(adapter)}
        self.job |= {"longest": LONGEST, "end": backbone.tokenizer.prompt.end}
        self.train = self.model.codec.batch(spread(corpus.train, 2000))[0]

    def run(self, name: str, count: int, ours: Callable[[], dict], job: dict, forms: list[dict]) -> None:
        def theirs(form: dict) -> dict[str, float]:
            print(json.dumps(self.job | job | form), file=self.peer.stdin, flush=True)
            return json.loads(self.peer.stdout.readline())

        tried = [theirs(form) for form in forms]
        best = min(range(len(forms)), key=lambda place: tried[place]["seconds"])
        rounds = [(ours(), theirs(forms[best]) if number else tried[best]) for number in range(3)]
        own, peer = (
            {key: statistics.median(r[side][key] for r in rounds) for key in rounds[0][side]} for side in (0, 1)
        )
        rates = {"a_second": count / own["seconds"], "peer_a_second": count / peer["seconds"]}
        seconds = [form | found for form, found in zip(forms, tried, strict=True)]
        report(name, **rates, ratio=peer["seconds"] / own["seconds"], own=own, peer=peer, tried=seconds)

    def prompts(self, batch: Batch) -> list[list[int]]:
        tokenizer = self.model.codec.tokenizer
        return [tokenizer.prompt.around(tokenizer.base_ids[post].tolist()) for post in batch.posts]

    def anchor(self) -> LikelihoodObjective:
        return LikelihoodObjective(
            frozen_copy(self.model.backbone), self.train, self.model.settings.training, self.generator
        )

    def likelihood(self) -> None:
        settings, base_ids = self.model.settings.training, self.model.codec.tokenizer.base_ids
        batches = list(islice(shuffled_batches(self.train, settings.batch_tokens, self.generator), 7))
        rows = [list(zip(self.prompts(b), (base_ids[r].tolist() for r in b.replies), strict=True)) for b in batches]
        job, pairs = {"work": "likelihood", "batches": rows}, sum(map(len, batches[1:]))
        self.run("pairs trained", pairs, lambda: steps(self.anchor(), batches, settings), job, ATTENTIONS)

    def policy(self) -> None:
        """Without the likelihood term, which the peer lacks."""
        model, settings = self.model, replace(self.model.settings.coherence, likelihood=0.0)
        batches = list(islice(random_batches(self.train, settings.posts, self.generator), 4))

        def ours() -> dict[str, float]:
            anchor, rewards = self.anchor(), [Reward(whole_reply(variety, model.codec))]
            policy = Policy(anchor.backbone, model.codec, rewards, settings, model.summary["reply_tokens"])
            learner = Learner(policy, anchor, None, LONGEST, lambda batch: batch)
            return steps(PolicyObjective({"reply": learner}), batches, model.settings.training)

        prompts = [prompt for batch in batches for prompt in self.prompts(batch)]
        job = {"work": "policy", "prompts": prompts, "posts": settings.posts, "samples": settings.samples}
        self.run("policy steps", len(batches) - 1, ours, job, ATTENTIONS)

    def replies(self) -> None:
        pairs, codec = spread(self.corpus.test, 128), self.model.codec
        for decoding in ("greedy", "sample"):

            def ours(decoding: str = decoding) -> dict[str, float]:
                started = time.perf_counter()
                found = self.bot.reply_many(pairs, decoding=decoding, seed=0)
                seconds, texts = time.perf_counter() - started, [replies[0].text for replies in found]
                return {"seconds": seconds, "tokens": np.mean([*map(len, codec.tokenizer.encode(texts))])}

            job = {"work": "replies", "decoding": decoding, "prompts": self.prompts(codec.batch(pairs)[0])}
            forms = [{"attention": "sdpa", "batch": 32}, *(form | {"batch": 64} for form in ATTENTIONS)]
            self.run(f"replies, {decoding}", len(pairs), ours, job, forms)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("work", type=Path, help="gets a briefly trained model, unless it holds one")
    parser.add_argument("--peer", required=True, help="a Python with torch, transformers, peft and trl")
    parser.add_argument("--backbone", default=USUAL_BASE)
    parser.add_argument("--races", nargs="+", default=["likelihood", "policy", "replies"])
    arguments = parser.parse_args()
    corpus, folder = Corpus.read([arguments.corpus]), arguments.work / "model"
    if not folder.exists():
        options = {"functions": "none", "reward": "none", "config": {"text": {"no_repeat": 0, "reply_window": LONGEST}}}
        rejoinder.train(corpus, out=folder, backbone=arguments.backbone, steps=30, **options)
    command = [arguments.peer, Path(__file__).with_name("transformers_peer.py")]
    usual = {name: value for name, value in os.environ.items() if name != "OMP_WAIT_POLICY"}  # spinning is faster
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, env=usual) as peer:
        race = Race(rejoinder.load(folder), corpus, peer, arguments.work / "adapter.safetensors")
        for name in arguments.races:
            getattr(race, name)()


if __name__ == "__main__":
    main()
