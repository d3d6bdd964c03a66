"""Scoring any number of pairs without training on them."""

import numpy as np
import torch
from numpy.typing import NDArray

from rejoinder.corpus.batches import Batch, divide
from rejoinder.models.backbone import Backbone

_TOKENS_AT_ONCE = 3000


@torch.no_grad()
def token_log_probs(backbone: Backbone, batch: Batch) -> list[NDArray[np.float64]]:
    """The log-probability of each token of each reply."""
    lengths = batch.replies.lengths
    scores = [np.empty(0)] * len(batch)
    for rows in divide(np.argsort(lengths, kind="stable"), lengths, _TOKENS_AT_ONCE) if len(batch) else ():
        log_probs = backbone.likelihood(batch.select(rows)).tokens.double().cpu().numpy()
        for row, values in zip(rows, np.split(log_probs, lengths[rows].cumsum()[:-1]), strict=True):
            scores[row] = values
    return scores
