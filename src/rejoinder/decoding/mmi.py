"""Reranking by maximum mutual information (Li et al. 2016)."""

from rejoinder.corpus.batches import Integers
from rejoinder.models.backbone import Scores

BACKWARD_WEIGHT = 1.0  # λ
LENGTH_WEIGHT = 0.35  # γ, as a share of the model's mean loss on people's tokens


def mmi_scores(forward: Scores, backward: Scores, lengths: Integers, token_loss: float) -> Scores:
    """log P(G | X) + λ log P(X | G) + γ |G|"""
    return forward + BACKWARD_WEIGHT * backward + LENGTH_WEIGHT * token_loss * lengths
