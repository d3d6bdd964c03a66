"""The graphs behind the backbone protocol. `equations` describes their inputs and outputs."""

import threading
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, NamedTuple, NoReturn, Self

import numpy as np

from rejoinder.cache import Arrays
from rejoinder.corpus.batches import Batch, Integers, Sequences
from rejoinder.corpus.tokenizer import END
from rejoinder.models.backbone import LSTM, Bans, Best, Choices, Draw, Floats
from rejoinder.models.compiled.output import CompiledOutput
from rejoinder.models.compiled.runtime import Program, Runner
from rejoinder.models.lstm.rows import grid_cells, posts_to_keep
from rejoinder.models.parallel import usable_threads

_MOST_PADDING, _TOKENS_WORTH_A_CALL = 1.3, 300


class _State(NamedTuple):
    memory: Arrays  # each part has an entry for each post
    posts: Integers  # (rows,) places in the memory
    functions: Integers  # (rows, 2) the post's and the reply's
    carries: Floats  # (2 × layers, rows, H)
    emphasis: float


class _Encoded(NamedTuple):
    memory: Arrays
    carries: Floats
    post_functions: Integers


class Compiled:
    origin, most_rows = LSTM, 2000

    def __init__(
        self, programs: Callable[[], Mapping[str, Program]], bounds: list[int], weights: Mapping[str, Any]
    ) -> None:
        self._programs, self._bounds, self.weights = programs, bounds, weights
        self._others: dict[int, tuple[object, Self]] = {}
        self._runners: dict[str, Runner] = {}
        self._starting = threading.Lock()

    @property
    def threads(self) -> int:
        return usable_threads()

    def with_weights(self, weights: Mapping[str, Any]) -> Self:
        """It takes them rounded as its own are. Sessions are slow to start, so each set keeps its own."""
        if id(weights) not in self._others:  # the entry holds the set, so its id is never used again
            other = type(self)(self._programs, self._bounds, {**self.weights, **weights})
            self._others[id(weights)] = weights, other
        return self._others[id(weights)][1]

    def _run(self, graph: str, inputs: Arrays) -> Arrays:
        with self._starting:
            if graph not in self._runners:
                self._runners[graph] = Runner(self._programs()[graph], self.weights)
        return self._runners[graph](inputs)

    @property
    def _output(self) -> CompiledOutput:
        return CompiledOutput(partial(self._run, "output"), self._bounds)

    def encode(self, posts: Sequences, post_functions: Integers) -> tuple[_Encoded, Floats]:
        inputs = {"tokens": _by_time(posts), "lengths": posts.lengths, "post_functions": post_functions}
        memory = self._run("encoder", inputs)
        carries = memory.pop("carries")
        function_log_probs = memory.pop("function_log_probs", np.empty((len(posts), 0), dtype=np.float32))
        return _Encoded(memory, carries, post_functions), function_log_probs

    def start(self, encoded: _Encoded, posts: Integers, reply_functions: Integers, emphasis: float = 1.0) -> _State:
        functions = np.column_stack([encoded.post_functions[posts], reply_functions])
        return _State(*_compact(encoded.memory, posts), functions, encoded.carries.take(posts, axis=1), emphasis)

    def step(self, state: _State, tokens: Integers, pick: Best | Draw, bans: Bans) -> tuple[_State, Choices]:
        outputs = self._decode(state, tokens[None], np.arange(len(tokens)), state.posts)
        return state._replace(carries=outputs["next_carries"]), self._output.choose(outputs["features"], pick, bans)

    def reorder(self, state: _State, rows: Integers) -> _State:
        carries = state.carries.take(rows, axis=1)
        return _State(*_compact(state.memory, state.posts[rows]), state.functions[rows], carries, state.emphasis)

    def log_probs(self, batch: Batch) -> Floats:
        """The graph computes on padding too, so short and long replies go apart where that saves enough."""
        replies, lengths = batch.replies, batch.replies.lengths
        if lengths.max() * len(batch) < _MOST_PADDING * len(replies.tokens) + _TOKENS_WORTH_A_CALL:
            return self._log_probs(batch)
        log_probs, is_long = np.empty(len(replies.tokens), dtype=np.float32), lengths > lengths.mean()
        for part in (is_long, ~is_long):
            log_probs[part[replies.owners]] = self.log_probs(batch.select(part.nonzero()[0]))
        return log_probs

    def _log_probs(self, batch: Batch) -> Floats:
        """A post with many replies is read once."""
        (posts, places), replies = batch.posts.distinct(), batch.replies
        encoded, _ = self.encode(posts, np.zeros(len(posts), dtype=np.int64))
        functions = np.column_stack([batch.post_functions, batch.reply_functions])
        memory, carries = _select(encoded.memory, places), encoded.carries.take(places, axis=1)
        state = _State(memory, np.arange(len(batch)), functions, carries, emphasis=1.0)
        fed = np.vstack([np.full(len(batch), END), _by_time(replies)[:-1]])
        outputs = self._decode(state, fed, replies.places * len(batch) + replies.owners, replies.owners)
        return self._output.target_log_probs(outputs["features"], replies.tokens.astype(np.int64))

    def _decode(self, state: _State, tokens: Integers, wanted: Integers, posts: Integers) -> Arrays:
        """Feed (time, rows) tokens. `wanted` names those that need features, and `posts` the post of each of those."""
        width, cells = grid_cells(posts)
        grid = np.zeros((len(state.memory["last"]), width), dtype=np.int64)
        grid.ravel()[cells] = np.arange(len(cells))
        rows: Arrays = {"posts": state.posts, "functions": state.functions, "carries": state.carries}
        layout = {"tokens": tokens, "wanted": wanted, "grid": grid, "cells": cells}
        emphasis = np.array(state.emphasis, dtype=np.float32)
        return self._run("decoder", {**state.memory, **rows, **layout, "emphasis": emphasis})

    def _refuse(self, *arguments: Any, **options: Any) -> NoReturn:
        raise TypeError("A compiled model does not learn. Take `Model.in_pytorch()`.")

    likelihood = task_embeddings = _refuse

    @property
    def adaptable(self) -> NoReturn:
        self._refuse()


def _by_time(texts: Sequences) -> Integers:
    """(longest, texts), with END after a text's end."""
    tokens = np.full((texts.lengths.max(), len(texts)), END)
    tokens[texts.places, texts.owners] = texts.tokens
    return tokens


def _select(memory: Arrays, posts: Integers) -> Arrays:
    return {name: part[posts] for name, part in memory.items()}


def _compact(memory: Arrays, posts: Integers) -> tuple[Arrays, Integers]:
    used, places = posts_to_keep(posts, len(memory["last"]))
    return memory if used is None else _select(memory, used), places
