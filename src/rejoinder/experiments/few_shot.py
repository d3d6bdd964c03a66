"""Trying each method on new tasks: choosing its rate, teaching it from examples, and collecting its replies."""

from collections.abc import Sequence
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
from rejoinder.models.scoring import token_log_probs

USUAL_EXAMPLES = 16
TEMPERATURE = 0.7


class Trial(TypedDict):
    replies: list[list[str]]  # for each test task
    steps: list[int]


class Trials:
    """A count of None is all the examples. Each draw has its own examples, order of batches and sampled replies."""

    def __init__(self, study: Study, tasks: Tasks) -> None:
        self.study, self.tasks, self.judges = study, tasks, CorpusJudges(study.corpus.train)
        self.posts = {task: spread(tasks.held_out[task], study.scale.task_posts) for task in tasks.test}
        self.test_posts = [pair.post for task in tasks.test for pair in self.posts[task]]
        # A small model's beam gives nearly every post one phrase, so that a task's accuracy is that phrase's luck.
        self.samples = study.scale.name != "paper"
        self._lent = tasks.corpus("")

    def verdicts(self, task: str, replies: Sequence[str]) -> Verdicts:
        if (judge := self.judges(function_of_task(task))) is None:
            raise RejoinderError(f'No judge knows the function of "{task}". Name other tasks with --task.')
        return judge(replies)

    def accuracy(self, trial: Trial) -> float:
        return fmean(self.verdicts(*found).mean() for found in zip(self.tasks.test, trial["replies"], strict=True))

    def rate(self, bot: Bot) -> float:
        """The one with the lowest loss on the validation tasks. Accuracy would favour a rate that ruins the replies."""
        rates, tasks = self.study.scale.rates, self.tasks.validation
        if len(rates) == 1 or not tasks:
            return rates[len(rates) // 2]
        losses = self.study.space.once(
            f"losses of {bot.name} by rate",
            lambda: [fmean(self._loss(bot, task, rate) for task in tasks) for rate in rates],
        )
        return rates[losses.index(min(losses))]

    def trial(self, bot: Bot, count: int | None, draw: int, rate: float) -> Trial:
        def run() -> Trial:
            taught = {task: self.taught(bot, task, count, draw, rate) for task in self.tasks.test}
            steps = [found.taught.get(function_of_task(task), {}).get("steps", 0) for task, found in taught.items()]
            return Trial(replies=[self._answers(found, task, draw) for task, found in taught.items()], steps=steps)

        return self.study.space.once(
            f"{bot.name} from {'all' if count is None else count} examples, draw {draw + 1}", run
        )

    def examples(self, task: str, count: int | None, draw: int) -> list[Pair]:
        return self.tasks.examples(task, count, [self.study.seed, draw])

    def taught(self, bot: Bot, task: str, count: int | None, draw: int, rate: float) -> Bot:
        if count == 0:
            return bot
        examples, config = self.examples(task, count, draw), {"adaptation": {"rate": rate}}
        function, steps = function_of_task(task), self.study.steps
        return bot.adapt(examples, function=function, data=self._lent, steps=steps, seed=draw, config=config)

    def _answers(self, bot: Bot, task: str, draw: int) -> list[str]:
        """A model that lacks the function replies as it likes."""
        function = function_of_task(task)
        asked = function if bot.model.functions.number(function) else None
        options: dict[str, Any] = {"temperature": TEMPERATURE, "seed": draw} if self.samples else {"decoding": "beam"}
        return best_replies(bot, self.posts[task], self.study.space.reporter, function=asked, **options)

    def _loss(self, bot: Bot, task: str, rate: float) -> float:
        model = self.taught(bot, task, USUAL_EXAMPLES, 0, rate).model
        pairs = model.labelled(spread(self.tasks.valid[task], self.study.scale.task_posts), "post")
        (taught,) = model.taught_as(function_of_task(task))
        return -float(token_log_probs(model.adapted(taught.name), model.codec.batch(pairs)[0]).mean())
