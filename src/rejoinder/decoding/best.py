"""The default decoding: draft replies with a guide, sift them, and rank the rest by coherence.

The values here and in the guide were chosen on validation posts.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rejoinder.corpus.batches import Batch, Integers, Sequences, places_in_groups
from rejoinder.corpus.tokenizer import END
from rejoinder.decoding.advisers import Advisers
from rejoinder.decoding.guide import Guide
from rejoinder.decoding.search import Frontier
from rejoinder.decoding.strategies import walk
from rejoinder.decoding.voice import Voice
from rejoinder.models.backbone import Scores


class Effort(NamedTuple):
    drafts: int  # for a post, at least
    temperatures: tuple[float, float]  # of the first token, and of the others
    clarity_weight: float  # of log P(function | reply)
    emphasis: float = 0.0  # how much further from the unknown function the task embedding is put
    clear_enough: float = 0.7  # past this chance of its function a reply gains nothing, or stock phrases would win


FREE = Effort(18, (0.7, 0.75), 1.5)
STEERED = Effort(20, (1.0, 0.6), 10.0, 0.7)  # a function that is asked for may not suit the post
PULLED = STEERED._replace(emphasis=1.5, clear_enough=0.9)  # for a model that learned its functions only in part
TAUGHT = Effort(32, (1.0, 1.2), 10.0, 0.7)  # the emphasis acts only on a function of training

# A draft is given up once it is less likely than the likeliest reply found by this many of people's tokens.
MARGIN_TOKENS, LEAST_MARGIN = 5.0, 8.0
DRAFTS_A_REPLY = 4
FEWEST_PLANNED = 3  # replies
FINALISTS = 0.5  # of the drafts
WORDING_WEIGHT = 0.12
TOKEN_ALLOWANCE = 0.5  # of the model's mean loss on people's tokens
CUT_PENALTY = 3.0
RECITING_PENALTY = 12.0
COOLEST = (0.7, 0.6)  # temperatures


class Drafter:
    def __init__(self, voice: Voice, advisers: Advisers, n: int) -> None:
        self.voice, self.model, self.advisers = voice, voice.model, advisers
        # One function is the likeliest for nearly every post, so even a single reply is chosen among several.
        self.n = n if voice.steered or len(voice.functions) == 1 else max(n, FEWEST_PLANNED)
        self.effort = TAUGHT if voice.taught else PULLED if voice.pull else STEERED if voice.steered else FREE
        self.emphasis = 1 + voice.openness * self.effort.emphasis
        self.drafts = math.ceil(self.model.settings.decoding.effort * max(self.effort.drafts, DRAFTS_A_REPLY * n))

    def search(
        self,
        frontier: Frontier,
        posts: Sequences,
        owners: Integers,
        functions: Integers,
        streams: Sequence[np.random.Generator],
    ) -> None:
        """Each search has a post, which `owners` names, and a function. Each post has a stream."""
        sizes, longest = self._sizes(frontier.keep), frontier.constraints.max_tokens
        groups = [streams[post].random((size, longest)) for post, size in zip(owners, sizes, strict=True)]
        for group in groups:  # evenly spaced first draws cover more openings than independent ones
            group[:, 0] = (np.arange(len(group)) + group[0, 0]) / len(group)
        frontier.keep = [1] * len(owners)
        frontier.margin = max(MARGIN_TOKENS * self.model.token_loss, LEAST_MARGIN)
        temperatures = np.minimum(self.effort.temperatures, np.maximum(COOLEST, 2 * self.voice.openness)).tolist()
        guide = Guide(self.voice, self.advisers.topic, posts, owners, functions, temperatures, self.effort.clear_enough)
        walk(frontier, np.repeat(np.arange(len(owners)), sizes), np.concatenate(groups), guide, guide.leeway)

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
        replies, usual = batch.replies, self.voice.lengths(batch.reply_functions)
        allowance = TOKEN_ALLOWANCE * self.model.token_loss * np.minimum(replies.lengths, usual)
        merits = WORDING_WEIGHT / self.voice.boldness * (log_probs + allowance)
        merits -= CUT_PENALTY * (replies.tokens[replies.lasts] != END)
        if self.voice.taught:
            recited = np.isin(self.model.codec.fingerprints.of(replies), self.voice.taught.fingerprints)
            merits -= self.voice.openness * RECITING_PENALTY * (recited & self.voice.wants_new_words(batch.posts))
        clarities = self.voice.clarity(replies, batch.reply_functions)
        return merits + self.effort.clarity_weight * np.minimum(clarities - np.log(self.effort.clear_enough), 0)
