"""The names and shapes of weights, which a model is checked against without PyTorch."""

from collections.abc import Mapping
from typing import Any

from rejoinder.models.backbone import Sizes
from rejoinder.models.lstm.levels import cluster_bounds
from rejoinder.settings import ModelSettings

# The LSTM's embeddings are sized for scoring tokens, and this brings them to the size of an input.
INPUT_GAIN = 1.7
ATTENTION_SCALE = 0.25


def check_shapes(weights: Mapping[str, Any], shapes: Mapping[str, tuple[int, ...]]) -> None:
    if {name: tuple(weight.shape) for name, weight in weights.items()} != shapes:
        raise ValueError("its weights do not fit its settings and tokens")


def function_shapes(settings: ModelSettings, sizes: Sizes, evidence: int) -> dict[str, tuple[int, ...]]:
    """`evidence` is the size of what the backbone makes of a post."""
    task = settings.function_embedding if sizes.post_functions or sizes.reply_functions else 0
    posts, replies = 1 + sizes.post_functions, 1 + sizes.reply_functions
    name, rows = ("pairs", posts * replies) if settings.task_embedding == "pairs" else ("replies", replies)
    return {
        "function.posts": (posts, task),
        f"function.{name}": (rows, task),
        "function.chooser": (sizes.reply_functions, evidence + task),
        "function.bias": (sizes.reply_functions,),
    }


def lstm_shapes(settings: ModelSettings, sizes: Sizes) -> dict[str, tuple[int, ...]]:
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
