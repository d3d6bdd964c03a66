"""A study: the replies to rate, the questions to ask, and the order that each rater meets them in."""

import hashlib
import secrets
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Self

from rejoinder.errors import RejoinderError
from rejoinder.evaluation.ratings.rubrics import Question

HUMAN = "human"
LONGEST_NAME = 60


@dataclass(frozen=True)
class Item:
    """One reply to one post, however many systems gave it."""

    id: str  # random, so that it tells a rater nothing
    post: str
    reply: str
    systems: list[int]


class Answer(NamedTuple):
    rater: str
    item: str
    question: str
    grade: int


@dataclass(frozen=True)
class Study:
    made_with: dict[str, Any]  # the options, and marks of the models and the data
    systems: list[str]
    questions: list[Question]
    items: list[Item]

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> Self:
        questions = [
            Question(**question | {"grades": {int(grade): label for grade, label in question["grades"].items()}})
            for question in stored["questions"]
        ]
        study = cls(dict(stored["made_with"]), stored["systems"], questions, [Item(**item) for item in stored["items"]])
        everyone = list(range(len(study.systems)))
        if any(sorted(system for item in items for system in item.systems) != everyone for items in study.posts):
            raise ValueError("a post lacks one reply from each system")
        return study

    @cached_property
    def posts(self) -> list[list[Item]]:
        """The items of each post."""
        posts: dict[str, list[Item]] = {}
        for item in self.items:
            posts.setdefault(item.post, []).append(item)
        return list(posts.values())

    @cached_property
    def _ids(self) -> set[str]:
        return {item.id for item in self.items}

    def order(self, rater: str) -> list[Item]:
        """All raters take the posts in one order, so that they overlap however early they stop.

        Each has an order of their own for a post's replies.
        """

        def lot(item: Item) -> bytes:
            return hashlib.sha256(f"{item.id} {rater}".encode()).digest()

        return [item for items in self.posts for item in sorted(items, key=lot)]

    def check(self, answer: Answer) -> None:
        grades = next((question.grades for question in self.questions if question.name == answer.question), {})
        if answer.item not in self._ids or answer.grade not in grades:
            raise RejoinderError("This study has no such reply, question or grade.")


def shuffled_items(posts: Sequence[str], replies: Sequence[Sequence[str]]) -> list[Item]:
    """From distinct posts, and each system's replies to them."""
    items: dict[tuple[str, str], Item] = {}
    for system, texts in enumerate(replies):
        for post, text in zip(posts, texts, strict=True):
            items.setdefault((post, text), Item(secrets.token_hex(8), post, text, [])).systems.append(system)
    return sorted(items.values(), key=lambda item: item.id)


def check_rater(name: str) -> str:
    """The name with its spaces made plain."""
    plain = " ".join(name.split())
    if not 0 < len(plain) <= LONGEST_NAME or any(
        unicodedata.category(character) in ("Cc", "Cs") for character in plain
    ):
        raise RejoinderError(f"A rater's name must be 1 to {LONGEST_NAME} printable characters.")
    return plain
