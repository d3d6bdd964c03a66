"""The weights that a task starts from, and SML's structure over tasks (Gao et al. 2020), for any backbone."""

from collections.abc import Mapping, Sequence

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from rejoinder.functions.tasks import Task
from rejoinder.models.backbone import TASK_SHIFT, Backbone

Weights = Mapping[str, Tensor]


def adapting_weights(backbone: Backbone, which: str) -> dict[str, Tensor]:
    """In order of name, which is that of the gate's rows. The task's shift is not among them."""
    weights = backbone.weights if which == "all" else backbone.adaptable
    return {
        name: weights[name] for name in sorted(weights) if weights[name].numel() and not name.startswith("function")
    }


def embeddings_of(backbone: Backbone, tasks: Sequence[Task]) -> Tensor:
    """S, (tasks, D)."""
    posts, replies = np.array(tasks, dtype=np.int64).T
    return backbone.task_embeddings(posts, replies)


def initial_structure(
    backbone: Backbone, tasks: Sequence[Task], which: str, attends: bool = True, gates: bool = True
) -> dict[str, Tensor]:
    """It starts near the identity, so that a model that has been trained loses nothing."""
    like = embeddings_of(backbone, tasks).detach()
    size, rows = like.size(1), sum(map(len, adapting_weights(backbone, which).values()))
    attending = {"fuse": torch.eye(size, 2 * size).to(like), "mix": like.new_zeros(size, 2 * size)}  # W_f and W_g
    gating = {"gate": like.new_zeros(rows, size), "gate_bias": like.new_zeros(rows)}  # W_p and b
    return (attending if attends else {}) | (gating if gates else {})


def attention(embeddings: Tensor, training: Tensor) -> Tensor:
    """a_k = softmax(Sᵀ s_k), over the training tasks."""
    return (embeddings @ training.T).softmax(dim=-1)


def attended(structure: Weights, embedding: Tensor, training: Tensor) -> Tensor:
    """s̃ = g ⊙ f + (1 − g) ⊙ s, with m = S a, f = tanh(W_f [s; m]) and g = σ(W_g [s; m])."""
    both = torch.cat([embedding, attention(embedding, training) @ training])
    return torch.lerp(embedding, (structure["fuse"] @ both).tanh(), (structure["mix"] @ both).sigmoid())


def gated(structure: Weights, weights: Weights, embedding: Tensor) -> dict[str, Tensor]:
    """θ_0k = θ_0 ⊙ 2σ(W_p s̃ + b), with one gate for each output row."""
    gates = 2 * F.linear(embedding, structure["gate"], structure["gate_bias"]).sigmoid()
    parts = zip(weights.items(), gates.split(list(map(len, weights.values()))), strict=True)
    return {name: weight * gate.view(-1, *[1] * (weight.dim() - 1)) for (name, weight), gate in parts}


def starting_weights(
    backbone: Backbone, which: str, structure: Weights, tasks: Sequence[Task], wanted: Tensor, fed: Tensor
) -> dict[str, Tensor]:
    """For a task whose embedding is `wanted`, and whose pairs' functions give `fed`. Only SML has a `structure`."""
    weights = adapting_weights(backbone, which)
    if "fuse" in structure:
        wanted = attended(structure, wanted, embeddings_of(backbone, tasks))
    if "gate" in structure:
        weights = gated(structure, weights, wanted)
    return (weights | {TASK_SHIFT: wanted - fed}) if wanted.numel() else weights
