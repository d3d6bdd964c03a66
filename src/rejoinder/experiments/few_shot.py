"""Trying each method on new tasks: choosing its rate, teaching it from examples, and collecting its replies."""

from collections.abc import Sequence
from functools import partial
from statistics import fmean
from typing import Any, TypedDict

from rejoinder.api.evaluating import best_replies
from rejoinder.bot import Bot
from rejoinder.corpus.batches import spread
from rejoinder.corpus.pairs import Pair
from rejoinder.errors import RejoinderError
from rejoinder.evaluation.function_judges import CorpusJudges, Verdicts
from rejoinder.experiments.study import Study
from rejoinder.experiments.tasks import Tasks, function_of_task

USUAL_EXAMPLES = 16


class Trial(TypedDict):
    replies: list[list[str]]  # for each task
    steps: list[int]


class Trials:
    def __init__(self, study: Study, tasks: Tasks) -> None:
        self.study, self.tasks, self.judges = study, tasks, CorpusJudges(study.corpus.train)
        self.posts = {task: spread(tasks.held_out[task], study.scale.task_posts) for task in tasks.test}
        self.posts |= {task: spread(tasks.valid[task], study.scale.task_posts // 2) for task in tasks.validation}
        self.test_posts = [pair.post for task in tasks.test for pair in self.posts[task]]
        self._lent = tasks.corpus("")
        # A small model's beam gives nearly every post one phrase, so that a task's accuracy is that phrase's luck.
        self.decoding: dict[str, Any] = (
            {"decoding": "beam"} if study.scale.name == "paper" else {"temperature": 0.7, "seed": study.seed}
        )

    def verdicts(self, task: str, replies: Sequence[str]) -> Verdicts:
        if (judge := self.judges(function_of_task(task))) is None:
            raise RejoinderError(f'No judge knows the function of "{task}". Name other tasks with --task.')
        return judge(replies)

    def accuracy(self, tasks: Sequence[str], trial: Trial) -> float:
        return fmean(self.verdicts(*found).mean() for found in zip(tasks, trial["replies"], strict=True))

    def rate(self, bot: Bot) -> float:
        """The one with which it is most accurate on the validation tasks."""
        rates, tasks = self.study.scale.rates, self.tasks.validation
        if len(rates) == 1 or not tasks:
            return rates[len(rates) // 2]

        tried = {rate: self._kept(f"{bot.name} at rate {rate}", bot, tasks, USUAL_EXAMPLES, 0, rate) for rate in rates}
        return max(rates, key=lambda rate: self.accuracy(tasks, tried[rate]))

    def trial(self, bot: Bot, count: int, draw: int, rate: float) -> Trial:
        return self._kept(f"{bot.name} from {count} examples, draw {draw + 1}", bot, self.tasks.test, count, draw, rate)

    def examples(self, task: str, count: int | None, draw: int) -> list[Pair]:
        return self.tasks.examples(task, count, [self.study.seed, draw])

    def taught(self, bot: Bot, task: str, count: int | None, draw: int, rate: float) -> Bot:
        options: dict[str, Any] = {"data": self._lent, "seed": draw, "config": {"adaptation": {"rate": rate}}}
        if self.study.steps:
            options["steps"] = self.study.steps
        return (
            bot.adapt(self.examples(task, count, draw), function=function_of_task(task), **options)
            if count != 0
            else bot
        )

    def answers(self, bot: Bot, task: str) -> list[str]:
        """A model that lacks the function replies as it likes."""
        function = function_of_task(task)
        asked = function if bot.model.functions.number(function) else None
        return best_replies(bot, self.posts[task], self.study.space.reporter, function=asked, **self.decoding)

    def run(self, bot: Bot, tasks: Sequence[str], count: int | None, draw: int, rate: float) -> tuple[Trial, Bot]:
        """Also give the model that has been taught them all. Teaching one task changes no reply to another."""
        trial = Trial(replies=[], steps=[])
        for task in tasks:
            bot = self.taught(bot, task, count, draw, rate)
            trial["replies"].append(self.answers(bot, task))
            trial["steps"].append(bot.taught.get(function_of_task(task), {}).get("steps", 0))
        return trial, bot

    def _kept(self, name: str, bot: Bot, tasks: Sequence[str], count: int, draw: int, rate: float) -> Trial:
        run = partial(self.run, bot, tasks, count, draw, rate)
        return self.study.space.once(name, lambda: run()[0])
