"""What the readers yield, and how a conversation becomes pairs."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from rejoinder.corpus.account import Account
from rejoinder.corpus.pairs import Pair
from rejoinder.corpus.roles import Side
from rejoinder.errors import RejoinderError

SILENCE = 6 * 3600  # seconds that end a conversation
_SCENE = 25  # pairs
_DIGITS_TO_LETTERS = str.maketrans("0123456789", "ghijklmnop")
_NOBODY = ("", "[deleted]")  # two messages of theirs need not be one person's


class Message(NamedTuple):
    text: str
    speaker: str = ""
    role: str = ""  # as the file has it, or else the speaker again
    id: str = ""
    parent: str = ""  # the id of the message that it answers


class Conversation(NamedTuple):
    messages: Sequence[Message]
    id: str = ""
    sides: Mapping[str, Side] = {}  # by role
    threaded: bool = False  # a message answers its parent alone, wherever that stands
    endless: bool = False  # it is the whole file


class _Turn(NamedTuple):
    first: Message
    texts: list[str]


def split_at_silences(
    messages: Sequence[Message], seconds: Sequence[float], sides: Mapping[str, Side]
) -> Iterator[Conversation]:
    gaps = [row for row, (before, after) in enumerate(pairwise(seconds), start=1) if abs(after - before) > SILENCE]
    for start, end in pairwise([0, *gaps, len(messages)]):
        yield Conversation(messages[start:end], sides=sides, endless=not gaps)


class Pairing:
    def __init__(self, speaker: str | None, account: Account) -> None:
        self.speaker, self.account = speaker, account
        self.heard: Counter[str] = Counter()

    def __call__(self, conversation: Conversation) -> list[Pair]:
        """Those with an empty side too."""
        messages, sides = conversation.messages, conversation.sides
        if "aside" in sides.values():
            messages = [one for one in messages if sides.get(one.role) != "aside" or self._is_wanted(one.role)]
            self._pass_over("system and tool messages", len(conversation.messages) - len(messages))
        turns, links = _thread(messages) if conversation.threaded else _sequence(messages)
        self._pass_over("messages joined to the one before", len(messages) - len(turns))
        texts = [" ".join(filter(None, turn.texts)) for turn in turns]
        if self.speaker is None and sides:
            asked = [sides.get(turn.first.role) for turn in turns]
            answers = [(post, reply) for post, reply in links if asked[post] != "answers" and asked[reply] != "asks"]
            self._pass_over("replies by customers or users, as only answers are learned", len(links) - len(answers))
            links = answers
        names = _names(conversation, texts, links)
        pairs = [
            Pair(texts[post], texts[reply], None, None, (), name)
            for (post, reply), name in zip(links, names, strict=True)
        ]
        if self.speaker is None:
            return pairs
        self.heard.update(name for turn in turns for name in {turn.first.speaker, turn.first.role} if name)
        kept = []
        for pair, (_, reply) in zip(pairs, links, strict=True):
            if self._is_wanted(turns[reply].first.speaker) or self._is_wanted(turns[reply].first.role):
                kept.append(pair)
            elif pair.post and pair.reply:
                self.account.dropped["another speaker's reply"] += 1
        return kept

    def check_speaker(self, source: str) -> None:
        if self.speaker is not None and not any(map(self._is_wanted, self.heard)):
            names = ", ".join(f'"{name[:40]}"' for name, _ in self.heard.most_common(12))
            remedy = f"Choose --speaker from {names}." if names else "Leave --speaker out, or add --speaker-column."
            raise RejoinderError(f'{source}: no speaker is called "{self.speaker}". {remedy}')

    def _is_wanted(self, name: str) -> bool:
        return name.casefold() == (self.speaker or "").casefold()

    def _pass_over(self, reason: str, count: int) -> None:
        if count:
            self.account.passed_over[reason] += count


def _same_speaker(one: Message, other: Message) -> bool:
    if one.role.casefold() != other.role.casefold() or (one.speaker or one.role) in _NOBODY:
        return False
    return one.speaker.casefold() == other.speaker.casefold()


def _sequence(messages: Iterable[Message]) -> tuple[list[_Turn], list[tuple[int, int]]]:
    """Turns, and the numbers of each post and its reply. A turn answers the one before, unless it quotes another."""
    turns: list[_Turn] = []
    links: list[tuple[int, int]] = []
    turn_of: dict[str, int] = {}
    for message in messages:
        quoted = turn_of.get(message.parent) if message.parent else None
        if quoted is not None and _same_speaker(turns[quoted].first, message):
            quoted = None
        if turns and _same_speaker(turns[-1].first, message) and (quoted is None or (links and links[-1][0] == quoted)):
            turns[-1].texts.append(message.text)
        else:
            if turns:
                links.append((len(turns) - 1 if quoted is None else quoted, len(turns)))
            turns.append(_Turn(message, [message.text]))
        if message.id:
            turn_of[message.id] = len(turns) - 1
    return turns, links


def _thread(messages: Sequence[Message]) -> tuple[list[_Turn], list[tuple[int, int]]]:
    """The same for a reply tree, where a speaker's only answer to their own message goes on with it."""
    row_of = {message.id: row for row, message in enumerate(messages) if message.id}
    parents = {row: row_of[message.parent] for row, message in enumerate(messages) if message.parent in row_of}
    answers = Counter(parents.values())
    own = {row for row, parent in parents.items() if _same_speaker(messages[parent], messages[row])}
    sequel = {parents[row]: row for row in own if answers[parents[row]] == 1}
    turns: list[_Turn] = []
    turn_of, starts = {}, sorted(set(range(len(messages))) - set(sequel.values()))
    for start in starts:
        rows = [start]
        while rows[-1] in sequel:
            rows.append(sequel[rows[-1]])
        turn_of.update(dict.fromkeys(rows, len(turns)))
        turns.append(_Turn(messages[start], [messages[row].text for row in rows]))
    return turns, [(turn_of[parents[row]], turn_of[row]) for row in starts if row in parents and row not in own]


def _names(conversation: Conversation, texts: list[str], links: list[tuple[int, int]]) -> list[str | None]:
    """What keeps each pair in one split with the rest of its conversation, or of its scene."""
    if conversation.id or len(links) < 2:
        return [conversation.id or None] * len(links)
    if not conversation.endless:
        return [digest(texts)] * len(links)
    names: list[str | None] = []
    for start in range(0, len(links), _SCENE):
        scene = links[start : start + _SCENE]
        names += [digest([texts[turn] for link in scene for turn in link])] * len(scene)
    return names


def digest(texts: list[str]) -> str:
    """A name for these texts. It is in letters, so that it never looks like a phone or account number."""
    hashed = hashlib.blake2b("\0".join(sorted(texts)).encode(), digest_size=8).hexdigest()
    return hashed.translate(_DIGITS_TO_LETTERS)
