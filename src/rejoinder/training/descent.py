"""A few steps on a few examples: what `adapt` does, and meta-learning's inner loop."""

from dataclasses import dataclass

import torch
from torch import Tensor

from rejoinder.corpus.batches import Batch
from rejoinder.models.backbone import Backbone
from rejoinder.models.tasks import Weights
from rejoinder.settings import AdaptationSettings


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
        loss = -backbone.likelihood(batch, self.dropout, second_order=weights if second_order else ()).tokens.mean()
        gradients = torch.autograd.grad(loss, list(weights.values()), create_graph=second_order, materialize_grads=True)
        square = torch.stack([gradient.flatten() @ gradient.flatten() for gradient in gradients]).sum()
        rate = settings.rate * square.clamp(min=1).rsqrt()
        rates = [rate * settings.embedding_rate if name.startswith("embedding.") else rate for name in weights]
        return {
            name: torch.addcmul(weight, gradient, -own_rate)
            for (name, weight), gradient, own_rate in zip(weights.items(), gradients, rates, strict=True)
        }
