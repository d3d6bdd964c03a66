"""A frozen language model and a LoRA adapter, behind the backbone protocol.

The task embedding enters at every token of the reply, as in C-Seq2Seq, and at none of the post, which is read once
whatever functions its replies have. It is projected into the narrow middle of each adapted layer: added to the word
embeddings instead, it is barely learned from a small corpus.
"""

import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from rejoinder.corpus.batches import Batch, Integers, Sequences
from rejoinder.corpus.tokenizer import END
from rejoinder.models.backbone import TASK_SHIFT, Bans, Best, Choices, Draw, Floats, Likelihood, Origin, Sizes
from rejoinder.models.conditioning import Conditioning, initial_function_weight
from rejoinder.models.pretrained.base import Base
from rejoinder.models.pretrained.choosing import choose_tokens
from rejoinder.models.pretrained.continuations import Request, score_continuations
from rejoinder.models.pretrained.reader import Reader
from rejoinder.models.pretrained.tokenizer import BaseTokenizer
from rejoinder.models.pretrained.tree import ROOT
from rejoinder.models.shapes import check_shapes, function_shapes
from rejoinder.settings import ModelSettings

_PROJECTION = "function.projection"
_GAINS = (5.0, 1.5)  # of the task at the opening, which shows most of a function, and after it
_EVIDENCE_SCALE = 0.15  # the post's state has hundreds of entries, and each step moves the weight of every one


class _Encoded(NamedTuple):
    reader: Reader
    nodes: Integers  # (posts,) where each post's prompt ends, but for its last token
    post_functions: Integers


class _State(NamedTuple):
    reader: Reader  # it only ever gains nodes, so every earlier state stays good
    nodes: Integers  # (rows,) each row's last
    tasks: Integers  # (rows, 2) places in `shifts`, for the opening and after it
    shifts: Tensor
    is_first: bool


