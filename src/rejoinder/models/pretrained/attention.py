"""Attention over a tree of tokens that lie in one row, with no padding. It plugs into `transformers`.

A token attends to its ancestors. Neighbours have most of theirs in common, so the row is cut into tiles, and each
tile gathers the keys that any of its tokens needs. The cost is then linear in the row's length.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from rejoinder.corpus.batches import Integers, places_in_groups
from rejoinder.models.pretrained.tree import ROOT

_TILE = 32  # tokens, where they follow one another
_STEP_TILE = 6  # where each ends a text of its own
_KEYS_MULTIPLE = 16  # each new shape of a product costs a new kernel


class Store:
    """A row for every node that has been read, for later ones to look back on."""

    def __init__(self) -> None:
        self.rows, self.count = torch.empty(0), 0

    def extended(self, new: Tensor) -> Tensor:
        end = self.count + len(new)
        if end > len(self.rows):
            earlier, self.rows = self.rows[: self.count], new.new_empty(3 * end, *new.shape[1:])
            if self.count:
                self.rows[: self.count] = earlier
        self.rows[self.count : end] = new
        self.count = end
        return self.rows[:end]


@dataclass(frozen=True)
class Tiles:
    nodes: Tensor  # (tiles, keys) those that a tile attends to
    mask: Tensor  # (tiles, 1, tokens, keys), added to the scores
    stores: Iterator[Store] | None  # for each layer's keys and then its values, in the order that they come

    @classmethod
    def of(cls, paths: Integers, like: Tensor, stores: Iterator[Store] | None) -> "Tiles":
        is_step = paths.shape[1] > 1 and paths[:, 1].max() < paths[0, 0]
        count = -(-len(paths) // (_STEP_TILE if is_step else _TILE))
        size = -(-len(paths) // count)
        paths = paths[np.minimum(np.arange(count * size), len(paths) - 1)]
        queries = (paths > ROOT).nonzero()[0]
        keys, sought = np.unique(queries // size << 32 | paths[paths > ROOT], return_inverse=True)
        places = places_in_groups(keys >> 32)
        nodes = np.zeros((count, (places.max() // _KEYS_MULTIPLE + 1) * _KEYS_MULTIPLE), dtype=np.int64)
        nodes[keys >> 32, places] = keys & 0xFFFFFFFF
        mask = np.full((count * size, nodes.shape[1]), -np.inf, dtype=np.float32)
        mask[queries, places[sought]] = 0
        shaped = torch.from_numpy(mask).to(like).view(count, 1, size, -1)
        return cls(torch.as_tensor(nodes, device=like.device), shaped, stores)

    def attend(self, query: Tensor, key: Tensor, value: Tensor, scaling: float) -> Tensor:
        """(1, heads, tokens, size) each -> (1, tokens, heads, size)

        On such small tiles the fused kernel is slower than this, and it has no second derivative.
        """
        (count, _, size, _), (_, heads, tokens, width) = self.mask.shape, query.shape
        queries = F.pad(query[0] * scaling, (0, 0, 0, count * size - tokens)).unflatten(1, (count, size))
        grouped = queries.transpose(0, 1).reshape(count, key.size(1), -1, width)  # heads that share their keys
        scores = (grouped @ self._gathered(key).mT).view(count, heads, size, -1) + self.mask
        mixed = scores.softmax(dim=-1).view(*grouped.shape[:3], -1) @ self._gathered(value)
        return mixed.view(count, heads, size, -1).transpose(1, 2).flatten(0, 1)[None, :tokens]

    def _gathered(self, new: Tensor) -> Tensor:
        rows = new[0].transpose(0, 1)
        rows = next(self.stores).extended(rows) if self.stores else rows.contiguous()
        return rows.index_select(0, self.nodes.view(-1)).unflatten(0, self.nodes.shape).transpose(1, 2)
