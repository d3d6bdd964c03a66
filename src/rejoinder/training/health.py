"""Noticing that a policy has collapsed, from its replies to the same held-out posts with the same random draws."""

from collections import Counter
from collections.abc import Callable, Mapping

import numpy as np
from torch import Tensor

from rejoinder.corpus.batches import Batch
from rejoinder.evaluation.measures import reply_measures
from rejoinder.models.scoring import token_log_probs
from rejoinder.training.objective import Collapse
from rejoinder.training.policy import Policy, draw_replies

Figures = dict[str, float]

REPLIES = 192

# Each compares the figures now with those at the start, since a corpus may be repetitive by nature.
_SYMPTOMS: dict[str, Callable[[Figures, Figures], bool]] = {
    "empty replies": lambda now, start: now["empty_share"] > start["empty_share"] + 0.1,
    "one reply": lambda now, start: (
        now["commonest_share"] > start["commonest_share"] + 0.3
        or now["distinct_replies"] < 0.3 * start["distinct_replies"]
    ),
    "echoes": lambda now, start: now["copy_rate"] > start["copy_rate"] + 0.2,
    "word salad": lambda now, start: (
        not now["strangeness"] < start["strangeness"] + 1.0
        or now["repetition"] > start["repetition"] + 0.2
        or now["length"] > 2 * start["length"] + 1
    ),
}


def symptom(now: Figures, start: Figures) -> str | None:
    return next((name for name, shows in _SYMPTOMS.items() if shows(now, start)), None)


class Health:
    def __init__(self, policy: Policy, valid: Batch, longest: int, replies: int) -> None:
        self.policy, self.valid = policy, valid
        self.uniforms = np.random.default_rng(0).random((len(valid) * max(1, replies // len(valid)), longest))
        self.start = self._figures(policy.reference.weights)

    def check(self, weights: Mapping[str, Tensor]) -> Figures:
        figures = self._figures(weights)
        if found := symptom(figures, self.start):
            raise Collapse(found, figures)
        return figures

    def _figures(self, weights: Mapping[str, Tensor]) -> Figures:
        drawn = draw_replies(self.policy.backbone.with_weights(weights), self.valid, self.uniforms)
        pairs = self.policy.codec.pairs(drawn)
        replies = [pair.reply for pair in pairs]
        counts, measures = Counter(replies), reply_measures(pairs, replies)
        return {
            **{
                name: measures[name](np.ones(len(pairs)))
                for name in ("length", "distinct_2", "copy_rate", "repetition")
            },
            "distinct_replies": len(counts) / len(replies),
            "commonest_share": max(counts.values()) / len(replies),
            "empty_share": counts[""] / len(replies),
            "strangeness": -float(token_log_probs(self.policy.reference, drawn).mean()),  # the starting model's loss
        }
