"""Random numbers that depend on a run's seed and on where it stands, and on nothing that came before.

So a checkpoint need hold no random state, and work that is not repeated on resuming shifts no later draw.
"""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import torch

from rejoinder.training.ranks import ALONE, Ranks


class Dice:
    def __init__(self, seed: int, device: torch.device) -> None:
        self.seed, self.generator = seed, np.random.default_rng(seed)
        self._devices = [device] if device.type == "cuda" else []

    def turn_to(self, *place: int, ranks: Ranks = ALONE) -> None:
        """NumPy's numbers are the same on every rank. PyTorch's, which drop units, are each rank's own."""
        sequence = np.random.SeedSequence(self.seed, spawn_key=place)
        self.generator.bit_generator.state = np.random.PCG64(sequence).state
        seed = int(self.generator.integers(2**31)) + ranks.own
        torch.default_generator.manual_seed(seed)
        if self._devices:
            torch.cuda.manual_seed(seed)

    @contextmanager
    def borrowed(self) -> Iterator[None]:
        """The caller gets PyTorch's random state back."""
        with torch.random.fork_rng(self._devices):
            yield
