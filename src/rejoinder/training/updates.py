"""One set of weights, its optimizer and its running average."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence

import torch
from torch import Tensor

from rejoinder.settings import TrainingSettings

_WARM_UP_STEPS = 30
_DECAY_SHARE = 0.7
_AVERAGE_EVERY = 4  # steps
_AVERAGED_SHARE = 0.08  # of the steps so far


def schedule(step: int, spent: float) -> float:
    """The learning rate's multiplier: up over the first steps, level, then straight down to 0 at the budget's end."""
    return max(min((step + 1) / _WARM_UP_STEPS, 1.0, (1 - spent) / _DECAY_SHARE), 0.0)


class Updater:
    """The average is what gets validated and kept.

    It is about as good as weights whose rate has decayed, so a run can stop early while its rate is still high.
    """

    def __init__(self, weights: Mapping[str, Tensor], settings: TrainingSettings) -> None:
        self.weights, self.settings, self.steps = weights, settings, 0
        self.average = {name: weight.detach().clone() for name, weight in weights.items()}
        self.trained = [weight.requires_grad_() for weight in weights.values() if weight.numel()]
        alike: dict[tuple[float, float], list[Tensor]] = defaultdict(list)
        for name, weight in weights.items():
            scale = settings.embedding_rate if name.startswith("embedding.") else 1.0
            alike[scale, settings.weight_decay if weight.dim() > 1 else 0.0].append(weight)
        groups = [{"params": group, "scale": scale, "weight_decay": decay} for (scale, decay), group in alike.items()]
        self.optimizer = (
            torch.optim.AdamW(groups, betas=(0.8, 0.98), fused=True)
            if settings.optimizer == "adamw"
            else torch.optim.SGD(groups, fused=True)
        )

    def gradients(self, loss: Tensor, keep_graph: bool) -> Sequence[Tensor]:
        return torch.autograd.grad(loss, self.trained, retain_graph=keep_graph, materialize_grads=True)

    @torch.no_grad()
    def apply(self, gradients: Sequence[Tensor], multiplier: float) -> bool:
        """Take a clipped step, unless the gradient is not finite. Say whether it was taken."""
        gradients = [gradient.contiguous() for gradient in gradients]  # the fused optimizers ignore strides
        norm = sum(gradient.view(-1) @ gradient.view(-1) for gradient in gradients) ** 0.5
        if not math.isfinite(norm):
            return False
        for weight, gradient in zip(self.trained, gradients, strict=True):
            weight.grad = gradient * (self.settings.clip / norm) if norm > self.settings.clip else gradient
        for group in self.optimizer.param_groups:
            group["lr"] = self.settings.rate * group["scale"] * multiplier
        self.optimizer.step()
        self.optimizer.zero_grad()
        self.steps += 1
        span = self.steps * _AVERAGED_SHARE
        if span < _AVERAGE_EVERY or self.steps % _AVERAGE_EVERY == 0:
            for name, weight in self.weights.items():
                self.average[name].lerp_(weight, min(1.0, _AVERAGE_EVERY / span))
        return True

    @torch.no_grad()
    def finish(self, best: Mapping[str, Tensor]) -> None:
        for name, weight in self.weights.items():
            weight.requires_grad_(False).copy_(best[name])
