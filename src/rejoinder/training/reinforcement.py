"""The coherence objectives: one policy, two that reward each other, or a policy against a discriminator."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from rejoinder.coherence.bilinear import Discriminator
from rejoinder.corpus.batches import Batch, Integers
from rejoinder.training.health import Health
from rejoinder.training.likelihood import LikelihoodObjective
from rejoinder.training.objective import Objective, Outcome, Progress, WeightSets
from rejoinder.training.policy import Policy, draw_replies

_DISCRIMINATOR_ALONE = 0.15  # the share of the budget that it has before the policy moves


@dataclass(frozen=True)
class Learner:
    """A policy, with the likelihood term on human pairs that anchors it."""

    policy: Policy
    anchor: LikelihoodObjective
    health: Health
    longest: int  # tokens in a drawn reply
    view: Callable[[Batch], Batch]  # the pairs as this direction sees them

    def draw(self, batch: Batch, samples: int, rows: Integers) -> Batch:
        """Replies to these rows. Numbers are drawn for all, so that every rank's generator stays in step."""
        uniforms = self.anchor.generator.random((len(batch), samples, self.longest))[rows].reshape(-1, self.longest)
        return draw_replies(self.policy.backbone, self.anchor.with_functions_hidden(batch).select(rows), uniforms)

    def loss(self, batch: Batch, progress: Progress) -> tuple[Tensor, dict[str, float]]:
        """Both terms are for each human token, so that their balance does not move with the drawn replies' length."""
        batch, settings = self.view(batch), self.policy.settings
        rows, weight = progress.ranks.share(len(batch))
        loss, figures = self.policy.loss(self.draw(batch, settings.samples, rows))
        loss = loss * (weight / (settings.samples * len(batch.replies.tokens)))
        if not settings.likelihood:
            return loss, figures
        anchor = self.anchor.losses(batch, progress)
        return loss + settings.likelihood * anchor.losses["reply"], figures | anchor.figures

    def validate(self, weights: Mapping[str, Tensor]) -> dict[str, float]:
        return self.health.check(weights) | {
            "valid_perplexity": self.anchor.validate({"reply": weights})["valid_perplexity"]
        }


class PolicyObjective(Objective):
    """Co-cos, Co-bi, Co-MP and Back-MMI have one learner, "reply". Co-dual has "backward" too."""

    def __init__(self, learners: dict[str, Learner]) -> None:
        self.learners = learners

    @property
    def weights(self) -> WeightSets:
        return {name: learner.policy.backbone.weights for name, learner in self.learners.items()}

    def losses(self, batch: Batch, progress: Progress) -> Outcome:
        outcome = Outcome({}, {})
        for name, learner in self.learners.items():
            outcome.losses[name], figures = learner.loss(batch, progress)
            outcome.figures.update(_named(name, figures))
        return outcome

    def validate(self, weights: WeightSets) -> dict[str, float]:
        figures: dict[str, float] = {}
        for name, learner in self.learners.items():
            figures |= _named(name, learner.validate(weights[name]))
        return figures

    def memory(self) -> Any:
        return {name: learner.policy.variances for name, learner in self.learners.items()}

    def remember(self, memory: Any) -> None:
        for name, learner in self.learners.items():
            learner.policy.variances = memory[name]


class AdversarialObjective(PolicyObjective):
    """Adver-REGS (Li et al. 2017). The two take turns, and the policy's anchor is its teacher forcing."""

    def __init__(self, learners: dict[str, Learner], discriminator: Discriminator) -> None:
        super().__init__(learners)
        self.discriminator, self.policy_is_next = discriminator, False

    @property
    def weights(self) -> WeightSets:
        return {**super().weights, "discriminator": dict(self.discriminator.named_parameters())}

    def losses(self, batch: Batch, progress: Progress) -> Outcome:
        if self.policy_is_next:
            self.policy_is_next = False
            return super().losses(batch, progress)
        self.policy_is_next = progress.spent >= _DISCRIMINATOR_ALONE
        learner = self.learners["reply"]
        rows, weight = progress.ranks.share(len(batch))
        # People's replies are cut where drawn ones are, or length alone would give them away.
        cut = batch.replies.spans(batch.replies.offsets[:-1], np.minimum(batch.replies.lengths, learner.longest))
        human = replace(batch, replies=cut).select(rows)
        loss, accuracy = discriminator_loss(self.discriminator, human, learner.draw(batch, 1, rows))
        figures = {"discriminator_loss": loss.item(), "discriminator_accuracy": accuracy}
        return Outcome({"discriminator": loss * (weight * len(rows) / len(batch))}, figures)

    def memory(self) -> Any:
        return [super().memory(), self.policy_is_next]

    def remember(self, memory: Any) -> None:
        policies, self.policy_is_next = memory
        super().remember(policies)


def steps_for_policy_updates(count: int) -> int:
    """The steps of adversarial learning in which the policy takes about this many."""
    return math.ceil(2 * count / (1 - _DISCRIMINATOR_ALONE)) + 1


def discriminator_loss(discriminator: Discriminator, human: Batch, drawn: Batch) -> tuple[Tensor, float]:
    """Cross-entropy, with every reply counting once and its prefixes equally. Also the accuracy on whole replies."""
    losses, right = [], []
    for batch, sign in ((human, 1), (drawn, -1)):
        margins, replies = sign * discriminator.prefix_logits(batch), batch.replies
        losses.append((F.softplus(-margins) / torch.from_numpy(replies.lengths[replies.owners])).sum() / len(batch))
        right.append(float((margins[replies.lasts] > 0).float().mean()))
    return (losses[0] + losses[1]) / 2, sum(right) / 2


def _named(learner: str, figures: dict[str, float]) -> dict[str, float]:
    return figures if learner == "reply" else {f"{learner}_{name}": value for name, value in figures.items()}
