"""A step's tokens from its logits, over a vocabulary of tens of thousands."""

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from rejoinder.models.backbone import Bans, Best, Choices, Draw
from rejoinder.models.drawing import draw_tokens
from rejoinder.models.pretrained.reader import log_softmax

_ROWS_AT_ONCE = 16  # their log-probabilities stay in the processor's cache
_BLOCK = 128


def choose_tokens(logits: Tensor, pick: Best | Draw, bans: Bans) -> Choices:
    parts = []
    for start in range(0, len(logits), _ROWS_AT_ONCE):
        rows = slice(start, start + _ROWS_AT_ONCE)
        log_probs, inside = log_softmax(logits[rows]), (bans.rows >= rows.start) & (bans.rows < rows.stop)
        own = Bans(bans.everywhere, bans.rows[inside] - start, bans.tokens[inside])
        if isinstance(pick, Best):
            parts.append(_best(log_probs, pick.k, own))
        else:
            draw = Draw(pick.uniforms[rows], pick.temperature, pick.top_p)
            parts.append(draw_tokens(log_probs.cpu().numpy(), draw, own))
    return Choices(*map(np.concatenate, zip(*parts, strict=True)))


def _best(log_probs: Tensor, k: int, bans: Bans) -> Choices:
    """The k best tokens lie in the k blocks with the highest maxima, which spares a sort of all the others."""
    count, size = log_probs.shape
    log_probs[:, bans.everywhere] = log_probs[bans.rows, bans.tokens] = -torch.inf
    padded = F.pad(log_probs, (0, -size % _BLOCK), value=-torch.inf) if size % _BLOCK else log_probs
    blocks = padded.view(count, -1, _BLOCK)
    chosen = blocks.amax(dim=2).topk(min(k, blocks.size(1))).indices
    values, places = blocks.take_along_dim(chosen[..., None], dim=1).flatten(1).topk(min(k, size))
    tokens = chosen.gather(1, places // _BLOCK) * _BLOCK + places % _BLOCK
    return Choices(tokens.clamp(max=size - 1).cpu().numpy(), values.cpu().numpy())
