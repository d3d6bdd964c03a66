"""Passing a tree of tokens through a language model."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import count
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from rejoinder.corpus.batches import Integers
from rejoinder.models.pretrained.attention import Store, Tiles
from rejoinder.models.pretrained.call import CALL, Adapter, Call
from rejoinder.models.pretrained.tree import ROOT, Tree

TREE_ATTENTION = "rejoinder"  # its name in `transformers`


class Reading(NamedTuple):
    logits: Tensor  # (wanted, vocabulary)
    states: Tensor  # (new nodes, hidden)


class Reader:
    """With `remembers`, its tree may go on growing between readings."""

    def __init__(self, model: Any, adapter: Adapter, remembers: bool = False) -> None:
        self.model, self.adapter, self.tree = model, adapter, Tree()
        self._stores: dict[int, Store] | None = defaultdict(Store) if remembers else None

    def read(self, wanted: Sequence[int] | Integers, shifts: Tensor | None = None) -> Reading:
        """Read the new nodes, with logits for the `wanted` ones. `shifts` is (tasks, adapted layers, r)."""
        first = self.tree.take_unread()
        paths = self.tree.paths(np.arange(first, len(self.tree)))
        way = self._as_tree if self.model.config._attn_implementation == TREE_ATTENTION else self._as_rows
        return way(paths, np.asarray(wanted, dtype=np.int64) - first, shifts)

    def _as_tree(self, paths: Integers, wanted: Integers, shifts: Tensor | None) -> Reading:
        stores = None if self._stores is None else map(self._stores.__getitem__, count())
        tiles = Tiles.of(paths, self.model.get_output_embeddings().weight, stores)
        positions = self._tensor((paths > ROOT).sum(axis=1) - 1)
        return self._run(paths[None, :, 0], wanted, shifts, tiles, position_ids=positions[None])

    def _as_rows(self, paths: Integers, wanted: Integers, shifts: Tensor | None) -> Reading:
        """Each leaf's whole text in a row of its own, padded at its end. Any causal model can read that."""
        leaves = paths[~np.isin(paths[:, 0], paths[:, 1:])]
        columns = (leaves > ROOT).sum(axis=1, keepdims=True) - 1 - np.arange(leaves.shape[1])
        rows = np.take_along_axis(leaves, columns % leaves.shape[1], axis=1)
        places = np.empty(len(self.tree) + 1, dtype=np.int64)
        places[rows.ravel()] = np.arange(rows.size)
        logits, states = self._run(rows, places[paths[wanted, 0]], shifts, None)
        return Reading(logits, states.index_select(0, self._tensor(places[paths[:, 0]])))

    def _run(
        self, nodes: Integers, wanted: Integers, shifts: Tensor | None, tiles: Tiles | None, **inputs: Tensor
    ) -> Reading:
        tokens, tasks = (self._tensor(np.array(values)[nodes]) for values in (self.tree.tokens, self.tree.tasks))
        by_layer = () if shifts is None else shifts.index_select(0, tasks.view(-1)).to(self.model.dtype).unbind(1)
        call = Call(self.adapter, self._tensor(wanted), by_layer, tiles)
        before = CALL.set(call)
        try:
            with torch.autocast(self.model.device.type, enabled=False):  # the model has its own precision
                logits = self.model(input_ids=tokens, **inputs, use_cache=False).logits[0]
        finally:
            CALL.reset(before)
        assert call.states is not None
        return Reading(logits, call.states)

    def _tensor(self, values: Sequence[int] | Integers) -> Tensor:
        return torch.as_tensor(values, dtype=torch.int64, device=self.model.device)


def log_softmax(logits: Tensor) -> Tensor:
    """In at least single precision."""
    return logits.log_softmax(dim=1, dtype=torch.promote_types(logits.dtype, torch.float32))
