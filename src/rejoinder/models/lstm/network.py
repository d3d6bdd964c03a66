"""The LSTM encoder-decoder, as a function of named weights."""

from collections.abc import Mapping
from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor

from rejoinder.corpus.batches import Sequences
from rejoinder.models.backbone import Sizes
from rejoinder.models.lstm.additive import AdditiveAttention
from rejoinder.models.lstm.kernels import drop
from rejoinder.models.lstm.levels import cluster_bounds
from rejoinder.models.lstm.output import Output
from rejoinder.models.lstm.packing import Grid, Packing
from rejoinder.models.lstm.recurrence import Carry, recur
from rejoinder.models.shapes import ATTENTION_SCALE, INPUT_GAIN
from rejoinder.settings import ModelSettings

_ROWS_WORTH_SORTING = 32


class Memory(NamedTuple):
    """What the decoder can look up in B posts of up to S tokens."""

    last: Tensor  # (B, H) the encoder's last state
    keys: Tensor  # (B, S, ...)
    values: Tensor  # (B, S, ...)
    padding: Tensor  # (B, S) 0 at a token and −inf after the post's end

    def select(self, posts: Tensor) -> "Memory":
        return Memory(*(part.index_select(0, posts) for part in self))


class Network:
    """The pieces that teacher forcing and step-by-step decoding share."""

    def __init__(self, settings: ModelSettings, sizes: Sizes, weights: Mapping[str, Tensor]) -> None:
        self.settings, self.sizes, self.weights = settings, sizes, weights
        self.device = weights["output.bias"].device

    def read(self, posts: Sequences, dropout: float, fused: bool) -> tuple[Memory, list[Carry]]:
        """Encode posts, and give the first carry of each decoder layer."""
        weights, packing = self.weights, Packing.of(posts, self.device)
        distinct, places = packing.tokens.unique(return_inverse=True)
        words = drop(weights["embedding.tokens"].index_select(0, distinct) * INPUT_GAIN, dropout)
        gates = self.input_gates("encoder", 0, words).index_select(0, places)
        zeros = words.new_zeros(len(posts), self.settings.encoder)
        carries = []
        for layer in range(self.settings.layers):
            states, last = recur(
                gates, weights[f"encoder.{layer}.recurrent"], Carry(zeros, zeros), packing, None, fused
            )
            carries.append(
                Carry(*F.linear(last.hidden, weights["bridge"]).to(zeros.dtype).chunk(2, dim=1))
                if "bridge" in weights
                else last
            )
            if layer + 1 < self.settings.layers:
                gates = self.input_gates("encoder", layer + 1, drop(states, dropout))

        keys = values = states[:, :0]
        if self.settings.context == "additive":
            keys, values = F.linear(states, weights["context.key"]), states
        elif self.settings.context == "dot":
            # A value holds its word's embedding, so attending to a word makes that word likelier.
            lexical = words.index_select(0, places) * weights["context.word_gain"]
            keys, values = states, lexical + F.linear(drop(states, dropout), weights["context.value"])
        grid = packing.grid
        return Memory(
            last.hidden, grid.fill(keys), grid.fill(values), grid.fill(states.new_ones(len(states))).log()
        ), carries

    def table(self, name: str) -> Tensor:
        """The decoder's input or output embeddings, which a tied model shares with the encoder."""
        return self.weights.get(name, self.weights["embedding.tokens"])

    def feed(self, tokens: Tensor, tasks: Tensor, dropout: float) -> tuple[Tensor, Tensor]:
        """The embeddings of the decoder's input tokens, and the gates that they give with their tasks' embeddings.

        Most tokens of a large batch occur more than once, so each distinct one is multiplied out once.
        """
        table = self.table("embedding.replies")
        if len(tokens) < _ROWS_WORTH_SORTING:
            words = drop(table.index_select(0, tokens) * INPUT_GAIN, dropout)
            return words, self.input_gates("decoder", 0, torch.cat([words, tasks], dim=1))
        distinct, places = tokens.unique(return_inverse=True)
        words = drop(table.index_select(0, distinct) * INPUT_GAIN, dropout)
        by_word, by_task = self.weights["decoder.0.input"].split([words.size(1), tasks.size(1)], dim=1)
        gates = F.linear(words, by_word, self.weights["decoder.0.bias"]).index_select(0, places)
        if tasks.size(1):
            gates.addmm_(tasks.to(gates.dtype), by_task.T.to(gates.dtype))
        return words.index_select(0, places), gates

    def input_gates(self, side: str, layer: int, inputs: Tensor) -> Tensor:
        return F.linear(inputs, self.weights[f"{side}.{layer}.input"], self.weights[f"{side}.{layer}.bias"])

    def with_last_state(self, gates: Tensor, memory: Memory, posts: Tensor) -> Tensor:
        """RNN-encdec: the encoder's last state enters the gates at every step."""
        if self.settings.context != "every":
            return gates
        return gates + F.linear(memory.last, self.weights["context.gates"]).index_select(0, posts)

    def additive(self, memory: Memory, layer: int) -> AdditiveAttention | None:
        """Seq2Seq-att: the first layer attends before each step."""
        if self.settings.context != "additive" or layer:
            return None
        query, score, gates = (self.weights[f"context.{name}"] for name in ("query", "score", "gates"))
        return AdditiveAttention(memory.values, memory.keys, memory.padding, query, score[0], gates)

    def features(self, states: Tensor, words: Tensor, memory: Memory, grid: Grid) -> Tensor:
        """What the output layer sees of the decoder's states. `grid` groups the states by post."""
        weights = self.weights
        features = F.linear(states, weights["readout.state"]) if "readout.state" in weights else states
        if self.settings.context != "dot":
            return features
        queries = grid.fill(F.linear(states, weights["context.query"]))
        scores = torch.baddbmm(memory.padding[:, None], queries, memory.keys.mT, alpha=ATTENTION_SCALE)
        attention = scores.softmax(dim=2)
        features = words * weights["readout.word_weight"] + features + grid.take(attention @ memory.values)
        return F.layer_norm(features, features.shape[1:], weights["readout.gain"])

    def output(self) -> Output:
        table = self.table("embedding.output")
        bias, clusters, cluster_bias = (self.weights[f"output.{name}"] for name in ("bias", "clusters", "cluster_bias"))
        return Output(table, bias, clusters, cluster_bias, cluster_bounds(len(table), self.settings.clusters))
