"""Sequences of unequal length, laid out with no padding."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import torch
from torch import Tensor

from rejoinder.corpus.batches import Integers, Sequences
from rejoinder.models.lstm.rows import grid_cells


@dataclass(frozen=True)
class Grid:
    """The cells that N values take in a padded rectangle, where one batched product can serve them all."""

    shape: tuple[int, int]
    cells: Tensor | None  # (N,) counted along the rows; None when the values fill them all, in order

    @classmethod
    def of_groups(cls, groups: Integers, count: int, device: torch.device) -> Self:
        """A row for each of `count` groups. `groups` names each value's, in ascending order."""
        if count == 1:
            return cls((1, len(groups)), None)
        width, cells = grid_cells(groups)
        return cls((count, width), None if count * width == len(groups) else torch.as_tensor(cells, device=device))

    def fill(self, values: Tensor) -> Tensor:
        """(N, ...) -> (rows, columns, ...), with zeros in the empty cells."""
        if self.cells is None:
            return values.unflatten(0, self.shape)
        flat = values.new_zeros(self.shape[0] * self.shape[1], *values.shape[1:])
        return flat.index_copy_(0, self.cells, values).unflatten(0, self.shape)

    def take(self, values: Tensor) -> Tensor:
        """(rows, columns, ...) -> (N, ...)"""
        return values.flatten(0, 1) if self.cells is None else values.flatten(0, 1).index_select(0, self.cells)


@dataclass(frozen=True)
class Packing:
    """Time-major order: every sequence's first token, then every second token, and so on, longest sequence first.

    N is the number of tokens and B the number of sequences. A sequence's rank is its place by length.
    """

    sizes: list[int]  # how many sequences are still running at each time step
    tokens: Tensor  # (N,)
    order: Tensor  # (B,) the sequence of each rank
    sequence: Tensor  # (N,) the sequence of each token
    time: Tensor  # (N,) its place in that sequence
    previous: Tensor  # (N,) the state before it, as a row of [B first states by rank; N states]
    last: Tensor  # (B,) each sequence's final token
    rank: Tensor  # (B,) each sequence's rank
    source: Tensor  # (N,) each token's place in the unpacked sequences

    @classmethod
    def of(cls, sequences: Sequences, device: torch.device) -> Self:
        """Pack sequences of one token or more."""
        lengths = sequences.lengths
        order = np.argsort(-lengths, kind="stable")
        rank = np.argsort(order)
        running = np.arange(lengths.max())[:, None] < lengths[order]  # (time, rank)
        time, token_rank = running.nonzero()
        sizes = running.sum(axis=1)
        starts = np.concatenate([[0, len(lengths)], len(lengths) + sizes.cumsum()])
        sequence = order[token_rank]
        source = sequences.offsets[sequence] + time
        last = starts[lengths] - len(lengths) + rank
        arrays = (sequences.tokens[source], order, sequence, time, starts[time] + token_rank, last, rank, source)
        return cls(sizes.tolist(), *(torch.as_tensor(array, dtype=torch.int64, device=device) for array in arrays))

    @cached_property
    def grid(self) -> Grid:
        return Grid((len(self.order), len(self.sizes)), self.sequence * len(self.sizes) + self.time)
