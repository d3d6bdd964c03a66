"""A message a row, as support logs are: conversations may be interleaved, in any order, or reply trees."""

import sys
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from rejoinder.corpus.conversations import Conversation, Message, split_at_silences
from rejoinder.corpus.formats.columns import Places, plain
from rejoinder.corpus.formats.job import Job
from rejoinder.corpus.formats.order import put_in_order
from rejoinder.corpus.formats.values import as_text, message_text
from rejoinder.corpus.roles import Side, sides_of
from rejoinder.corpus.sources import Unrecognised

_FIELDS = ("conversation", "speaker", "role", "id", "parent", "index", "date", "time", "kind")
_REPEATED = ("conversation", "speaker", "role", "index", "date", "kind")
_YES, _NO = {"true", "1", "1.0", "yes", "y", "t"}, {"false", "0", "0.0", "no", "n", "f"}
_NOTES = {"note", "internal", "internalnote", "private", "privatenote", "privatecomment", "whisper", "noteandreopen"}
_EVENTS = {
    "system",
    "systemmessage",
    "event",
    "activity",
    "toolcall",
    "toolresult",
    "functioncall",
    "functioncalloutput",
}
_INBOUND = ("inbound", "outbound")
# The roles that yes and no stand for in a column of this name.
_FLAGS = {
    **dict.fromkeys(["inbound", "isinbound", "incoming"], _INBOUND),
    **dict.fromkeys(["iscustomer", "fromcustomer"], ("customer", "agent")),
    **dict.fromkeys(["isagent", "isstaff"], ("agent", "customer")),
}
_THREADED_SHARE = 0.3  # of the messages name a parent; in a plain chat only a few quote one


class Log:
    """Holds every row, since the last one may belong to the first conversation."""

    def __init__(self, job: Job, id: str = "", whole_file: bool = True) -> None:
        self.job, self.id, self.whole_file = job, id, whole_file
        self.texts, self.ends = bytearray(), array("q", [0])  # far smaller than as many strings
        self.hidden: set[int] = set()
        self.columns: dict[str, list[str]] = {}

    def __len__(self) -> int:
        return len(self.ends) - 1

    def extend(self, rows: Iterable[Sequence[Any]], header: Sequence[str], places: Places) -> None:
        wanted = [(field, places[field], self._column(field)) for field in _FIELDS if field in places]
        flag = _FLAGS.get(plain(header[places["role"]])) if "role" in places else None
        marks = [(field, places[field]) for field in ("public", "private", "kind") if field in places]
        for row in rows:
            if reason := next(filter(None, (_hiding(field, _label(row[place])) for field, place in marks)), None):
                self.job.pass_over(reason)
                self.hidden.add(len(self))
            self.texts += message_text(row[places["text"]]).encode()
            self.ends.append(len(self.texts))
            for field, place, column in wanted:
                value = _label(row[place])
                if flag and field == "role":
                    value = flag[0] if value.lower() in _YES else flag[1] if value.lower() in _NO else value
                column.append(sys.intern(value) if field in _REPEATED else value)
            if "speaker" in places and "role" not in places and isinstance(author := row[places["speaker"]], dict):
                self._column("role", len(self) - 1).append(_label(author.get("role") or author.get("type")))

    def conversations(self) -> Iterator[Conversation]:
        blank = [""] * len(self)
        columns = {field: self._column(field) for field, column in self.columns.items() if any(column)}
        speakers = columns.get("speaker", blank)
        ids, parents = (_numbers(columns.get(field, blank)) for field in ("id", "parent"))
        roles, sides = _roles(columns, speakers)
        threaded = "id" in columns and sum(map(bool, parents)) >= _THREADED_SHARE * len(parents)
        names = columns.get("conversation")
        if names is None and not threaded and "id" in columns and len(set(ids)) <= len(ids) / 2:
            names = ids  # an id that repeats is the conversation's
        if not (names or threaded or self.job.reading.keys() & {"text_column", "speaker_column"}) and self.whole_file:
            self._check_is_talk(roles)
        groups = _groups(_filled(names) if names else _roots(ids, parents) if threaded else blank)
        seconds = None if threaded else put_in_order(list(groups.values()), columns, self.job.source.name)
        if threaded:
            groups = _by_first_reply(groups, ids, parents)
        for name, rows in groups.items():
            rows = [row for row in rows if row not in self.hidden]
            messages = [Message(self._text(n), speakers[n], roles[n], ids[n], parents[n]) for n in rows]
            present = {message.role: sides[message.role] for message in messages if message.role in sides}
            if names or threaded or not self.whole_file:
                yield Conversation(messages, self.id or (name if names else ""), present, threaded)
            else:
                yield from split_at_silences(messages, [seconds[row] for row in rows] if seconds else [], present)

    def _text(self, row: int) -> str:
        return self.texts[self.ends[row] : self.ends[row + 1]].decode()

    def _check_is_talk(self, speakers: list[str]) -> None:
        """A list of reviews has names and texts too."""
        if len(speakers) >= 10 and len(set(speakers)) > 0.8 * len(speakers):
            raise Unrecognised(
                f"{self.job.source.name}: nearly every row has another speaker, so this is hardly a conversation. "
                "Name its columns with --post-column and --reply-column, or insist with --text-column."
            )

    def _column(self, field: str, length: int | None = None) -> list[str]:
        """Padded, as JSON records need not all have the same fields."""
        column = self.columns.setdefault(field, [])
        column += [""] * ((len(self) if length is None else length) - len(column))
        return column


