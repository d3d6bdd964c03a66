"""Whether a stage is quicker on one thread. With small steps, waking others can cost more than they save."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch

_WARM_UP, _TRIALS = 2, 12  # steps; each way
_HOPELESS = 2.0  # times as slow


class ThreadTrial:
    """The first steps take turns on all threads and on one, and the rest go the quicker way."""

    def __init__(self, threads: int) -> None:
        self.ways, self.steps, self.is_open = (threads, 1), -_WARM_UP, threads > 1
        self.seconds, self.tokens = [0.0, 0.0], [0, 0]

    def count(self, seconds: float, tokens: int) -> None:
        way, self.steps = self.steps % 2, self.steps + 1
        if not self.is_open or self.steps <= 0:
            return
        self.seconds[way] += seconds
        self.tokens[way] += tokens
        following = 1 - way
        if way:
            shared, alone = (spent / done for spent, done in zip(self.seconds, self.tokens, strict=True))
            self.is_open = self.steps < 2 * _TRIALS and alone < _HOPELESS * shared
            following = following if self.is_open else int(alone < shared)
        torch.set_num_threads(self.ways[following])


@contextmanager
def thread_trial(by_the_clock: bool) -> Iterator[ThreadTrial]:
    """Threads change the rounding, so a run that must repeat exactly keeps those that it was given."""
    threads = torch.get_num_threads()
    try:
        yield ThreadTrial(threads if by_the_clock else 1)
    finally:
        torch.set_num_threads(threads)
