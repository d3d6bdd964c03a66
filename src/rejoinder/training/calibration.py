"""Weighing the default scorer's evidence on held-out pairs, so that its score is a log-odds."""

from dataclasses import replace

import numpy as np
import scipy

from rejoinder.coherence.mixture import USUAL_WEIGHTS, CoherenceScorer
from rejoinder.corpus.batches import Batch
from rejoinder.models.backbone import Scores
from rejoinder.training.budget import Budget
from rejoinder.training.ranking import are_negatives

_PAIRS_AT_ONCE = 64
_PRIOR_PRECISION = 10.0  # holds the weights near the usual ones where pairs are few, or too easy to tell apart


def calibrate(scorer: CoherenceScorer, valid: Batch, budget: Budget, generator: np.random.Generator) -> Scores:
    """Set each pair against its post with another's reply, for as many pairs as there is time for."""
    true, mismatched = [], []
    at_once = min(_PAIRS_AT_ONCE, scorer.forward.most_rows // 16 if scorer.forward else _PAIRS_AT_ONCE)
    for rows in np.array_split(generator.permutation(len(valid)), -(-len(valid) // at_once)):
        batch = valid.select(rows)
        others = np.roll(np.arange(len(rows)), 1)
        usable = are_negatives(batch, others[:, None])[:, 0]
        true.append(scorer.evidence(batch)[usable])
        mismatched.append(scorer.evidence(replace(batch, replies=batch.replies.select(others)))[usable])
        if not budget.seconds():
            break
    return logistic_weights(np.concatenate(true), np.concatenate(mismatched))


def logistic_weights(true: Scores, mismatched: Scores) -> Scores:
    """Logistic regression. Only the bias, which is last, may be negative: evidence for a reply never counts against."""
    signed = np.concatenate([true, -mismatched])

    def loss(weights: Scores) -> tuple[float, Scores]:
        margins, shift = signed @ weights, weights - USUAL_WEIGHTS
        value = np.logaddexp(0, -margins).sum() + _PRIOR_PRECISION * shift @ shift / 2
        return value, _PRIOR_PRECISION * shift - scipy.special.expit(-margins) @ signed

    bounds = [*[(0, None)] * (len(USUAL_WEIGHTS) - 1), (None, None)]
    return scipy.optimize.minimize(loss, USUAL_WEIGHTS, jac=True, bounds=bounds).x