def _roles(columns: dict[str, list[str]], speakers: list[str]) -> tuple[list[str], dict[str, Side]]:
    """Each row's role, from the first column that tells who asks and who answers, and each role's side."""
    roles, kinds = columns.get("role", speakers), columns.get("kind", [])
    if "role" not in columns and "asks" in (sides := sides_of(Counter(kinds), both=True)).values():
        return kinds, sides  # "type": "human"
    sides = sides_of(Counter(roles))
    if roles is speakers or "speaker" not in columns or {"asks", "answers"} & set(sides.values()):
        return roles, sides
    named = [role if role in sides else speaker for role, speaker in zip(roles, speakers, strict=True)]
    return named, sides | sides_of(Counter(speakers))


def _label(value: Any) -> str:
    if isinstance(value, dict):
        value = value.get("name") or value.get("id") or value.get("role") or value.get("type")
    return "" if isinstance(value, list | dict) else as_text(value, "speaker")


def _hiding(field: str, value: str) -> str | None:
    if field == "kind":
        return "internal notes" if plain(value) in _NOTES else "system lines" if plain(value) in _EVENTS else None
    hidden = value.lower() in (_NO if field == "public" else _YES) or plain(value) in _NOTES
    return "internal notes" if hidden else None


def _numbers(ids: list[str]) -> list[str]:
    """A column with gaps comes out of pandas as 3.0."""
    return [id.removesuffix(".0") for id in ids] if any(id.endswith(".0") for id in ids) else ids


def _filled(names: list[str]) -> list[str]:
    """A spreadsheet may name a conversation on its first row only."""
    above = ""
    return [above := name or above for name in names]


def _groups(names: Iterable[str]) -> dict[str, list[int]]:
    groups = defaultdict(list)
    for row, name in enumerate(names):
        groups[name].append(row)
    return groups


def _by_first_reply(groups: dict[str, list[int]], ids: list[str], parents: list[str]) -> dict[str, list[int]]:
    known = set(ids) - {""}
    first = {name: next((row for row in rows if parents[row] in known), rows[0]) for name, rows in groups.items()}
    return {name: groups[name] for name in sorted(groups, key=first.__getitem__)}


def _roots(ids: list[str], parents: list[str]) -> Iterator[str]:
    """The id at the top of each message's tree."""
    above = {id: parent for id, parent in zip(ids, parents, strict=True) if parent}
    root_of: dict[str, str] = {}
    for id in ids:
        path = set()
        while id in above and id not in root_of and id not in path:
            path.add(id)
            id = above[id]
        root = root_of.get(id, id)
        root_of.update(dict.fromkeys(path, root))
        yield root
