"""The pretrained backbone beside Trainer with PEFT, TRL's RLOO trainer and `generate`, on the same tokens.

python benchmarks/versus_transformers.py CORPUS WORK --peer peer/bin/python [--backbone NAME]

The peer tries each of its settings once, and then runs with the fastest.
"""

import argparse
import json
import statistics
import subprocess
import time
from collections.abc import Callable
from dataclasses import replace
from itertools import islice
from pathlib import Path

import numpy as np
import safetensors.torch
from product import PEER_ENVIRONMENT, report

import rejoinder
from rejoinder.corpus.batches import Batch, spread
from rejoinder.corpus.splits import Corpus
from rejoinder.corpus.streams import random_batches, shuffled_batches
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


def ask(peer: subprocess.Popen, job: dict) -> dict[str, float]:
    print(json.dumps(job), file=peer.stdin, flush=True)
    return json.loads(peer.stdout.readline())


def starting_bot(corpus: Corpus, backbone: str, work: Path, peer: subprocess.Popen) -> rejoinder.Bot:
    """Both sides start from one base that has learned to reply briefly, so both write the same replies."""
    config = {"text": {"no_repeat": 0, "reply_window": LONGEST}, "training": {"validation_pairs": 16}}
    options = {"functions": "none", "reward": "none", "config": config}
    if not (work / "base").exists():
        model = rejoinder.train(corpus, backbone=backbone, steps=30, **options).model
        weights = model.backbone.base.lora.for_peft(model.backbone.weights)
        safetensors.torch.save_file({name: weight.clone() for name, weight in weights.items()}, work / "adapter")
        paths = {"adapter": str(work / "adapter"), "out": str(work / "base")}
        ask(peer, {"work": "merge", "base": backbone, "rank": model.settings.lora.rank, **paths})
    config["training"]["rate"] = 1e-7
    return rejoinder.train(corpus, backbone=work / "base", steps=1, quiet=True, **options)


class Race:
    def __init__(self, bot: rejoinder.Bot, corpus: Corpus, peer: subprocess.Popen) -> None:
        self.bot, self.corpus, self.peer, self.model = bot, corpus, peer, bot.model
        self.generator, self.train = np.random.default_rng(0), bot.model.codec.batch(spread(corpus.train, 2000))[0]
        self.job = {"base": bot.model.backbone.origin.name, "rank": bot.model.settings.lora.rank}
        self.job |= {"longest": LONGEST, "end": bot.model.codec.tokenizer.prompt.end}

    def run(self, name: str, count: int, ours: Callable[[], dict], job: dict, forms: list[dict]) -> None:
        def theirs(form: dict) -> dict[str, float]:
            return ask(self.peer, self.job | job | form)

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
        batches = list(islice(random_batches(self.train, settings.posts, self.generator), 3))

        def ours() -> dict[str, float]:
            anchor, rewards = self.anchor(), [Reward(whole_reply(variety, model.codec))]
            policy = Policy(anchor.backbone, model.codec, rewards, settings, model.summary["reply_tokens"])
            learner = Learner(policy, anchor, None, LONGEST, lambda batch: batch)
            return steps(PolicyObjective({"reply": learner}), batches, model.settings.training)

        prompts = [prompt for batch in batches for prompt in self.prompts(batch)]
        job = {"work": "policy", "prompts": prompts, "posts": settings.posts, "samples": settings.samples}
        self.run("policy steps", len(batches) - 1, ours, job, ATTENTIONS[1:])

    def replies(self) -> None:
        pairs, codec = spread(self.corpus.test, 96), self.model.codec
        for decoding in ("greedy", "sample"):

            def ours(decoding: str = decoding) -> dict[str, float]:
                started = time.perf_counter()
                found = self.bot.reply_many(pairs, decoding=decoding, seed=0)
                seconds, texts = time.perf_counter() - started, [replies[0].text for replies in found]
                return {"seconds": seconds, "tokens": np.mean([*map(len, codec.tokenizer.encode(texts))])}

            job = {"work": "replies", "decoding": decoding, "prompts": self.prompts(codec.batch(pairs)[0])}
            forms = [{"attention": "sdpa", "batch": 32}, {"attention": "eager", "batch": 48}]
            self.run(f"replies, {decoding}", len(pairs), ours, job, forms)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("work", type=Path, help="a folder that gets a briefly trained base, unless it holds one")
    parser.add_argument("--peer", required=True, help="a Python with torch, transformers, peft and trl")
    parser.add_argument("--backbone", default=USUAL_BASE)
    parser.add_argument("--races", nargs="+", default=["likelihood", "policy", "replies"])
    arguments = parser.parse_args()
    corpus = Corpus.read([arguments.corpus])
    command = [arguments.peer, Path(__file__).with_name("transformers_peer.py")]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, env=PEER_ENVIRONMENT
    ) as peer:
        race = Race(starting_bot(corpus, arguments.backbone, arguments.work, peer), corpus, peer)
        for name in arguments.races:
            getattr(race, name)()


if __name__ == "__main__":
    main()
