"""The scores by which `best` and `mmi` choose among whole replies. The values were chosen on validation posts."""

import math

import numpy as np
from numpy.typing import NDArray

from rejoinder.corpus.batches import Batch, Integers, places_in_groups
from rejoinder.corpus.tokenizer import END
from rejoinder.decoding.advisers import Advisers
from rejoinder.functions.inventory import UNKNOWN
from rejoinder.models.model import Model

Scores = NDArray[np.float64]

WORDING_WEIGHT = 0.12
TOKEN_ALLOWANCE = 0.5  # of the model's mean loss on people's tokens
FINALISTS = 0.5
CUT_PENALTY = 3.0
CLEAR_ENOUGH = 0.7  # past this probability of its function a reply gains nothing, or stock phrases would always win

BACKWARD_WEIGHT = 1.0  # λ
LENGTH_WEIGHT = 0.35  # γ, as a share of that same mean loss


def token_loss(model: Model) -> float:
    return math.log(model.summary["valid_perplexity"])


def finalists(scores: Scores, searches: Integers, walkers: Integers) -> Integers:
    """The replies worth the networks' time: the best of each search, in proportion to its walkers."""
    order = np.lexsort((-scores, searches))
    return order[places_in_groups(searches[order]) < FINALISTS * walkers[searches[order]]]


def merits(model: Model, batch: Batch, log_probs: Scores, clarity_weight: float) -> Scores:
    """What `best` adds to a reply's log-odds of fitting the post, for likely wording and a function that shows.

    Every token costs probability, so each gets an allowance, up to the length that people write.
    """
    replies = batch.replies
    allowance = TOKEN_ALLOWANCE * token_loss(model) * np.minimum(replies.lengths, model.summary["reply_tokens"])
    scores = WORDING_WEIGHT * (log_probs + allowance)
    scores -= CUT_PENALTY * (replies.tokens[replies.offsets[1:] - 1] != END)
    if len(labelled := (batch.reply_functions != UNKNOWN).nonzero()[0]):
        clarity = model.classifier.log_probs(replies)[labelled, batch.reply_functions[labelled] - 1]
        scores[labelled] += clarity_weight * np.minimum(clarity - np.log(CLEAR_ENOUGH), 0)
    return scores


def mmi_scores(model: Model, advisers: Advisers, batch: Batch, log_probs: Scores) -> Scores:
    """log P(G | X) + λ log P(X | G) + γ |G| (Li et al. 2016)."""
    bonus = LENGTH_WEIGHT * token_loss(model) * batch.replies.lengths
    return log_probs + BACKWARD_WEIGHT * advisers.backward(batch) + bonus


def probability(log_odds: Scores) -> Scores:
    return np.exp(-np.logaddexp(0, -log_odds))
