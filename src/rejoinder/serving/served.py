"""One model behind its queues."""

import math
from functools import partial
from typing import NamedTuple

from rejoinder.bot import Bot, Candidates
from rejoinder.corpus.pairs import Pair
from rejoinder.decoding.options import Options
from rejoinder.decoding.selection import Reply
from rejoinder.decoding.sharing import Wish, kind_and_wish
from rejoinder.errors import RejoinderError
from rejoinder.functions.knowledge import Side
from rejoinder.functions.labeller import functions_of
from rejoinder.serving.batching import Job, Lane
from rejoinder.serving.refusals import Refusal

_REPLIES, _ROWS = 5, 32  # a weight of 1 stands for this many replies, and for about this many rows of a step


class Rules(NamedTuple):
    """What whoever runs the server has set for every request."""

    candidates: Candidates | None = None
    min_score: float | None = None
    queue: int = 256


class Served:
    def __init__(self, bot: Bot, rules: Rules) -> None:
        self.bot, self.rules, self.choosing = bot, rules, rules.candidates is not None
        batch = max(bot.model.backbone.most_rows // _ROWS, 1)
        # Heavy requests have a thread and a queue of their own, so that the others never wait behind them.
        self.light, self.heavy = Lane(batch, rules.queue), Lane(batch, rules.queue)

    def warm_up(self) -> None:
        """Meet any fault in the rules now, and spare the first request the building of tables."""
        options = Options.checked(min_score=self.rules.min_score)
        pairs = [Pair("Hello", "")]
        self.light.thread.submit(self.bot.answer, pairs, options, None, self.rules.candidates).result()

    def close(self) -> None:
        for lane in (self.light, self.heavy):
            lane.thread.shutdown()

    async def reply(self, pair: Pair, function: str | None, options: Options) -> list[Reply]:
        kind, wish = kind_and_wish(self.bot.model, options, function, self.choosing)
        work = partial(self._replies, options, function)
        lane = self.light if options.n <= _REPLIES else self.heavy
        return await lane.submit(Job(kind, work, (pair, wish), math.ceil(options.n / _REPLIES)))

    async def score(self, pair: Pair) -> float:
        return await self.light.submit(Job("score", self.bot.score, pair))

    async def label(self, text: str, side: Side) -> str | None:
        """As the model's training pairs were labelled or, if they were not, by the built-in rules."""
        model = self.bot.model
        work = functions_of if model.knowledge.labellers[side] == "none" else partial(model.label, side=side)
        return await self.light.submit(Job(("label", side), work, text))

    async def functions(self) -> list[str]:
        if (candidates := self.rules.candidates) is None:
            return self.bot.functions

        def work(items: list[None]) -> list[list[str]]:
            self._check_candidates()
            return [self.bot.functions_among(candidates)] * len(items)

        return await self.heavy.submit(Job("functions", work, None))

    def _replies(self, options: Options, function: str | None, items: list[tuple[Pair, Wish]]) -> list[list[Reply]]:
        pairs, wishes = zip(*items, strict=True)
        if self.choosing:
            self._check_candidates()
        return self.bot.answer(pairs, options, function, self.rules.candidates, wishes)

    def _check_candidates(self) -> None:
        """Their file may have changed. That is no fault of the client, who is not told its name or contents."""
        try:
            self.bot.answer([], Options(), candidates=self.rules.candidates)
        except (RejoinderError, OSError):
            raise Refusal(503, "The server's file of candidates cannot be read. Restore it.") from None
