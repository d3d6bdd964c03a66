"""The default scorer: the log-odds that a reply was written for this post, and not for another.

It weighs four kinds of evidence. Each compares the pair with chance, so none favours a reply for being common.
Words repeated from the post count only in proportion to what else the reply says. A model that writes to please
the scorer can fake them at no cost, so for its replies they never count in favour.
"""

from dataclasses import dataclass

import numpy as np

from rejoinder.coherence.likelihood import pointwise_information
from rejoinder.coherence.scorer import TokenScorer
from rejoinder.coherence.topic_scorer import TopicScorer
from rejoinder.corpus.batches import Batch
from rejoinder.corpus.tokenizer import END
from rejoinder.models.backbone import Backbone, Scores
from rejoinder.models.model import Codec

USUAL_WEIGHTS = np.array([0.35, 0.3, 0.12, 0.5, 0.0])  # where calibration starts, and what a model without it uses
_COPY_PENALTY, _REPEAT_PENALTY, _EMPTY_PENALTY = 3.0, 4.0, 10.0


@dataclass(frozen=True)
class CoherenceScorer(TokenScorer):
    codec: Codec
    forward: Backbone | None
    backward: Backbone | None
    topic: TopicScorer | None
    weights: Scores
    repeat_credit: float = 1.0  # 0 is blind to repeated words

    @property
    def threads(self) -> int:
        return self.forward.threads if self.forward else 1

    def score(self, batch: Batch) -> Scores:
        faults = self.codec.stems.faults(batch.posts, batch.replies)
        empty = batch.replies.tokens[batch.replies.offsets[:-1]] == END
        penalties = _COPY_PENALTY * faults.copying + _REPEAT_PENALTY * faults.repeating + _EMPTY_PENALTY * empty
        return (self.evidence(batch) * self.weights).sum(axis=1) - penalties

    def evidence(self, batch: Batch) -> Scores:
        """(pairs, 5): forward, backward, topic, repeated words, and 1 for the bias."""
        nothing = np.zeros(len(batch))
        forward = backward = repeated = nothing
        if self.forward:
            forward, repeated = self._information(self.forward, batch)
        if self.backward:
            backward, _ = self._information(self.backward, batch.reversed(self.codec.text.post_window))
        topic = self.topic.score(batch) if self.topic else nothing
        # A repeated word that makes the reply less likely still counts in full.
        credit = (
            self.repeat_credit and self.repeat_credit * self.codec.stems.faults(batch.posts, batch.replies).new_share
        )
        repeated = np.minimum(repeated, credit * repeated)
        return np.column_stack([forward, backward, topic, repeated, nothing + 1])

    def _information(self, backbone: Backbone, batch: Batch) -> tuple[Scores, Scores]:
        """Pointwise mutual information, over the tokens that say something new, and over the others."""
        information = pointwise_information(backbone, batch)
        information[self.codec.stems.again(batch.replies) & (information > 0)] = 0  # a word is evidence only once
        repeated = self.codec.stems.repeated(batch.posts, batch.replies)
        return batch.replies.sums(information * ~repeated), batch.replies.sums(information * repeated)
