"""Texts as sparse rows."""

import numpy as np
from scipy import sparse

from rejoinder.corpus.batches import Sequences


def bags(texts: Sequences, size: int) -> sparse.csr_array:
    """(texts, size): 1 where a text has a token."""
    sets = texts.sets()
    return sparse.csr_array((np.ones(len(sets.tokens), np.float32), sets.tokens, sets.offsets), (len(texts), size))
