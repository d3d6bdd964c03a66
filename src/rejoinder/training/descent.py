"""A few steps on a few examples: what `adapt` does, and meta-learning's inner loop."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from rejoinder.corpus.batches import Batch, Sequences
from rejoinder.models.backbone import Backbone, Scores
from rejoinder.models.tasks import Weights
from rejoinder.settings import AdaptationSettings

_OPENING_DECAY = 0.85  # for each token further in
_COMMON = 100  # a rarer token than this many, in one reply alone, is content


def form_weights(replies: Sequences) -> Scores:
    """How much each token says of its reply's form: openings, endings, common words and words that replies share.

    Learning the others from a handful of examples would only teach the model to recite them.
    """
    tokens, left = replies.tokens, replies.lasts[replies.owners] - np.arange(len(replies.tokens))
    shared = np.bincount(replies.sets().tokens)[tokens] > 1
    by_place = np.where(left < 2, 1, _OPENING_DECAY**replies.places)
    return by_place * np.where(shared, 1, np.minimum(1, _COMMON / (1 + tokens)))


@dataclass(frozen=True)
class Descent:
    backbone: Backbone
    settings: AdaptationSettings
    dropout: float = 0.0

    def step(self, weights: Weights, batch: Batch, second_order: bool = False) -> dict[str, Tensor]:
        """θ' = θ − α ∇L(θ), with the gradient clipped to norm 1.

        θ' stays a function of θ. With `second_order`, so does the gradient within it.
        """
        settings, backbone = self.settings, self.backbone.with_weights(weights)
        log_probs = backbone.likelihood(batch, self.dropout, second_order=weights if second_order else ()).tokens
        shares = form_weights(batch.replies) if settings.form else np.ones(len(log_probs))
        loss = -log_probs @ torch.as_tensor(shares / shares.sum()).to(log_probs)
        gradients = torch.autograd.grad(loss, list(weights.values()), create_graph=second_order, materialize_grads=True)
        square = torch.stack([gradient.flatten() @ gradient.flatten() for gradient in gradients]).sum()
        rate = settings.rate * square.clamp(min=1).rsqrt()
        rates = [rate * settings.embedding_rate if name.startswith("embedding.") else rate for name in weights]
        return {
            name: torch.addcmul(weight, gradient, -own_rate)
            for (name, weight), gradient, own_rate in zip(weights.items(), gradients, rates, strict=True)
        }
