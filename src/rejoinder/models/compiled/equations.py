"""The network of `lstm/network.py` as three ONNX graphs, for any of its settings.

They are written and not traced: the trained form packs its sequences and fuses its recurrence by the data at hand,
which no trace keeps. B counts posts, S a post's tokens, R rows, T time steps, and N the tokens that need features.
"""

from collections.abc import Mapping
from itertools import pairwise
from typing import Any

import numpy as np

from rejoinder.functions.inventory import UNKNOWN
from rejoinder.models.backbone import TASK_SHIFT, Sizes
from rejoinder.models.compiled.graph import FLOAT, INT32, INT64, Graph, Shape
from rejoinder.models.compiled.runtime import Program, weight_named
from rejoinder.models.lstm.levels import cluster_bounds
from rejoinder.models.shapes import ATTENTION_SCALE, INPUT_GAIN
from rejoinder.settings import ModelSettings

_GATE_ORDER = [0, 3, 1, 2]  # ONNX has input, output, forget, candidate


class Equations:
    def __init__(self, settings: ModelSettings, sizes: Sizes, weights: Mapping[str, Any]) -> None:
        self.settings, self.sizes, self.weights = settings, sizes, weights
        self.has_tasks = bool(sizes.post_functions or sizes.reply_functions)
        self.feature_size = weight_named(weights, "embedding.output").dims[1]
        # What the encoder leaves for the decoder to look up.
        self.memory: dict[str, Shape] = {"last": ("B", settings.encoder)}
        if settings.context == "dot":
            self.memory |= {"keys": ("B", settings.encoder, "S"), "values": ("B", "S", settings.embedding)}
        elif settings.context == "additive":
            self.memory |= {"keys": ("B", "S", settings.decoder), "values": ("B", "S", settings.encoder)}
        if "keys" in self.memory:
            self.memory["padding"] = ("B", 1, "S")

    def programs(self) -> dict[str, Program]:
        return {"encoder": self._encoder(), "decoder": self._decoder(), "output": self._output()}

    def _encoder(self) -> Program:
        """Padded posts to their memory, each decoder layer's first hidden state and cell, and the reply's function."""
        g, settings = Graph("encoder", self.weights), self.settings
        tokens, lengths = g.input("tokens", INT64, "S", "B"), g.input("lengths", INT64, "B")
        post_functions = g.input("post_functions", INT64, "B")
        states = words = g("Mul", g.weight("embedding.tokens", tokens), INPUT_GAIN)
        carries = []
        for layer in range(settings.layers):
            states, hidden, cell = _lstm(g, f"encoder.{layer}", states, [g("Cast", lengths, to=INT32)])
            is_bridged = "bridge" in self.weights
            carries += _split(g, g.linear(hidden, "bridge"), 2, axis=2) if is_bridged else [hidden, cell]
        memory = {"last": g("Squeeze", hidden, [0]), **self._attended(g, words, states)}
        outputs = {name: (memory[name], shape) for name, shape in self.memory.items()}
        outputs["carries"] = g("Concat", *carries, axis=0), (len(carries), "B", settings.decoder)
        if self.sizes.reply_functions:
            both = g("Concat", memory["last"], g.weight("function.posts", post_functions), axis=1)
            logits = g("Add", g.linear(both, "function.chooser"), g.weight("function.bias"))
            outputs["function_log_probs"] = g("LogSoftmax", logits), ("B", self.sizes.reply_functions)
        return g.program(outputs)

    def _attended(self, g: Graph, words: str, states: str) -> dict[str, str]:
        if "keys" not in self.memory:
            return {}
        if self.settings.context == "additive":
            keys, values = g("Transpose", g.linear(states, "context.key"), perm=[1, 0, 2]), states
        else:
            keys = g("Transpose", g("Mul", states, ATTENTION_SCALE), perm=[1, 2, 0])
            values = g("Add", g("Mul", words, g.weight("context.word_gain")), g.linear(states, "context.value"))
        places = g("Range", 0, g("Gather", g("Shape", "tokens"), 0), 1)
        padding = g("Where", g("Less", places, g("Unsqueeze", "lengths", [1, 2])), 0.0, -np.inf)
        return {"keys": keys, "values": g("Transpose", values, perm=[1, 0, 2]), "padding": padding}

    def _decoder(self) -> Program:
        """One step of a search, or all the steps of given replies: tokens to features, and the carries after them."""
        g, settings = Graph("decoder", self.weights), self.settings
        for name, shape in self.memory.items():
            g.input(name, FLOAT, *shape)
        tokens, posts = g.input("tokens", INT64, "T", "R"), g.input("posts", INT64, "R")
        functions, emphasis = g.input("functions", INT64, "R", 2), g.input("emphasis", FLOAT)
        shape = 2 * settings.layers, "R", settings.decoder
        carries = _split(g, g.input("carries", FLOAT, *shape), 2 * settings.layers, axis=0)

        words = g("Mul", g.weight("embedding.tokens" if settings.tied else "embedding.replies", tokens), INPUT_GAIN)
        steady = [self._tasks(g, functions, emphasis)] if self.has_tasks else []
        steady += [g("Gather", "last", posts)] if settings.context == "every" else []
        every_step = g("Concat", g("Shape", tokens), [1], axis=0)
        states, after = g("Concat", words, *(g("Expand", part, every_step) for part in steady), axis=2), []
        for layer in range(settings.layers):
            carry, has_context = carries[2 * layer : 2 * layer + 2], not layer and "context.gates" in self.weights
            if has_context and settings.context == "additive":
                states, *carry = _attending_lstm(g, states, carry)
            else:
                states, *carry = _lstm(g, f"decoder.{layer}", states, ["", *carry], has_context)
            after += carry
        features = self._features(g, words, states), ("N", self.feature_size)
        return g.program({"features": features, "next_carries": (g("Concat", *after, axis=0), shape)})

    def _tasks(self, g: Graph, functions: str, emphasis: str) -> str:
        """`Conditioning.task_embeddings`."""
        posts = g("Gather", functions, 0, axis=1)

        def embedding(replies: str | int) -> str:
            if "function.pairs" in self.weights:
                return g.weight("function.pairs", g("Add", g("Mul", posts, 1 + self.sizes.reply_functions), replies))
            return g("Add", g.weight("function.posts", posts), g.weight("function.replies", replies))

        unknown, known = embedding(UNKNOWN), embedding(g("Gather", functions, 1, axis=1))
        return g("Add", g("Add", unknown, g("Mul", emphasis, g("Sub", known, unknown))), g.weight(TASK_SHIFT))

    def _features(self, g: Graph, words: str, states: str) -> str:
        """`wanted` counts along the (T, R) tokens. `grid` has each post's among the N, and `cells` finds them in it."""
        wanted, cells = g.input("wanted", INT64, "N"), g.input("cells", INT64, "N")
        grid = g.input("grid", INT64, "B", "width")
        words, states = (g("Gather", g("Flatten", values, axis=2), wanted) for values in (words, states))
        features = g.linear(states, "readout.state") if "readout.state" in self.weights else states
        if self.settings.context != "dot":
            return features
        scores = g("MatMul", g("Gather", g.linear(states, "context.query"), grid), "keys")
        context = g("MatMul", g("Softmax", g("Add", scores, "padding")), "values")
        features = g("Add", features, g("Gather", g("Flatten", context, axis=2), cells))
        features = g("Add", features, g("Mul", words, g.weight("readout.word_weight")))
        return g("LayerNormalization", features, g.weight("readout.gain"))

    def _output(self) -> Program:
        """`Levels.level`."""
        g, bounds = Graph("output", self.weights), cluster_bounds(self.sizes.vocabulary, self.settings.clusters)
        features, wanted = g.input("features", FLOAT, "N", self.feature_size), g.input("level", INT64)
        spans = [g("Range", start, end, 1) for start, end in pairwise(bounds)]
        layers = [[g.weight("embedding.output", tokens), g.weight("output.bias", tokens)] for tokens in spans]
        if len(layers) > 1:
            gates = g.weight("output.clusters"), g.weight("output.cluster_bias")
            layers[0] = [g("Concat", *both, axis=0) for both in zip(layers[0], gates, strict=True)]

        def logits(number: int, may_be_later: bool = True) -> list[str]:
            if number == len(layers) - 1 or not may_be_later:
                return [g("Gemm", features, *layers[number], transB=1)]
            this, later = g.subgraph(0, lambda: logits(number, False)), g.subgraph(0, lambda: logits(number + 1))
            return [g("If", g("Equal", wanted, number), then_branch=this, else_branch=later)]

        return g.program({"log_probs": (g("LogSoftmax", *logits(0)), ("N", "columns"))})


