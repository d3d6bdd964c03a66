"""A queue in front of one thread, which does alike jobs in batches."""

import asyncio
from collections.abc import Callable, Hashable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

from rejoinder.serving.refusals import Refusal


class Job(NamedTuple):
    kind: Hashable  # jobs of one kind can share a call
    work: Callable[[list[Any]], Sequence[Any]]  # items in, a result for each out
    item: Any
    weight: int = 1


_Waiting = dict[asyncio.Future[Any], Job]


class Lane:
    """No job waits for company: a batch is whatever of its kind arrived while the thread was busy.

    The oldest job always goes next, so no kind is starved.
    """

    def __init__(self, batch_weight: int, queue_weight: int) -> None:
        self.batch_weight, self.queue_weight = batch_weight, queue_weight
        self.thread = ThreadPoolExecutor(1, "rejoinder")
        self.waiting: _Waiting = {}  # oldest first
        self._draining: asyncio.Task[None] | None = None

    @property
    def busy(self) -> bool:
        return self._draining is not None and not self._draining.done()

    async def submit(self, job: Job) -> Any:
        """A job that is cancelled while it waits leaves the queue, and is never done."""
        if self.waiting and job.weight + sum(other.weight for other in self.waiting.values()) > self.queue_weight:
            raise Refusal(429, "The server's queue is full. Try again in a moment.", code="rate_limit_exceeded")
        future = asyncio.get_running_loop().create_future()
        self.waiting[future] = job
        if not self.busy:
            self._draining = asyncio.create_task(self._drain())
        try:
            return await future
        finally:
            self.waiting.pop(future, None)

    async def _drain(self) -> None:
        while self.waiting:
            batch = self._take()
            outcomes = await asyncio.get_running_loop().run_in_executor(self.thread, _outcomes, list(batch.values()))
            for future, outcome in zip(batch, outcomes, strict=True):
                if not future.cancelled():
                    (future.set_exception if isinstance(outcome, Exception) else future.set_result)(outcome)

    def _take(self) -> _Waiting:
        kind, room = next(iter(self.waiting.values())).kind, self.batch_weight
        batch: _Waiting = {}
        for future, job in list(self.waiting.items()):
            if job.kind == kind and room > 0:
                batch[future] = self.waiting.pop(future)
                room -= job.weight
        return batch


def _outcomes(jobs: list[Job]) -> list[Any]:
    """A result or an exception for each. A batch that fails is halved until the jobs at fault stand alone."""
    try:
        return list(jobs[0].work([job.item for job in jobs]))
    except Exception as error:
        if len(jobs) == 1:
            return [error]
    return _outcomes(jobs[: len(jobs) // 2]) + _outcomes(jobs[len(jobs) // 2 :])
