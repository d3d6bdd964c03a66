"""From a corpus to a trained model: which stages run, and how they share the budget."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
import torch

from rejoinder.corpus.batches import Batch, spread, spread_rows
from rejoinder.corpus.pairs import Pair
from rejoinder.corpus.splits import Corpus
from rejoinder.functions.inventory import Inventory
from rejoinder.functions.knowledge import SIDES
from rejoinder.models.hardware import keep_freed_memory
from rejoinder.models.kinds import Kind
from rejoinder.models.model import Codec, Model
from rejoinder.progress import Reporter
from rejoinder.settings import Settings, TrainingSettings
from rejoinder.training import scorers
from rejoinder.training.budget import Budget
from rejoinder.training.labelling import Labelling
from rejoinder.training.meta_stage import check_tasks, meta_train
from rejoinder.training.policy import frozen_copy
from rejoinder.training.reinforcing import reinforce
from rejoinder.training.run import Run, Stage


class _Plan(NamedTuple):
    name: str
    title: str
    learn: Callable[[Run, Stage], None]
    time: float  # beside the other stages'; what one leaves unused goes to those after it
    steps: float  # as a share of --steps


_LABELLED_A_SECOND = 1500  # pairs, for each second of the budget; labelling them takes about a tenth of that

_VECTORS = _Plan("cosine", "Word vectors", scorers.learn_vectors, 1.5, 0.02)
_SCORERS = [
    _Plan("backward", "Backward model", scorers.learn_backward, 18, 0.3),
    _Plan("topic", "Topic scorer", scorers.learn_matcher, 4, 0.25),
    _Plan("bilinear", "Bilinear scorer", scorers.learn_matcher, 2, 0.25),
    _Plan("match-pyramid", "MatchPyramid", scorers.learn_matcher, 1.5, 0.25),
]
_CALIBRATION = _Plan("coherence", "Calibration", scorers.learn_calibration, 1, 0.02)


def learn_codec(kind: Kind, pairs: list[Pair], settings: Settings, device: torch.device) -> Codec:
    """With no functions yet."""
    # Each text once: a conversation's turn is both a reply and the next post.
    texts = list(dict.fromkeys(text for pair in pairs for text in (pair.post, pair.reply)))
    return Codec(kind.new_tokenizer(texts, settings, device), Inventory({}), Inventory({}), settings.text)


def train_model(
    kind: Kind,
    corpus: Corpus,
    settings: Settings,
    method: str,
    rewards: Sequence[str],
    budget: Budget,
    seed: int,
    functions: bool,
    device: torch.device,
    reporter: Reporter,
) -> Model:
    """`rewards` is ("none",) for likelihood alone, ("auto",) to add the scorers, or the rewards to go on with."""
    keep_freed_memory()
    if "none" in rewards:
        settings = replace(settings, training=replace(settings.training, hidden_posts=0.0))
    codec = learn_codec(kind, corpus.train, settings, device)
    train, cut = codec.batch(corpus.train)
    reporter.note(
        f"{len(train):,} training pairs, {len(codec.tokenizer):,} tokens in the vocabulary. Cut to the model's window: "
        f"{cut['posts']:,} posts and {cut['replies']:,} replies."
    )
    generator = np.random.default_rng(seed)
    labelling = Labelling(codec, budget, generator, reporter)
    codec, train, knowledge = labelling(corpus.train, train, settings.meta.tasks, functions)
    if method != "mle":
        check_tasks(method, knowledge.tasks, train)
    plans = _reply_plans(method, settings.meta.share)
    if "none" not in rewards:
        plans = [_VECTORS, *plans, *_SCORERS, _CALIBRATION]
    if not {"none", "auto"} & set(rewards):
        plans += [_reinforcement(rewards, 25, 0.25), _CALIBRATION]
    with _seeded(seed, device):
        counts = np.bincount(train.replies.tokens, minlength=len(codec.tokenizer))
        backbone = kind.create(codec.tokenizer, settings, codec.sizes, counts, device)
        summary = {
            **{f"{split}_pairs": count for split, count in corpus.counts()["splits"].items()},
            **{f"cut_{side}": count for side, count in cut.items()},
            "reply_tokens": float(train.replies.lengths.mean()),
            "vocabulary": len(codec.tokenizer),
            "weights": sum(weight.numel() for weight in backbone.weights.values()),
            "backbone": backbone.origin.name,
            "seed": seed,
            "method": method,
            "reward": "+".join(rewards),
        }
        model = Model(codec, backbone, knowledge, settings, summary)
        _follow(plans, Run(model, train, _held_out(model, corpus), generator, reporter), budget)
    return model


def reinforce_model(
    start: Model,
    corpus: Corpus,
    settings: Settings,
    rewards: Sequence[str],
    budget: Budget,
    seed: int,
    reporter: Reporter,
) -> Model:
    """A copy of the model, trained on `rewards` after learning any scorer that it lacks. ("none",) is the control."""
    if not settings.training.hidden_posts and "none" not in rewards:
        settings = replace(settings, training=replace(settings.training, hidden_posts=TrainingSettings.hidden_posts))
    summary = start.summary | {"reward": "+".join(rewards)}
    backbone = frozen_copy(start.backbone)
    model = replace(
        start, backbone=backbone, settings=settings, summary=summary, log=list(start.log), scorers=dict(start.scorers)
    )
    if "none" in rewards:
        plans = [_Plan("control", "Training", _go_on_with_likelihood, 40, 1)]
    else:
        plans = [plan for plan in (_VECTORS, *_SCORERS) if plan.name not in model.scorers]
        plans.append(_reinforcement(rewards, 40, 1))
    if "none" not in rewards or model.scorers:
        plans.append(_CALIBRATION)
    train, valid = _numbered(model, corpus.train, budget), _held_out(model, corpus)
    with _seeded(seed, next(iter(backbone.weights.values())).device):
        _follow(plans, Run(model, train, valid, np.random.default_rng(seed), reporter), budget)
    return model


def _follow(plans: list[_Plan], run: Run, budget: Budget) -> None:
    for place, plan in enumerate(plans):
        part = budget.part(plan.time / sum(later.time for later in plans[place:]), plan.steps)
        plan.learn(run, Stage(plan.name, plan.title, part))


def _reply_plans(method: str, meta_share: float) -> list[_Plan]:
    share = 0.0 if method == "mle" else meta_share
    plans = [
        _Plan("likelihood", "Training", _learn_replies, 72 * (1 - share), 1 - share),
        _Plan("meta", "Meta-training", partial(meta_train, method=method), 72 * share, share),
    ]
    return [plan for plan in plans if plan.steps]


def _learn_replies(run: Run, stage: Stage) -> None:
    model = run.model
    kept = run.fit_likelihood(stage, model.backbone, run.train, run.valid, model.settings.training)
    model.summary.update(steps=model.log[-1]["step"], kept_step=kept["step"], valid_perplexity=kept["valid_perplexity"])


def _go_on_with_likelihood(run: Run, stage: Stage) -> None:
    model, settings = run.model, run.model.settings
    training = replace(settings.training, rate=settings.coherence.rate)
    kept = run.fit_likelihood(stage, model.backbone, run.train, run.valid, training)
    model.summary["valid_perplexity"] = kept["valid_perplexity"]


def _reinforcement(rewards: Sequence[str], time: float, steps: float) -> _Plan:
    return _Plan("reinforcement", "Reinforcing", partial(reinforce, names=rewards), time, steps)


def _held_out(model: Model, corpus: Corpus) -> Batch:
    pairs = spread(corpus.valid, model.settings.training.validation_pairs)
    return model.codec.batch(model.labelled(pairs, *SIDES))[0]


def _numbered(model: Model, pairs: list[Pair], budget: Budget) -> Batch:
    """Labelled as the model's own pairs were, as far as the budget allows."""
    count = int(min(_LABELLED_A_SECOND * budget.seconds(), len(pairs)))
    rows, pairs = spread_rows(len(pairs), count).tolist(), list(pairs)
    for row, pair in zip(rows, model.labelled([pairs[row] for row in rows], *SIDES), strict=True):
        pairs[row] = pair
    return model.codec.batch(pairs)[0]


@contextmanager
def _seeded(seed: int, device: torch.device) -> Iterator[None]:
    with torch.random.fork_rng([device] if device.type == "cuda" else []):
        torch.manual_seed(seed)
        yield
