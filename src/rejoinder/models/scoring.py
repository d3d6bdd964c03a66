"""Scoring any number of pairs without training on them."""

import numpy as np
from numpy.typing import NDArray

from rejoinder.corpus.batches import Batch, divide
from rejoinder.models.backbone import Backbone

_TOKENS_AT_ONCE = 3000


def token_log_probs(backbone: Backbone, batch: Batch) -> NDArray[np.float64]:
    """The log-probability of each of `batch.replies.tokens`."""
    lengths = batch.replies.lengths
    scores = np.empty(len(batch.replies.tokens))
    for rows in divide(np.argsort(lengths, kind="stable"), lengths, _TOKENS_AT_ONCE) if len(batch) else ():
        part = batch.select(rows)
        scores[batch.replies.offsets[rows][part.replies.owners] + part.replies.places] = backbone.log_probs(part)
    return scores
