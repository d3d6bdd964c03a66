"""Weights as int8, each matrix with its scales beside it.

Only the weights are rounded, and the arithmetic stays in float32. Rounding activations too would tie a post's reply
to its neighbours in a batch, and integer kernels give other results on other processors.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np

from rejoinder.cache import Arrays
from rejoinder.models.backbone import as_array

SCALE = ".scale"  # after the name of a rounded weight


def rounded(weights: Mapping[str, Any]) -> Arrays:
    """Vectors and the functions' tables are small, and stay as they are."""
    arrays = {}
    for name, weight in weights.items():
        values = np.ascontiguousarray(as_array(weight))
        if values.ndim < 2 or not values.size or name.startswith("function."):
            arrays[name] = values
            continue
        # Along axis 1 lie a matrix's inputs, and a classifier's buckets.
        scale = (np.abs(values).max(axis=1, keepdims=True) / 127).astype(np.float32)
        arrays[name], arrays[name + SCALE] = np.rint(values / np.where(scale, scale, 1)).astype(np.int8), scale
    return arrays


def restored(arrays: Mapping[str, np.ndarray]) -> Arrays:
    return {
        name: values * arrays[name + SCALE] if values.dtype == np.int8 else values
        for name, values in arrays.items()
        if not name.endswith(SCALE)
    }
