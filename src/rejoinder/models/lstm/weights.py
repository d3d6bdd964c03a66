"""The names, shapes and first values of the LSTM's weights."""

import numpy as np
import torch
from torch import Tensor

from rejoinder.models.backbone import Sizes
from rejoinder.models.conditioning import TABLES, function_shapes, initial_function_weight
from rejoinder.models.lstm.levels import cluster_bounds
from rejoinder.settings import ModelSettings

EMBEDDING_DEVIATION = 0.06


def weight_shapes(settings: ModelSettings, sizes: Sizes) -> dict[str, tuple[int, ...]]:
    words, encoder, decoder = settings.embedding, settings.encoder, settings.decoder
    functions = function_shapes(settings, sizes, encoder)
    task = functions["function.posts"][1]
    features = words if settings.tied or settings.context == "dot" else decoder
    clusters = len(cluster_bounds(sizes.vocabulary, settings.clusters)) - 2
    shapes: dict[str, tuple[int, ...]] = {
        "embedding.tokens": (sizes.vocabulary, words),
        **functions,
        "output.bias": (sizes.vocabulary,),
        "output.clusters": (clusters, features),
        "output.cluster_bias": (clusters,),
    }
    if not settings.tied:
        shapes |= {"embedding.replies": (sizes.vocabulary, words), "embedding.output": (sizes.vocabulary, features)}
    for side, units, inputs in [("encoder", encoder, words), ("decoder", decoder, words + task)]:
        for layer in range(settings.layers):
            shapes[f"{side}.{layer}.input"] = (4 * units, units if layer else inputs)
            shapes[f"{side}.{layer}.recurrent"] = (4 * units, units)
            shapes[f"{side}.{layer}.bias"] = (4 * units,)
    if encoder != decoder:
        shapes["bridge"] = (2 * decoder, encoder)
    if settings.context in ("every", "additive"):
        shapes["context.gates"] = (4 * decoder, encoder)
    if settings.context == "additive":
        shapes |= {
            "context.query": (decoder, decoder),
            "context.key": (decoder, encoder),
            "context.score": (1, decoder),
        }
    if settings.context == "dot":
        shapes |= {"context.query": (encoder, decoder), "context.value": (words, encoder)}
        shapes |= {"context.word_gain": (words,), "readout.gain": (words,), "readout.word_weight": (words,)}
    if settings.tied or settings.context == "dot":
        shapes["readout.state"] = (words, decoder)
    return shapes


def initial_weights(settings: ModelSettings, sizes: Sizes, token_counts: np.ndarray) -> dict[str, Tensor]:
    """Random weights, with output biases that already give each token its frequency."""
    weights = {name: _initial(name, shape) for name, shape in weight_shapes(settings, sizes).items()}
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
