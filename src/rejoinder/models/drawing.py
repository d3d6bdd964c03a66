"""Drawing tokens from a step's distribution, in NumPy, for every backbone."""

import numpy as np

from rejoinder.models.backbone import Bans, Choices, Draw, Floats

_BLOCK = 64


def draw_tokens(log_probs: Floats, draw: Draw, bans: Bans) -> Choices:
    """Invert the cumulative distribution of (rows, vocabulary) log-probabilities, after bans, temperature and top-p."""
    count, size = log_probs.shape
    masses = np.full((count, -(-size // _BLOCK) * _BLOCK), -np.inf, dtype=np.float32)
    masses[:, :size] = log_probs
    masses[:, bans.everywhere] = masses[bans.rows, bans.tokens] = -np.inf
    highest = masses.max(axis=1, keepdims=True)
    masses -= np.where(highest > -np.inf, highest, 0)
    masses *= 1 / draw.temperature
    np.exp(masses, out=masses)
    if draw.top_p < 1:
        masses *= masses >= _nucleus_floor(masses, draw.top_p)

    # A block first, then a token in it: a running sum over the whole vocabulary costs more than the model's step.
    rows = np.arange(count)[:, None]
    blocks = masses.reshape(count, -1, _BLOCK)
    block, inside = invert(np.einsum("rbt->rb", blocks)[:, None], draw.uniforms)
    tokens = block * _BLOCK + invert(blocks[rows, block], inside)[0]
    return Choices(tokens, np.where(highest > -np.inf, log_probs[rows, tokens], -np.inf))


def _nucleus_floor(masses: Floats, top_p: float) -> Floats:
    """The least mass in the smallest set of likeliest tokens that holds `top_p` of the whole."""
    descending = np.sort(masses, axis=1)[:, ::-1]
    totals = descending.cumsum(axis=1)
    return np.take_along_axis(descending, (totals >= top_p * totals[:, -1:]).argmax(axis=1)[:, None], axis=1)


def invert(masses: Floats, uniforms: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The entry of the last axis that each uniform falls in, and a new uniform: how far into that entry it fell."""
    totals = masses.cumsum(axis=-1, dtype=np.float64)
    points = (np.minimum(uniforms, 1 - 1e-12) * totals[..., -1])[..., None]
    entries = (totals > points).argmax(axis=-1)[..., None]
    width = np.take_along_axis(masses, entries, axis=-1)
    inside = 1 - (np.take_along_axis(totals, entries, axis=-1) - points) / np.maximum(width, 1e-45)
    return entries[..., 0], np.maximum(inside[..., 0], 0)
