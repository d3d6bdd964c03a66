"""The LSTM encoder-decoder behind the backbone protocol."""

from collections.abc import Collection, Mapping
from typing import NamedTuple, Self

import torch
from torch import Tensor

from rejoinder.corpus.batches import Batch, Integers, Sequences
from rejoinder.corpus.tokenizer import END
from rejoinder.models.backbone import LSTM, TASK_SHIFT, Bans, Best, Choices, Draw, Floats, Likelihood, Sizes
from rejoinder.models.conditioning import Conditioning
from rejoinder.models.hardware import threads_for
from rejoinder.models.lstm.initial import initial_weights
from rejoinder.models.lstm.kernels import drop
from rejoinder.models.lstm.network import Memory, Network
from rejoinder.models.lstm.output import Output
from rejoinder.models.lstm.packing import Grid, Packing
from rejoinder.models.lstm.recurrence import Carry, advance, recur
from rejoinder.models.lstm.rows import posts_to_keep
from rejoinder.settings import ModelSettings

_DECODER_PARTS = ("decoder.", "readout.", "output.")


class _Encoded(NamedTuple):
    memory: Memory
    carries: list[Carry]
    post_functions: Integers


class _State(NamedTuple):
    memory: Memory  # rows share their post's memory
    posts: Integers  # (rows,) places in the memory
    tasks: Tensor  # (rows, D)
    carries: list[Carry]
    output: Output


class Lstm:
    origin, most_rows, threads = LSTM, 2000, 1

    def __init__(self, settings: ModelSettings, sizes: Sizes, weights: Mapping[str, Tensor]) -> None:
        self._network, self._conditioning = Network(settings, sizes, weights), Conditioning(weights, sizes)

    @classmethod
    def create(cls, settings: ModelSettings, sizes: Sizes, token_counts: Integers, device: torch.device) -> Self:
        weights = initial_weights(settings, sizes, token_counts)
        return cls(settings, sizes, {name: weight.to(device) for name, weight in weights.items()})

    @property
    def weights(self) -> Mapping[str, Tensor]:
        return self._network.weights

    @property
    def adaptable(self) -> Mapping[str, Tensor]:
        """The decoder's. The output table has its own name, so that a change to a tied one leaves the inputs alone."""
        own = {name: weight for name, weight in self.weights.items() if name.startswith(_DECODER_PARTS)}
        table = self._network.table("embedding.output")
        return own | {"embedding.output": table.view_as(table)}  # a view has a gradient of its own

    def task_embeddings(self, post_functions: Integers, reply_functions: Integers) -> Tensor:
        return self._conditioning.task_embeddings(post_functions, reply_functions)

    def with_weights(self, weights: Mapping[str, Tensor]) -> Self:
        return type(self)(self._network.settings, self._network.sizes, {**self.weights, **weights})

    @torch.inference_mode()
    def log_probs(self, batch: Batch) -> Floats:
        with threads_for(len(batch)):
            return self.likelihood(batch).tokens.cpu().numpy()

    def likelihood(
        self, batch: Batch, dropout: float = 0.0, estimate: bool = False, second_order: Collection[str] = ()
    ) -> Likelihood:
        network, fused = self._network, not second_order
        # No gradient of an adaptable weight passes through the encoder, whose first derivative is then enough.
        memory, carries = self._read(batch.posts, dropout, fused=set(second_order) <= {*self.adaptable, TASK_SHIFT})
        tasks = self.task_embeddings(batch.post_functions, batch.reply_functions)
        packing = Packing.of(batch.replies, network.device)
        inputs = torch.cat([packing.tokens.new_full((len(batch),), END), packing.tokens])[packing.previous]
        words, gates = network.feed(inputs, tasks.index_select(0, packing.sequence), dropout)
        gates = network.with_last_state(gates, memory, packing.sequence)
        for layer, carry in enumerate(carries):
            weight, attention = self.weights[f"decoder.{layer}.recurrent"], network.additive(memory, layer)
            states = drop(recur(gates, weight, carry, packing, attention, fused)[0], dropout)
            if layer + 1 < len(carries):
                gates = network.input_gates("decoder", layer + 1, states)
        features = network.features(states, words, memory, packing.grid)
        log_probs = network.output().target_log_probs(features, packing.tokens, estimate)
        in_order = torch.empty_like(log_probs).index_copy(0, packing.source, log_probs)
        return Likelihood(in_order, self._conditioning.function_log_probs(memory.last, batch.post_functions))

    def _read(self, posts: Sequences, dropout: float, fused: bool) -> tuple[Memory, list[Carry]]:
        """A post with many replies is read once."""
        distinct, places = posts.distinct()
        memory, carries = self._network.read(distinct, dropout, fused)
        if len(distinct) == len(posts):
            return memory, carries
        rows = self._tensor(places)
        return memory.select(rows), [carry.select(rows) for carry in carries]

    @torch.inference_mode()
    def encode(self, posts: Sequences, post_functions: Integers) -> tuple[_Encoded, Floats]:
        with threads_for(len(posts)):
            encoded = _Encoded(*self._network.read(posts, 0.0, fused=True), post_functions)
        return encoded, self._conditioning.function_log_probs(encoded.memory.last, post_functions).cpu().numpy()

    @torch.inference_mode()
    def start(self, encoded: _Encoded, posts: Integers, reply_functions: Integers, emphasis: float = 1.0) -> _State:
        rows = self._tensor(posts)
        tasks = self._conditioning.task_embeddings(encoded.post_functions[posts], reply_functions, emphasis)
        carries = [carry.select(rows) for carry in encoded.carries]
        return _State(*self._compact(encoded.memory, posts), tasks, carries, self._network.output())

    @torch.inference_mode()
    def step(self, state: _State, tokens: Integers, pick: Best | Draw, bans: Bans) -> tuple[_State, Choices]:
        with threads_for(len(tokens)):
            state, features = self._advance(state, tokens)
            return state, state.output.choose(features, pick, bans)

    def _advance(self, state: _State, tokens: Integers) -> tuple[_State, Tensor]:
        network, posts = self._network, self._tensor(state.posts)
        words, gates = network.feed(self._tensor(tokens), state.tasks, 0.0)
        gates = network.with_last_state(gates, state.memory, posts)
        carries: list[Carry] = []
        for layer, carry in enumerate(state.carries):
            if layer:
                gates = network.input_gates("decoder", layer, carries[-1].hidden)
            if attention := network.additive(state.memory, layer):
                gates += attention.select(posts).gates(carry.hidden)
            carries.append(
                advance(gates.addmm_(carry.hidden, self.weights[f"decoder.{layer}.recurrent"].T), carry.cell)
            )
        grid = Grid.of_groups(state.posts, len(state.memory.last), network.device)
        return state._replace(carries=carries), network.features(carries[-1].hidden, words, state.memory, grid)

    @torch.inference_mode()
    def reorder(self, state: _State, rows: Integers) -> _State:
        kept = self._tensor(rows)
        carries = [carry.select(kept) for carry in state.carries]
        return _State(*self._compact(state.memory, state.posts[rows]), state.tasks[kept], carries, state.output)

    def _compact(self, memory: Memory, posts: Integers) -> tuple[Memory, Integers]:
        used, places = posts_to_keep(posts, len(memory.last))
        return memory if used is None else memory.select(self._tensor(used)), places

    def _tensor(self, values: Integers) -> Tensor:
        return torch.as_tensor(values, device=self._network.device)
