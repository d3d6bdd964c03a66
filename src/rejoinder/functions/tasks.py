"""A task is a pairing of a post's function with a reply's (Gao et al. 2020)."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from rejoinder.corpus.batches import Batch, Integers
from rejoinder.errors import RejoinderError
from rejoinder.functions.inventory import UNKNOWN, Inventory

USUAL_TASKS = 16


class Task(NamedTuple):
    post: int
    reply: int

    def rows(self, pairs: Batch) -> Integers:
        return ((pairs.post_functions == self.post) & (pairs.reply_functions == self.reply)).nonzero()[0]

    def name(self, posts: Inventory, replies: Inventory) -> str:
        return f"{posts.name(self.post) or ''}>{replies.name(self.reply)}"


def training_tasks(pairs: Batch, names: Sequence[str], posts: Inventory, replies: Inventory) -> list[Task]:
    """Those that are named, or else the commonest. A post's function may be unknown, and a reply's may not."""
    counts = Counter(zip(pairs.post_functions.tolist(), pairs.reply_functions.tolist(), strict=True))
    tasks = [Task(*task) for task, _ in counts.most_common() if task[1] != UNKNOWN]
    by_name = {task.name(posts, replies).casefold(): task for task in tasks}
    for name in names:
        if name.casefold() not in by_name:
            raise RejoinderError(
                f'meta.tasks names "{name}", which no training pair has. The commonest are: '
                f"{', '.join(list(by_name)[:5]) or '(none)'}."
            )
    return list(dict.fromkeys(by_name[name.casefold()] for name in names)) or tasks[:USUAL_TASKS]
