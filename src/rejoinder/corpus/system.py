"""Files whose agent is called "system", as in MultiWOZ. Anywhere else, that name marks a prompt or a notice."""

from collections.abc import Iterator
from itertools import chain

from rejoinder.corpus.conversations import Conversation
from rejoinder.corpus.pairs import Pair
from rejoinder.corpus.roles import Side

Placed = tuple[str | None, Pair | Conversation]  # with its split

_SIDES: dict[str, Side] = {"user": "asks", "usr": "asks", "system": "answers"}
_ENOUGH = 200  # conversations. One is not: a user who got no answer may still have got a notice


def with_system_as_agent(items: Iterator[Placed]) -> Iterator[Placed]:
    """A file's items, in which the system answers if the first have no speaker but it and the user."""
    head = []
    for placed in items:
        head.append(placed)
        if _sides(placed[1]) is None:
            return chain(head, items)
        if len(head) == _ENOUGH:
            break
    return ((split, _recast(item)) for split, item in chain(head, items))


def _recast(item: Pair | Conversation) -> Pair | Conversation:
    return item._replace(sides=sides) if isinstance(item, Conversation) and (sides := _sides(item)) else item


def _sides(item: Pair | Conversation) -> dict[str, Side] | None:
    """None where anybody else speaks."""
    if not isinstance(item, Conversation):
        return None
    roles = {message.role for message in item.messages}
    sides = {role: _SIDES[role.casefold()] for role in roles if role.casefold() in _SIDES}
    return sides if len(sides) == len(roles) else None
