"""A second-order meta step, beside `higher` around plain PyTorch modules of the same sizes.

python benchmarks/versus_higher.py CORPUS --higher peer/bin/python
"""

import argparse
import json
import statistics
import subprocess
import tempfile
import time
from itertools import islice
from pathlib import Path

import numpy as np
import torch
from product import PEER_ENVIRONMENT, report

import rejoinder
from rejoinder.corpus.splits import Corpus
from rejoinder.models.lstm.levels import cluster_bounds
from rejoinder.models.tasks import initial_structure
from rejoinder.training.meta import Episode, Episodes, Learner
from rejoinder.training.updates import Updater

STEPS, WARM_UP = 22, 2


def seconds_a_step(learner: Learner, steps: list[list[Episode]]) -> float:
    updater, times = Updater({**learner.backbone.weights, **learner.structure}, learner.settings.training), []
    for episodes in steps:
        started = time.perf_counter()
        loss = torch.stack([learner.loss(episode, second_order=True) for episode in episodes]).mean()
        updater.apply(updater.gradients(loss, keep_graph=False), 0.1)
        times.append(time.perf_counter() - started)
    return statistics.fmean(times[WARM_UP:])


def as_lists(episode: Episode) -> list[dict[str, list]]:
    return [
        {
            "posts": [tokens.tolist() for tokens in batch.posts],
            "replies": [tokens.tolist() for tokens in batch.replies],
            "functions": [int(batch.post_functions[0]), int(batch.reply_functions[0])],
        }
        for batch in episode
    ]


def compare(corpus: Corpus, peer: str, weights: str, support: int, query: int) -> None:
    config = {"adaptation": {"weights": weights}, "meta": {"support": support, "query": query, "new_share": 0}}
    model = rejoinder.train(corpus, steps=60, reward="none", config=config, quiet=True).model.in_pytorch()
    tasks, sizes = model.knowledge.tasks, model.settings.model
    maml = Learner(model.backbone, {}, tasks, model.settings)
    sml = maml._replace(structure=initial_structure(model.backbone, tasks, weights))
    episodes = Episodes(model.codec.batch(corpus.train)[0], maml, np.random.default_rng(0))
    steps = [list(episodes.of(batch)) for batch in islice(episodes.batches(), STEPS)]
    job = {
        "sizes": [*model.codec.sizes, sizes.embedding, sizes.encoder, sizes.decoder, sizes.function_embedding],
        "cutoffs": cluster_bounds(len(model.codec.tokenizer), sizes.clusters)[1:-1],
        "adapt_all": weights == "all",
        "warm_up": WARM_UP,
        "steps": [list(map(as_lists, step)) for step in steps],
    }
    with tempfile.NamedTemporaryFile("w") as file:
        json.dump(job, file)
        file.flush()
        command = [peer, Path(__file__).with_name("higher_peer.py"), file.name]
        rounds = [
            {"maml": seconds_a_step(maml, steps), "sml": seconds_a_step(sml, steps)}
            | json.loads(subprocess.check_output(command, env=PEER_ENVIRONMENT))
            for _ in range(3)
        ]
    medians = {name: statistics.median(times[name] for times in rounds) for name in rounds[0]}
    fastest = min(seconds for name, seconds in medians.items() if name.startswith("higher"))
    report("meta step", weights=weights, support=support, query=query, **medians, ratio=fastest / medians["maml"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--higher", required=True, help="a Python with torch and higher")
    arguments = parser.parse_args()
    corpus = Corpus.read([arguments.corpus])
    for case in [("decoder", 16, 32), ("all", 64, 64)]:  # the default, and the published
        compare(corpus, arguments.higher, *case)


if __name__ == "__main__":
    main()
