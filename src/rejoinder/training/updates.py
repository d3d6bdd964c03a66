"""One set of weights, its optimizer and its running average."""

import math
from collections.abc import Mapping, Sequence
from itertools import chain, pairwise
from typing import Any

import torch
from torch import Tensor
from torch.optim.adamw import adamw

from rejoinder.settings import TrainingSettings

_ADAM: dict[str, Any] = {"beta1": 0.8, "beta2": 0.98, "eps": 1e-8, "fused": True, "amsgrad": False, "maximize": False}
_WARM_UP_STEPS = 30
_DECAY_SHARE = 0.7
_AVERAGE_EVERY = 4  # steps
_AVERAGED_SHARE = 0.08  # of the steps so far


def schedule(step: int, spent: float) -> float:
    """The learning rate's multiplier: up over the first steps, level, then straight down to 0 at the budget's end."""
    return max(min((step + 1) / _WARM_UP_STEPS, 1.0, (1 - spent) / _DECAY_SHARE), 0.0)


def decayed(decay: float, log: Sequence[Mapping[str, Any]]) -> float:
    """The published multiplier: times `decay` at each validation that is no better than the one before."""
    losses = [entry["valid_loss"] for entry in log if "valid_loss" in entry]
    return decay ** sum(later >= earlier for earlier, later in pairwise(losses))


class Updater:
    """The average is what gets validated and kept.

    It is about as good as weights whose rate has decayed, so a run can stop early while its rate is still high.
    """

    def __init__(self, weights: Mapping[str, Tensor], settings: TrainingSettings) -> None:
        self.weights, self.settings, self.steps = weights, settings, 0
        self.average = {name: weight.detach().clone() for name, weight in weights.items()}
        self.trained = {name: weight.requires_grad_() for name, weight in weights.items() if weight.numel()}
        self.moments: dict[str, tuple[list[Tensor], list[Tensor], list[Tensor], list[Tensor]]] = {
            name: ([torch.zeros_like(weight)], [torch.zeros_like(weight)], [], [weight.new_zeros(())])
            for name, weight in self.trained.items()
        }

    def gradients(self, loss: Tensor, keep_graph: bool) -> Sequence[Tensor]:
        return torch.autograd.grad(loss, list(self.trained.values()), retain_graph=keep_graph, materialize_grads=True)

    @torch.no_grad()
    def apply(self, gradients: Sequence[Tensor], multiplier: float) -> bool:
        """Take a clipped step, unless the gradient is not finite. Say whether it was taken."""
        gradients = [gradient.contiguous() for gradient in gradients]  # the fused optimizer ignores strides
        norm = float(sum(gradient.view(-1) @ gradient.view(-1) for gradient in gradients)) ** 0.5
        if not math.isfinite(norm):
            return False
        for name, gradient in zip(self.trained, gradients, strict=True):
            clipped = gradient * (self.settings.clip / norm) if norm > self.settings.clip else gradient
            self._descend(name, clipped, multiplier)
        self.steps += 1
        span = self.steps * _AVERAGED_SHARE
        if span < _AVERAGE_EVERY or self.steps % _AVERAGE_EVERY == 0:
            for name, weight in self.weights.items():
                self.average[name].lerp_(weight, min(1.0, _AVERAGE_EVERY / span))
        return True

    def _descend(self, name: str, gradient: Tensor, multiplier: float) -> None:
        weight, settings = self.trained[name], self.settings
        rate = settings.rate * multiplier * (settings.embedding_rate if name.startswith("embedding.") else 1.0)
        decay = settings.weight_decay if weight.dim() > 1 else 0.0
        if settings.optimizer == "sgd":
            weight.mul_(1 - rate * decay).sub_(gradient, alpha=rate)
        else:  # the function, because the optimizer classes spend over a second importing the compiler
            adamw([weight], [gradient], *self.moments[name], lr=rate, weight_decay=decay, **_ADAM)

    def state(self) -> dict[str, Any]:
        return {"steps": self.steps, "tensors": self._tensors()}

    @torch.no_grad()
    def restore(self, state: Mapping[str, Any]) -> None:
        self.steps = state["steps"]
        for name, tensors in self._tensors().items():
            for own, saved in zip(tensors, state["tensors"][name], strict=True):
                own.copy_(saved)

    def _tensors(self) -> dict[str, list[Tensor]]:
        return {
            name: [weight, self.average[name], *chain(*self.moments[name])] for name, weight in self.trained.items()
        }

    @torch.no_grad()
    def finish(self, best: Mapping[str, Tensor]) -> None:
        for name, weight in self.weights.items():
            weight.requires_grad_(False).copy_(best[name])
