"""The sentence functions that a model knows, and what a name that a user types stands for."""

import difflib
import unicodedata
from collections import Counter
from collections.abc import Sequence
from typing import Self

import numpy as np

from rejoinder.corpus.batches import Integers
from rejoinder.errors import RejoinderError
from rejoinder.functions.taxonomy import FUNCTIONS, family

UNKNOWN = 0
MAX_FUNCTIONS = 256


def _key(name: str) -> str:
    return unicodedata.normalize("NFKC", name).casefold().strip().rstrip(".。")


class Inventory:
    """Function names, numbered from 1. Letter case, letter width and a final full stop are ignored."""

    def __init__(self, counts: dict[str, int], unlabelled: int = 0) -> None:
        self.counts, self.unlabelled = counts, unlabelled  # training pairs with each name, and with none
        self.names = list(counts)
        self._numbers = {_key(name): number for number, name in enumerate(self.names, start=1)}

    @classmethod
    def of(cls, labels: Sequence[str | None]) -> Self:
        """Commonest first, each under its commonest spelling."""
        spelling: dict[str, str] = {}
        counts: Counter[str] = Counter()
        for label, count in Counter(filter(None, labels)).most_common():
            counts[spelling.setdefault(_key(label), label)] += count
        if len(counts) > MAX_FUNCTIONS:
            raise RejoinderError(
                f"The pairs carry {len(counts):,} different functions, and the limit is {MAX_FUNCTIONS:,}. "
                "Check that the function columns hold labels, or train with --functions none."
            )
        return cls(dict(counts.most_common()), len(labels) - counts.total())

    def __len__(self) -> int:
        return len(self.names)

    @property
    def unlabelled_share(self) -> float:
        return self.unlabelled / (self.unlabelled + sum(self.counts.values())) if self.counts else 1.0

    def name(self, number: int) -> str | None:
        return None if number == UNKNOWN else self.names[number - 1]

    def number(self, label: str | None) -> int:
        """The number of a label in data. One that the model never saw is unknown to it."""
        return self._numbers.get(_key(label), UNKNOWN) if label else UNKNOWN

    def numbers(self, labels: Sequence[str | None]) -> Integers:
        numbers = {label: self.number(label) for label in set(labels)}
        return np.array([numbers[label] for label in labels], dtype=np.int64)

    def candidates(self) -> list[int]:
        """What a reply may be when no function is asked for: anything that a training pair was."""
        return list(range(UNKNOWN if self.unlabelled_share else 1, len(self) + 1))

    def resolve(self, name: str) -> list[int]:
        """The functions that an asked name stands for: itself and, as `question` for `question.wh`, its family."""
        if members := self.members(name):
            return members
        if not self.names:
            raise RejoinderError(
                f'Unknown function "{name}": the model knows none of this kind. '
                "Teach it with rejoinder adapt, or train on pairs with post_function and reply_function."
            )
        hint = (
            " No training pair had it, but rejoinder adapt can teach it to replies." if TAXONOMY.members(name) else ""
        )
        if nearest := self._nearest(_key(name)):
            hint += " Did you mean " + " or ".join(f'"{near}"' for near in nearest) + "?"
        listed = ", ".join(self.names[:30]) + (", ..." if len(self.names) > 30 else "")
        raise RejoinderError(f'Unknown function "{name}".{hint} The model knows: {listed}.')

    def members(self, name: str) -> list[int]:
        asked = _key(name)
        return [number for known, number in self._numbers.items() if known == asked or known.startswith(asked + ".")]

    def _nearest(self, asked: str) -> list[str]:
        """A name is also near to its own last part, as `question.wh` is to `wh`."""
        spellings = {name.rpartition(".")[2].casefold(): name for name in self.names}
        spellings |= {name.casefold(): name for name in [*map(family, self.names), *self.names]}
        return list(dict.fromkeys(spellings[near] for near in difflib.get_close_matches(asked, spellings)))

    def one(self, name: str) -> str:
        """The function of this name, or else the commonest of its family."""
        return self.names[(self.number(name) or self.resolve(name)[0]) - 1]


TAXONOMY = Inventory(dict.fromkeys(FUNCTIONS, 0))
