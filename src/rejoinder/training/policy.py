"""The policy gradient: ∇J = E[(r(X, G) − b) ∇log P(G | X)], for any reward (Zhang et al. 2018, section 4)."""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from rejoinder.corpus.batches import Batch, Sequences
from rejoinder.corpus.tokenizer import END
from rejoinder.decoding.constraints import Constraints
from rejoinder.decoding.search import Frontier
from rejoinder.decoding.strategies import sample
from rejoinder.models.backbone import Backbone, Scores
from rejoinder.models.model import Codec
from rejoinder.models.scoring import token_log_probs
from rejoinder.settings import CoherenceSettings
from rejoinder.training.rewards import Reward, best_of_n, in_groups, is_tied, leave_one_out, min_max

_EMPTY_PENALTY = 5.0  # in spreads of the reward
_SPREAD_MEMORY = 0.95


def frozen_copy(backbone: Backbone) -> Backbone:
    return backbone.with_weights({name: weight.detach().clone() for name, weight in backbone.weights.items()})


def draw_replies(backbone: Backbone, batch: Batch, uniforms: NDArray[np.float64]) -> Batch:
    """Each post with replies drawn by its rows of `uniforms` (posts × samples, most tokens), side by side.

    They come from the model's own distribution, with no temperature and no bans, because the gradient is of that one.
    """
    rows = np.repeat(np.arange(len(batch)), len(uniforms) // len(batch))
    state = backbone.start(backbone.encode(batch.posts, batch.post_functions)[0], rows, batch.reply_functions[rows])
    frontier = Frontier(backbone, state, [()] * len(rows), [1] * len(rows), Constraints.none(uniforms.shape[1]))
    sample(frontier, uniforms, 1.0, 1.0)
    replies = Sequences.of([found[0].tokens if found else [END] for found in frontier.found])
    return Batch(batch.posts.select(rows), replies, batch.post_functions[rows], batch.reply_functions[rows])


def policy_gradient_loss(log_probs: Tensor, replies: Sequences, advantages: Scores) -> Tensor:
    """−Σ (r − b) log P(G | X), from each token's log-probability and r − b as (posts, samples, time)."""
    by_token = advantages.reshape(len(replies), -1)[replies.owners, replies.places]
    return -(log_probs * torch.as_tensor(by_token).to(log_probs)).sum()


class Policy:
    """A model that learns from rewards, and is held near what it was when this began."""

    def __init__(
        self,
        backbone: Backbone,
        codec: Codec,
        rewards: Sequence[Reward],
        settings: CoherenceSettings,
        usual_length: float,
    ) -> None:
        self.backbone, self.codec, self.rewards, self.settings = backbone, codec, rewards, settings
        self.reference, self.usual_length = frozen_copy(backbone), usual_length
        # Each reward's variance among one post's replies. It comes from earlier steps, and so biases no gradient.
        self.variances: list[float] = []

    def loss(self, drawn: Batch) -> tuple[Tensor, dict[str, float]]:
        """Summed over the replies, which are `settings.samples` to a post, and figures to log."""
        settings, replies = self.settings, drawn.replies
        log_probs = self.backbone.likelihood(drawn).tokens
        values = log_probs.detach().double().cpu().numpy()
        kl = replies.sums(values - token_log_probs(self.reference, drawn))

        raw = [in_groups(reward.by_token(drawn), replies, settings.samples) for reward in self.rewards]
        returns = self._scaled(raw) - self._costs(drawn, kl).reshape(-1, settings.samples, 1)
        advantages = (best_of_n if settings.update == "best-of-n" else leave_one_out)(returns)
        figures = {
            "reward": float(sum(rewards[:, :, -1].mean() for rewards in raw)),
            "kl": float(kl.mean()),
            "entropy": -float(values.mean()),
            "tied_groups": float(np.all([is_tied(rewards) for rewards in raw], axis=0).mean()),
        }
        return policy_gradient_loss(log_probs, replies, advantages), figures

    def _costs(self, drawn: Batch, kl: Scores) -> Scores:
        settings, replies = self.settings, drawn.replies
        faults = self.codec.stems.faults(drawn.posts, replies)
        costs = settings.kl * kl + settings.copy_penalty * faults.copying + settings.repeat_penalty * faults.repeating
        # Most rewards grow with length, and rambling is the first way to raise them that a policy finds.
        costs += settings.length_penalty * np.maximum(replies.lengths / self.usual_length - 1, 0)
        return costs + _EMPTY_PENALTY * (replies.tokens[replies.offsets[:-1]] == END)

    def _scaled(self, raw: list[Scores]) -> Scores:
        """The mean of the rewards, each in units of its own spread."""
        rewards = [
            min_max(values) if reward.min_max else values for reward, values in zip(self.rewards, raw, strict=True)
        ]
        now = [float(values.var(axis=1, ddof=1).mean()) for values in rewards]
        before = [earlier or latest for earlier, latest in zip(self.variances or now, now, strict=True)]
        self.variances = [
            _SPREAD_MEMORY * old + (1 - _SPREAD_MEMORY) * new for old, new in zip(before, now, strict=True)
        ]
        return np.mean([values / max(old**0.5, 1e-6) for values, old in zip(rewards, before, strict=True)], axis=0)