@dataclass(frozen=True)
class Pretrained:
    tokenizer: BaseTokenizer
    sizes: Sizes
    weights: Mapping[str, Tensor]

    most_rows, threads = 256, 1

    @classmethod
    def create(cls, tokenizer: BaseTokenizer, settings: ModelSettings, sizes: Sizes) -> Self:
        """It starts as the base itself."""
        base = tokenizer.base
        own = {name: initial_function_weight(name, shape) for name, shape in _shapes(base, settings, sizes).items()}
        own["function.posts"].zero_()  # the base reads the post itself, and random parts would only be noise
        own[_PROJECTION].normal_(std=settings.function_embedding**-0.5)
        weights = {name: weight.to(base.model.device) for name, weight in own.items()}
        return cls(tokenizer, sizes, weights | base.lora.initial_weights())

    @classmethod
    def restore(
        cls, tokenizer: BaseTokenizer, settings: ModelSettings, sizes: Sizes, weights: Mapping[str, Tensor]
    ) -> Self:
        check_shapes(weights, _shapes(tokenizer.base, settings, sizes) | tokenizer.base.lora.shapes())
        return cls(tokenizer, sizes, weights)

    @property
    def base(self) -> Base:
        return self.tokenizer.base

    @property
    def origin(self) -> Origin:
        return self.base.origin

    @property
    def adaptable(self) -> Mapping[str, Tensor]:
        return {name: weight for name, weight in self.weights.items() if name.startswith("lora.")}

    def task_embeddings(self, post_functions: Integers, reply_functions: Integers) -> Tensor:
        return Conditioning(self.weights, self.sizes).task_embeddings(post_functions, reply_functions)

    def with_weights(self, weights: Mapping[str, Tensor]) -> Self:
        return replace(self, weights={**self.weights, **weights})

    @torch.inference_mode()
    def log_probs(self, batch: Batch) -> Floats:
        return self.likelihood(batch).tokens.cpu().numpy()

    def likelihood(
        self, batch: Batch, dropout: float = 0.0, estimate: bool = False, second_order: Collection[str] = ()
    ) -> Likelihood:
        tasks, shifts = self._shifts(batch.post_functions, batch.reply_functions)
        replies = (self.tokenizer.base_ids[tokens].tolist() for tokens in batch.replies)
        requests = list(map(Request, self._contexts(batch.posts), map(tuple, tasks.tolist()), replies))
        adapter = self.base.lora.adapter(self.weights, dropout)
        log_probs, states = score_continuations(self.base, adapter, requests, shifts)
        return Likelihood(log_probs, self._function_log_probs(states, batch.post_functions))

    @torch.inference_mode()
    def encode(self, posts: Sequences, post_functions: Integers) -> tuple[_Encoded, Floats]:
        reader = Reader(self.base.model, self.base.lora.adapter(self.weights), remembers=True)
        nodes = np.array([reader.tree.grow(ROOT, context[:-1])[-1] for context in self._contexts(posts)])
        log_probs = self._function_log_probs(reader.read([]).states[nodes], post_functions)
        return _Encoded(reader, nodes, post_functions), log_probs.cpu().numpy()

    @torch.inference_mode()
    def start(self, encoded: _Encoded, posts: Integers, reply_functions: Integers, emphasis: float = 1.0) -> _State:
        tasks, shifts = self._shifts(encoded.post_functions[posts], reply_functions, emphasis)
        return _State(encoded.reader, encoded.nodes[posts], tasks, shifts, is_first=True)

    @torch.inference_mode()
    def step(self, state: _State, tokens: Integers, pick: Best | Draw, bans: Bans) -> tuple[_State, Choices]:
        base_ids, grow = self.tokenizer.base_ids, state.reader.tree.grow
        fed = np.full(len(tokens), self.tokenizer.prompt.between[-1]) if state.is_first else base_ids[tokens]
        rows = zip(state.nodes.tolist(), fed.tolist(), state.tasks[:, int(not state.is_first)].tolist(), strict=True)
        nodes = np.array([grow(node, [token], task)[0] for node, token, task in rows])
        logits = state.reader.read(nodes, state.shifts).logits
        choices = choose_tokens(logits, pick, Bans(base_ids[bans.everywhere], bans.rows, base_ids[bans.tokens]))
        state = state._replace(nodes=nodes, is_first=False)
        return state, Choices(self.tokenizer.own_ids[choices.tokens], choices.log_probs)

    def reorder(self, state: _State, rows: Integers) -> _State:
        return state._replace(nodes=state.nodes[rows], tasks=state.tasks[rows])

    def _contexts(self, posts: Sequences) -> list[list[int]]:
        tokenizer = self.tokenizer
        return [tokenizer.prompt.around(tokenizer.base_ids[tokens[tokens != END]].tolist()) for tokens in posts]

    def _shifts(self, posts: Integers, replies: Integers, emphasis: float = 1.0) -> tuple[Integers, Tensor]:
        """Each row's two tasks, and what each task adds in each adapted layer.

        Task 0 is the prompt's, and adds nothing. Nor do two unknown functions, which leaves a plain LoRA model.
        """
        pairings, tasks = np.unique(np.column_stack([posts, replies]), axis=0, return_inverse=True)
        embeddings = Conditioning(self.weights, self.sizes).task_embeddings(pairings[:, 0], pairings[:, 1], emphasis)
        unshifted = {name: weight for name, weight in self.weights.items() if name != TASK_SHIFT}
        unknown = Conditioning(unshifted, self.sizes).task_embeddings(*np.zeros((2, 1), dtype=np.int64))
        shifts = F.linear(embeddings - unknown, self.weights[_PROJECTION]).unflatten(1, self.base.lora.shift_shape)
        stacked = torch.cat([torch.zeros_like(shifts[:1]), *(gain * shifts for gain in _GAINS)])
        return np.add.outer(tasks.ravel(), [1, 1 + len(pairings)]), stacked

    def _function_log_probs(self, states: Tensor, post_functions: Integers) -> Tensor:
        evidence = F.layer_norm(states.to(self.weights[_PROJECTION].dtype), states.shape[1:]) * _EVIDENCE_SCALE
        return Conditioning(self.weights, self.sizes).function_log_probs(evidence, post_functions)


def _shapes(base: Base, settings: ModelSettings, sizes: Sizes) -> dict[str, tuple[int, ...]]:
    shapes = function_shapes(settings, sizes, base.hidden)
    return shapes | {_PROJECTION: (math.prod(base.lora.shift_shape), shapes["function.posts"][1])}
