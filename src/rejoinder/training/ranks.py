"""The processes that `torchrun` starts. All hold the same weights and see the same batches; each computes a share."""

from __future__ import annotations

import atexit
import os
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

import numpy as np

from rejoinder.corpus.batches import Integers

if TYPE_CHECKING:
    from torch import Tensor

Value = TypeVar("Value")


class Ranks(NamedTuple):
    own: int = 0
    size: int = 1

    @classmethod
    def launched(cls) -> Ranks:
        if "TORCHELASTIC_RUN_ID" not in os.environ:
            return cls()
        return cls(int(os.environ["RANK"]), int(os.environ["WORLD_SIZE"]))

    @property
    def leads(self) -> bool:
        """The leader alone keeps the clock, writes and speaks."""
        return self.own == 0

    def join(self) -> None:
        """Wait for the others. The group stays open, for a program that trains again."""
        if self.size == 1:
            return
        from torch import cuda, distributed

        if gpus := cuda.device_count():
            cuda.set_device(int(os.environ["LOCAL_RANK"]) % gpus)
        if not distributed.is_initialized():
            distributed.init_process_group("cpu:gloo,cuda:nccl" if gpus else "gloo")
            atexit.register(distributed.destroy_process_group)

    def share(self, count: int) -> tuple[Integers, float]:
        """This rank's rows of a batch, and their weight. With too few to go round, it repeats one at no weight."""
        return (np.arange(self.own, count, self.size), 1.0) if self.own < count else (np.zeros(1, np.int64), 0.0)

    def agreed(self, value: Value) -> Value:
        """The leader's value."""
        if self.size == 1:
            return value
        from torch import device, distributed

        box = [value if self.leads else None]
        distributed.broadcast_object_list(box, device=device("cpu"))
        return box[0]  # type: ignore[return-value]

    def gathered(self, value: Any) -> list[Any]:
        """Every rank's value."""
        values = [value] * self.size
        if self.size > 1:
            from torch import distributed

            distributed.all_gather_object(values, value)
        return values

    def summed(self, tensors: Sequence[Tensor]) -> Sequence[Tensor]:
        if self.size == 1:
            return tensors
        import torch

        flat = torch.cat([tensor.flatten() for tensor in tensors])
        torch.distributed.all_reduce(flat)
        parts = flat.split([tensor.numel() for tensor in tensors])
        return [part.view(tensor.shape) for part, tensor in zip(parts, tensors, strict=True)]


ALONE = Ranks()
