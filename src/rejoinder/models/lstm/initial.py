"""The first values of the LSTM's weights."""

import numpy as np
import torch
from torch import Tensor

from rejoinder.models.backbone import Sizes
from rejoinder.models.conditioning import TABLES, initial_function_weight
from rejoinder.models.lstm.levels import cluster_bounds
from rejoinder.models.shapes import lstm_shapes
from rejoinder.settings import ModelSettings

EMBEDDING_DEVIATION = 0.06


def initial_weights(settings: ModelSettings, sizes: Sizes, token_counts: np.ndarray) -> dict[str, Tensor]:
    """Random weights, with output biases that already give each token its frequency."""
    weights = {name: _initial(name, shape) for name, shape in lstm_shapes(settings, sizes).items()}
    shares = torch.tensor((token_counts + 0.5) / (token_counts + 0.5).sum(), dtype=torch.float32)
    clusters = shares.tensor_split(cluster_bounds(sizes.vocabulary, settings.clusters)[1:-1])[1:]
    weights["output.bias"] = shares.log()
    weights["output.cluster_bias"] = torch.tensor([cluster.sum().log().item() for cluster in clusters])
    return weights


def _initial(name: str, shape: tuple[int, ...]) -> Tensor:
    if name.startswith("embedding."):
        return torch.randn(shape) * EMBEDDING_DEVIATION
    if name in TABLES:
        return initial_function_weight(name, shape)
    if name.endswith("gain"):
        return torch.ones(shape)
    if len(shape) == 1 or name == "output.clusters":
        return torch.zeros(shape)
    return (2 * torch.rand(shape) - 1) * max(shape[1], 1) ** -0.5
