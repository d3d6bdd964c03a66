"""Whole batches on threads of their own. For small steps that beats sharing each step among the cores."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import numpy as np

from rejoinder.corpus.batches import Integers

Result = TypeVar("Result")

_MOST_THREADS = 4  # a third of the work holds Python's lock


def usable_threads() -> int:
    """OMP_NUM_THREADS sets them, as it does for PyTorch."""
    if (asked := os.environ.get("OMP_NUM_THREADS", "")).isdecimal() and int(asked):
        return int(asked)
    return min(len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1, _MOST_THREADS)


def in_batches(work: Callable[[Integers], Result], rows: Integers, most: int, threads: int) -> Sequence[Result]:
    """The results for equal runs of at most `most` rows, in order. A few rows are not worth a second thread."""
    threads = max(min(threads, 16 * len(rows) // most, len(rows)), 1)
    count = min(-(-len(rows) // (most * threads)) * threads, len(rows))
    runs = np.array_split(rows, count) if count else []
    if threads == 1:
        return list(map(work, runs))
    with ThreadPoolExecutor(threads, "rejoinder") as pool:
        return list(pool.map(work, runs))
