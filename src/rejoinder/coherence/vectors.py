"""Word vectors from counts, by factorising their pointwise mutual information (Levy and Goldberg 2014)."""

import numpy as np
from scipy import sparse
from threadpoolctl import threadpool_limits

from rejoinder.coherence.cosine import unit
from rejoinder.corpus.bags import bags
from rejoinder.corpus.batches import Sequences
from rejoinder.models.backbone import Floats

DIMENSIONS = 128
MOST_PAIRS = 150_000
_RARE = 0.003  # a word in this share of the texts counts half in a mean (Arora et al. 2017)


def fit_vectors(posts: Sequences, replies: Sequences, size: int) -> Floats:
    """(size, DIMENSIONS). Two words meet when they stand on two sides of a pair, or in one reply."""
    from sklearn.utils.extmath import randomized_svd  # a second to import, which likelihood alone need not pay

    post_bags, reply_bags = bags(posts, size), bags(replies, size)
    across = post_bags.T @ reply_bags
    within = reply_bags.T @ reply_bags - sparse.diags_array(reply_bags.sum(axis=0))
    counts = (across + across.T + within).tocoo()
    totals = counts.sum(axis=1) + 1
    # One more on both sides keeps a chance meeting of two rare words from looking like a strong tie.
    expected = totals[counts.row] * totals[counts.col] / totals.sum()
    counts.data = np.maximum(np.log((counts.data + 1) / (expected + 1)), 0).astype(np.float32)
    counts.eliminate_zeros()
    with threadpool_limits(1):  # OpenBLAS's threads spin, and beside a busy process take many times as long as one
        directions, strengths, _ = randomized_svd(counts.tocsr(), min(DIMENSIONS, size), n_iter=2, random_state=0)
    vectors = np.pad(directions * np.sqrt(strengths), [(0, 0), (0, DIMENSIONS - len(strengths))])
    shares = (post_bags.sum(axis=0) + reply_bags.sum(axis=0)) / (2 * len(posts))
    return _balanced(vectors, shares)


def _balanced(vectors: np.ndarray, shares: np.ndarray) -> Floats:
    """Remove what all words share and shorten the common ones, or every two means would have a cosine near 1."""
    vectors = unit(vectors)
    weights = np.sqrt(_RARE / (_RARE + shares)) * (shares > 0)
    centre = np.average(vectors, axis=0, weights=shares * weights + 1e-12)
    return (unit(vectors - centre) * weights[:, None]).astype(np.float32)
