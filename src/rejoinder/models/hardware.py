"""Where and in what precision to compute. A compiled model runs without PyTorch, so it is imported where needed."""

from __future__ import annotations

import ctypes
import os
import platform
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from rejoinder.errors import RejoinderError
from rejoinder.settings import check_choice

if TYPE_CHECKING:
    import torch

DEVICES = ("auto", "cpu", "cuda")
_ROWS_WORTH_THREADS = 64

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3  # glibc's malloc.h
_KERNELS_KEPT = 64


def choose_device(name: str) -> torch.device:
    import torch

    name = check_choice("device", name, DEVICES)
    if name == "cuda" and not torch.cuda.is_available():
        raise RejoinderError("PyTorch finds no CUDA device here. Leave out --device to use the CPU.")
    return torch.device("cuda" if name != "cpu" and torch.cuda.is_available() else "cpu")


def choose_dtype(precision: str, device: torch.device) -> torch.dtype:
    import torch

    bf16 = precision == "bf16" or (precision == "auto" and _gains_from_bf16(device))
    return torch.bfloat16 if bf16 else torch.float32


def _gains_from_bf16(device: torch.device) -> bool:
    """A processor without bf16 instructions emulates them, more slowly than fp32."""
    import torch

    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return torch.cpu._is_avx512_bf16_supported()


@contextmanager
def threads_for(rows: int) -> Iterator[None]:
    """One thread for work on few rows, where waking another takes longer than the work."""
    import torch

    threads = torch.get_num_threads()
    torch.set_num_threads(1 if rows < _ROWS_WORTH_THREADS else threads)
    try:
        yield
    finally:
        torch.set_num_threads(threads)


def keep_freed_memory() -> None:
    """Have glibc reuse freed tensors' memory. By default it returns each to the system, and every step refaults it.

    Also keep few of oneDNN's kernels, of which bf16 makes one for every shape. Batches seldom repeat a shape, and the
    usual 1,024 in each of two caches take a gigabyte. Both read their variable when they are first used.
    """
    for cache in ("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY"):
        os.environ.setdefault(cache, str(_KERNELS_KEPT))
    if platform.libc_ver()[0] == "glibc":
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(_M_TRIM_THRESHOLD, 256 * 2**20)
        mallopt(_M_MMAP_THRESHOLD, 32 * 2**20)  # the most that it accepts
