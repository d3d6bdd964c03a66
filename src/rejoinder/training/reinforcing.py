"""The stage that trains the reply model on rewards."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from rejoinder.coherence.bilinear import Discriminator, DiscriminatorScorer
from rejoinder.coherence.catalogue import coherence_scorer, open_scorer, word_vectors
from rejoinder.coherence.likelihood import BackwardScorer
from rejoinder.coherence.pretrained import PretrainedScorer
from rejoinder.coherence.scorer import Scorer
from rejoinder.corpus.batches import Batch, spread_rows
from rejoinder.corpus.streams import random_batches
from rejoinder.models.backbone import Backbone
from rejoinder.models.pretrained.hub import lasting_name
from rejoinder.training.health import REPLIES, Health
from rejoinder.training.likelihood import LikelihoodObjective
from rejoinder.training.loop import Pace
from rejoinder.training.policy import Policy, frozen_copy
from rejoinder.training.reinforcement import AdversarialObjective, Learner, PolicyObjective
from rejoinder.training.rewards import Reward, whole_reply
from rejoinder.training.run import Run
from rejoinder.training.stage import Stage

_MIN_MAX_AS_PUBLISHED = ("bilinear", "match-pyramid")
_STEPS_BETWEEN_CHECKS = 25
_LONGEST_DRAW = 2.5  # times the mean length of people's replies


def reinforce(run: Run, stage: Stage, names: Sequence[str]) -> None:
    model, codec, settings = run.model, run.model.codec, run.model.settings.coherence
    # Only dual and adversarial rewards learn. The others stay as they are now, or the policy could change its judge.
    fixed = replace(model, backbone=frozen_copy(model.backbone))
    backward = frozen_copy(model.backbone.with_weights(model.scorers["backward"]))
    discriminator = Discriminator(word_vectors(model))
    discriminator.load_state_dict(model.scorers.get("adversarial") or model.scorers["bilinear"], strict=False)
    scorers: list[Scorer] = []

    def reward(name: str) -> Reward:
        min_max = settings.scaling == "min-max" or (settings.scaling == "auto" and name in _MIN_MAX_AS_PUBLISHED)
        if name == "adversarial":
            return Reward(DiscriminatorScorer(codec, discriminator).by_token, min_max)
        if name == "dual":
            return Reward(whole_reply(BackwardScorer(codec, backward), codec), min_max)
        scorers.append(coherence_scorer(fixed, repeat_credit=0) if name == "coherence" else open_scorer(fixed, name))
        return Reward(whole_reply(scorers[-1], codec), min_max)

    learners = {"reply": _learner(run, model.backbone, list(map(reward, names)), lambda batch: batch)}
    if "dual" in names:
        by_reply_model = Reward(
            whole_reply(BackwardScorer(codec, model.backbone), codec), settings.scaling == "min-max"
        )
        learners["backward"] = _learner(
            run, backward, [by_reply_model], lambda batch: batch.reversed(codec.text.post_window)
        )
    objective = AdversarialObjective(learners, discriminator) if "adversarial" in names else PolicyObjective(learners)

    valid = run.held_out(stage, 50)
    posts = min(settings.posts, len(run.train))
    # What the last check and the perplexity after it cost, in a step's posts.
    checked = (len(learners) * _checked_replies(run) + len(valid) / 4) / settings.samples
    pace = Pace(len(run.train), _STEPS_BETWEEN_CHECKS * posts, int(checked * model.summary["reply_tokens"]))
    training = replace(model.settings.training, rate=settings.rate, weight_decay=0.0)
    kept = run.fit(stage, objective, random_batches(run.train, posts, run.generator, run.labelled), pace, training)
    model.scorers["backward"] = dict(backward.weights)
    if "adversarial" in names:
        model.scorers["adversarial"] = discriminator.state_dict()
    last, held_out = model.log[-1], LikelihoodObjective(model.backbone, valid, training, run.generator)
    model.summary["valid_perplexity"] = held_out.validate(objective.weights)["valid_perplexity"]
    if used := [name for scorer in scorers if isinstance(scorer, PretrainedScorer) for name in scorer.used]:
        model.summary["rewarded_by"] = ", ".join(dict.fromkeys([*model.relies_on[1:], *map(lasting_name, used)]))
    model.summary.pop("collapse", None)
    model.summary.update(reinforced_steps=last["step"], kept_reinforced_step=kept["step"])
    if "collapse" in last:
        model.summary["collapse"] = last["collapse"]


def _checked_replies(run: Run) -> int:
    return min(REPLIES, max(run.model.settings.training.validation_pairs // 2, 1))


def _learner(run: Run, backbone: Backbone, rewards: list[Reward], view: Callable[[Batch], Batch]) -> Learner:
    model = run.model
    valid = view(run.valid.select(spread_rows(len(run.valid), _checked_replies(run))))
    policy = Policy(backbone, model.codec, rewards, model.settings.coherence, model.summary["reply_tokens"])
    anchor = LikelihoodObjective(backbone, valid, model.settings.training, run.generator, run.epochs)
    longest = min(model.codec.text.reply_window, round(_LONGEST_DRAW * model.summary["reply_tokens"]))
    return Learner(policy, anchor, Health(policy, valid, longest, _checked_replies(run)), longest, view)
