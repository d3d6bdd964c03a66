"""From scores of sampled replies to the weight that each token gets in the gradient."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from rejoinder.coherence.scorer import Scorer
from rejoinder.corpus.batches import Batch, Sequences
from rejoinder.models.backbone import Scores
from rejoinder.models.model import Codec

_NO_SPREAD = 1e-9


class Reward(NamedTuple):
    by_token: Callable[[Batch], Scores]  # a value for each token of the replies
    min_max: bool = False


def whole_reply(scorer: Scorer, codec: Codec) -> Callable[[Batch], Scores]:
    """Any scorer as a reward: every token of a reply gets the reply's score."""
    return lambda batch: scorer(codec.pairs(batch))[batch.replies.owners]


def in_groups(values: Scores, replies: Sequences, samples: int) -> Scores:
    """A value for each token -> (posts, samples, time). A reply that has ended keeps its last value."""
    places = np.minimum(np.arange(replies.lengths.max()), replies.lengths[:, None] - 1)
    return values[replies.offsets[:-1, None] + places].reshape(-1, samples, places.shape[1])


def is_tied(rewards: Scores) -> np.ndarray:
    """For each post, whether its replies all earn the same."""
    return (np.ptp(rewards, axis=1) < _NO_SPREAD).all(axis=-1)


def min_max(rewards: Scores) -> Scores:
    """Each post's rewards stretched to run from 0 to 1, or all 0 if they are equal."""
    spread = np.ptp(rewards, axis=1, keepdims=True)
    return (rewards - rewards.min(axis=1, keepdims=True)) / np.where(spread < _NO_SPREAD, np.inf, spread)


def leave_one_out(rewards: Scores) -> Scores:
    """Each reward less the mean of the other replies to its post. That mean does not depend on it, so adds no bias."""
    samples = rewards.shape[1]
    return (rewards - rewards.mean(axis=1, keepdims=True)) * samples / (samples - 1)


def best_of_n(rewards: Scores) -> Scores:
    """Weights that make the loss the likelihood of each post's best reply."""
    final = rewards[:, :, -1:]
    best = (final == final.max(axis=1, keepdims=True)) & ~is_tied(final)[:, None, None]
    weights = best * rewards.shape[1] / np.maximum(best.sum(axis=1, keepdims=True), 1)
    return np.broadcast_to(weights, rewards.shape)
