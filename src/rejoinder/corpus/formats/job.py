"""What a reader is given."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from rejoinder.corpus.account import Account
from rejoinder.corpus.conversations import Conversation, Message
from rejoinder.corpus.pairs import Needed, Pair, clean
from rejoinder.corpus.reading import Reading
from rejoinder.corpus.sources import Source

Items = Iterator[Pair | Conversation]


@dataclass
class Job:
    source: Source
    format: str  # a reader may make it more exact
    reading: Reading
    needed: Needed
    account: Account
    required: bool  # it was named, or is named as a split, so it is never passed over
    companion: Source | None = None  # the second file of a format that has two
    split: str | None = None  # a reader changes it in a file that holds several
    pairs: int = 0

    def pass_over(self, reason: str) -> None:
        self.account.passed_over[reason] += 1

    def name_format(self, format: str) -> None:
        """JSON is only the container of several formats."""
        if self.format in ("json", "jsonl"):
            self.format = format

    def lone(self, text: str) -> Pair:
        """A text that stands alone, on the side that is wanted."""
        return Pair(clean(text), "") if self.needed == "post" else Pair("", clean(text))


def of_turns(texts: Iterable[str], id: str = "") -> Conversation:
    """A conversation whose speakers are unknown."""
    return Conversation([Message(clean(text)) for text in texts], id)