def _split(g: Graph, values: str, parts: int, axis: int) -> list[str]:
    return g.several(parts, "Split", values, axis=axis, num_outputs=parts)


def _lstm(g: Graph, layer: str, inputs: str, start: list[str], has_context: bool = False) -> list[str]:
    """Every state, the last, and the last cell. `start` is the lengths, and then the first hidden state and cell.

    With `has_context`, the inputs end with what the decoder sees of the post.
    """
    size = g.weights[f"{layer}.recurrent"].dims[1]
    rows = np.arange(4 * size).reshape(4, size)[_GATE_ORDER].reshape(1, -1)
    by_input, by_state, bias = (g.weight(f"{layer}.{part}", rows) for part in ("input", "recurrent", "bias"))
    if has_context:
        by_input = g("Concat", by_input, g.weight("context.gates", rows), axis=2)
    biases = g("Pad", bias, [0, 0, 0, 4 * size])  # ONNX has a second one, for the state
    states, *carry = g.several(3, "LSTM", inputs, by_input, by_state, biases, *start, hidden_size=size)
    return [g("Squeeze", states, [1]), *carry]


def _attending_lstm(g: Graph, inputs: str, carry: list[str]) -> list[str]:
    """The first decoder layer with `AdditiveAttention` before each step."""
    keys, values, padding = (g("Gather", name, "posts") for name in ("keys", "values", "padding"))

    def step(hidden: str, cell: str, fed: str) -> list[str]:
        queries = g("Transpose", g.linear(hidden, "context.query"), perm=[1, 0, 2])
        scores = g("Transpose", g.linear(g("Tanh", g("Add", keys, queries)), "context.score"), perm=[0, 2, 1])
        context = g("Squeeze", g("MatMul", g("Softmax", g("Add", scores, padding)), values), [1])
        both = g("Unsqueeze", g("Concat", fed, context, axis=1), [0])
        _, hidden, cell = _lstm(g, "decoder.0", both, ["", hidden, cell], has_context=True)
        return [hidden, cell, g("Squeeze", hidden, [0])]

    *carry, states = g.several(3, "Scan", *carry, inputs, body=g.subgraph(3, step), num_scan_inputs=1)
    return [states, *carry]
