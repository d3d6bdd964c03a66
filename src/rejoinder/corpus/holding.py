"""Which pairs are held out. A hash decides, not a seed, so `train` and `evaluate` always agree."""

import hashlib
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

Keys = NDArray[np.uint64]

_HELD_OUT_SHARE = 0.05
_HELD_OUT_MOST = 2000


def group_keys(names: Iterable[str]) -> Keys:
    digests = b"".join([hashlib.blake2b(name.encode(), digest_size=8).digest() for name in names])
    return np.frombuffer(digests, ">u8").astype(np.uint64)


def hold_out(keys: Keys, count: int) -> NDArray[np.int8]:
    """For each row, 0 for training or the number of one of `count` held-out splits. Equal keys stay together."""
    _, groups, sizes = np.unique(keys, return_inverse=True, return_counts=True)
    quota = min(max(1, round(len(keys) * _HELD_OUT_SHARE)), _HELD_OUT_MOST)
    splits, spare = np.zeros(len(sizes), dtype=np.int8), len(sizes) - 1  # one group always trains
    for split in range(1, count + 1):
        free, size = (splits == 0).nonzero()[0], 0
        fitting = free[sizes[free] <= 2 * quota]
        for group in fitting if len(fitting) else free[np.argsort(sizes[free], kind="stable")[:1]]:
            if size >= quota or spare <= 0:
                break
            if not size or size + sizes[group] <= 2 * quota:
                splits[group], size, spare = split, size + sizes[group], spare - 1
    return splits[groups]
