"""The default decoding: draft replies with a guide, sift them, and rank the rest by coherence.

The values here and in the guide were chosen on validation posts.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rejoinder.corpus.batches import Batch, Integers, Sequences, places_in_groups
from rejoinder.corpus.tokenizer import END
from rejoinder.decoding.advisers import Advisers
from rejoinder.decoding.guide import Guide
from rejoinder.decoding.search import Frontier
from rejoinder.decoding.strategies import walk
from rejoinder.functions.inventory import UNKNOWN
from rejoinder.models.backbone import Scores
from rejoinder.models.model import Model


class Effort(NamedTuple):
    drafts: int  # for a post, at least
    opening_temperature: float  # of the first token
    clarity_weight: float  # of log P(function | reply)


FREE = Effort(18, 0.7, 0.3)
STEERED = Effort(20, 1.2, 10.0)  # a function that is asked for may not suit the post

# A draft is given up once it is less likely than the likeliest reply found by this many of people's tokens.
MARGIN_TOKENS, LEAST_MARGIN = 5.0, 8.0
DRAFTS_A_REPLY = 4
FINALISTS = 0.5  # of the drafts
WORDING_WEIGHT = 0.12
TOKEN_ALLOWANCE = 0.5  # of the model's mean loss on people's tokens
CUT_PENALTY = 3.0
CLEAR_ENOUGH = 0.7  # past this probability of its function a reply gains nothing, or stock phrases would always win
# Where people's replies are more predictable than open talk, as set answers are, an unlikely word is a mistake.
OPEN_TALK_LOSS, LEAST_BOLDNESS = 3.0, 0.125


class Drafter:
    def __init__(self, model: Model, advisers: Advisers, effort: Effort, n: int) -> None:
        self.model, self.advisers, self.effort, self.n = model, advisers, effort, n
        self.boldness = min(max(model.token_loss / OPEN_TALK_LOSS, LEAST_BOLDNESS), 1.0)
        self.drafts = max(effort.drafts, DRAFTS_A_REPLY * n)

    def search(
        self, frontier: Frontier, posts: Sequences, owners: Integers, streams: Sequence[np.random.Generator]
    ) -> None:
        """`owners` names the post of each search, and each post has a stream."""
        sizes, longest = self._sizes(frontier.keep), frontier.constraints.max_tokens
        groups = [streams[post].random((size, longest)) for post, size in zip(owners, sizes, strict=True)]
        for group in groups:  # evenly spaced first draws cover more openings than independent ones
            group[:, 0] = (np.arange(len(group)) + group[0, 0]) / len(group)
        frontier.keep = [1] * len(owners)
        frontier.margin = max(MARGIN_TOKENS * self.model.token_loss, LEAST_MARGIN)
        guide = Guide(self.model, self.advisers.topic, posts, owners, self.effort.opening_temperature, self.boldness)
        walk(frontier, np.repeat(np.arange(len(owners)), sizes), np.concatenate(groups), guide)

    def rank(
        self, batch: Batch, log_probs: Scores, searches: Integers, wanted: Sequence[int]
    ) -> tuple[Integers, Scores]:
        """The drafts that were worth the networks' time, and their log-odds. `searches` names the search of each."""
        merits = self._merits(batch, log_probs)
        order = np.lexsort((-merits - self.advisers.rough(batch), searches))
        rows = order[places_in_groups(searches[order]) < FINALISTS * self._sizes(wanted)[searches[order]]]
        return rows, merits[rows] + self.advisers.coherence(batch.select(rows))

    def _sizes(self, wanted: Sequence[int]) -> Integers:
        """A post's drafts are shared among its searches by the replies that each must give."""
        return -(-self.drafts * np.array(wanted) // self.n)

    def _merits(self, batch: Batch, log_probs: Scores) -> Scores:
        """What is added to the log-odds of fitting the post, for likely wording and a function that shows.

        Every token costs probability, so each gets an allowance, up to the length that people write.
        """
        model, replies = self.model, batch.replies
        allowance = TOKEN_ALLOWANCE * model.token_loss * np.minimum(replies.lengths, model.summary["reply_tokens"])
        merits = WORDING_WEIGHT / self.boldness * (log_probs + allowance)
        merits -= CUT_PENALTY * (replies.tokens[replies.lasts] != END)
        if len(labelled := (batch.reply_functions != UNKNOWN).nonzero()[0]):
            clarity = model.classifier.log_probs(replies)[labelled, batch.reply_functions[labelled] - 1]
            merits[labelled] += self.effort.clarity_weight * np.minimum(clarity - np.log(CLEAR_ENOUGH), 0)
        return merits
