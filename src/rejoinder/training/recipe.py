"""From a corpus to a trained model: which stages run, and how they share the budget."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import torch

from rejoinder.corpus.splits import Corpus
from rejoinder.models.backbone import device_of
from rejoinder.models.hardware import keep_freed_memory
from rejoinder.models.kinds import Kind
from rejoinder.models.model import Model
from rejoinder.progress import Reporter
from rejoinder.settings import TrainingSettings
from rejoinder.training import scorers
from rejoinder.training.journal import Journal
from rejoinder.training.meta_stage import check_tasks, meta_train
from rejoinder.training.order import Order
from rejoinder.training.policy import frozen_copy
from rejoinder.training.preparing import Preparation
from rejoinder.training.reinforcing import reinforce
from rejoinder.training.run import Run
from rejoinder.training.seeds import Dice
from rejoinder.training.stage import Stage
from rejoinder.training.staging import Plan, follow
from rejoinder.training.word2vec import learn_word2vec

_VECTORS = Plan("cosine", "Word vectors", scorers.learn_vectors, 1.5, 0.02)
_SCORERS = [
    Plan("backward", "Backward model", scorers.learn_backward, 18, 0.3),
    Plan("topic", "Topic scorer", scorers.learn_matcher, 4, 0.25),
    Plan("bilinear", "Bilinear scorer", scorers.learn_matcher, 2, 0.25),
    Plan("match-pyramid", "MatchPyramid", scorers.learn_matcher, 1.5, 0.25),
]
_CALIBRATION = Plan("coherence", "Calibration", scorers.learn_calibration, 1, 0.02)


def train_model(
    kind: Kind, corpus: Corpus, order: Order, device: torch.device, reporter: Reporter, journal: Journal
) -> Model:
    """The rewards are ("none",) for likelihood alone, ("auto",) to add the scorers, or those to go on with."""
    keep_freed_memory()
    settings, rewards, dice = order.settings, order.rewards, Dice(order.seed, device)
    if "none" in rewards:
        settings = replace(settings, training=replace(settings.training, hidden_posts=0.0))
    preparation = Preparation(corpus, order.budget.planned_seconds, order.seed, journal, reporter)
    codec, train, knowledge, cut = preparation.for_new_model(kind, settings, order.functions, device)
    if order.method != "mle":
        check_tasks(order.method, knowledge.tasks, train)
    plans = _reply_plans(order.method, settings.meta.share)
    if "none" not in rewards:
        plans = [_VECTORS, *plans, *_SCORERS, _CALIBRATION]
    if settings.model.word2vec:
        plans.insert(0, Plan("word2vec", "word2vec", learn_word2vec, 3, 0.05))
    if not {"none", "auto"} & set(rewards):
        plans += [_reinforcement(rewards, 25, 0.25), _CALIBRATION]
    with dice.borrowed():
        dice.turn_to()
        backbone = kind.create(
            codec.tokenizer, settings, codec.sizes, train.replies.counts(len(codec.tokenizer)), device
        )
        summary = {
            **{f"{split}_pairs": count for split, count in corpus.counts()["splits"].items()},
            **{f"cut_{side}": count for side, count in cut.items()},
            "reply_tokens": float(train.replies.lengths.mean()),
            "vocabulary": len(codec.tokenizer),
            "weights": sum(weight.numel() for weight in backbone.weights.values()),
            "backbone": backbone.origin.name,
            "seed": order.seed,
            "method": order.method,
            "reward": "+".join(rewards),
        }
        model = Model(codec, backbone, knowledge, settings, summary)
        run = Run(model, train, preparation.held_out(model), preparation.labelled, dice, reporter)
        follow(plans, run, order.budget, journal)
    return model


def reinforce_model(start: Model, corpus: Corpus, order: Order, reporter: Reporter, journal: Journal) -> Model:
    """A copy of the model, trained on the rewards after learning any scorer that it lacks. ("none",) is the control."""
    settings, rewards = order.settings, order.rewards
    if not settings.training.hidden_posts and not start.scorers and "none" not in rewards:  # new scorers need them
        settings = replace(settings, training=replace(settings.training, hidden_posts=TrainingSettings.hidden_posts))
    summary = start.summary | {"reward": "+".join(rewards)}
    model = replace(start, backbone=frozen_copy(start.backbone), settings=settings, summary=summary)
    model = replace(model, log=list(start.log), scorers=dict(start.scorers), structure=dict(start.structure))
    if "none" in rewards:
        plans = [Plan("control", "Training", _go_on_with_likelihood, 40, 1)]
    else:
        plans = [plan for plan in (_VECTORS, *_SCORERS) if plan.name not in model.scorers]
        plans.append(_reinforcement(rewards, 40, 1))
    if "none" not in rewards or model.scorers:
        plans.append(_CALIBRATION)
    preparation = Preparation(corpus, order.budget.planned_seconds, order.seed, journal, reporter)
    dice = Dice(order.seed, device_of(model.backbone.weights))
    run = Run(
        model, preparation.for_trained_model(model), preparation.held_out(model), preparation.labelled, dice, reporter
    )
    with dice.borrowed():
        follow(plans, run, order.budget, journal)
    return model


def _reply_plans(method: str, meta_share: float) -> list[Plan]:
    share = 0.0 if method == "mle" else meta_share
    plans = [
        Plan("likelihood", "Training", _learn_replies, 72 * (1 - share), 1 - share),
        Plan("meta", "Meta-training", partial(meta_train, method=method), 72 * share, share),
    ]
    return [plan for plan in plans if plan.steps]


def _learn_replies(run: Run, stage: Stage) -> None:
    model, training = run.model, run.model.settings.training
    kept = run.fit_likelihood(stage, *run.likelihood(run.valid, training), training)
    model.summary.update(steps=model.log[-1]["step"], kept_step=kept["step"], valid_perplexity=kept["valid_perplexity"])


def _go_on_with_likelihood(run: Run, stage: Stage) -> None:
    model, settings = run.model, run.model.settings
    training = replace(settings.training, rate=settings.coherence.rate)
    kept = run.fit_likelihood(stage, *run.likelihood(run.valid, training), training)
    model.summary["valid_perplexity"] = kept["valid_perplexity"]


def _reinforcement(rewards: Sequence[str], time: float, steps: float) -> Plan:
    return Plan("reinforcement", "Reinforcing", partial(reinforce, names=rewards), time, steps)
