"""Files and folders to training, validation and test pairs, with every pair accounted for."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from rejoinder.corpus.account import Account
from rejoinder.corpus.batches import in_parts
from rejoinder.corpus.holding import Keys, group_keys, hold_out
from rejoinder.corpus.masking import masked
from rejoinder.corpus.pairs import Pair
from rejoinder.corpus.readers import read_corpus
from rejoinder.corpus.reading import Reading
from rejoinder.corpus.store import BLOCK, Pairs, Store
from rejoinder.corpus.writers import write_pairs
from rejoinder.errors import RejoinderError
from rejoinder.storage import CORPUS_FOLDER

SPLITS = ("train", "valid", "test")
FEWEST_PAIRS = 10

_TRAIN, _VALID, _UNSPLIT, _DROPPED = 0, 1, 3, -1
_NUMBER_OF_SPLIT = {split: number for number, split in enumerate([*SPLITS, None])}
_PRIVATE_NAME = re.compile(r"@|(?:\d\D{0,3}){7}")  # a conversation may be named by an address or a phone number

Splits = NDArray[np.int8]


class _Gathered(NamedTuple):
    store: Store
    given: Splits
    groups: Keys  # of each pair's conversation or else its post, before masking, so that masking moves no pair
    identities: NDArray[np.int64]  # equal for equal pairs
    masked: int


@dataclass(frozen=True)
class Corpus:
    sources: list[str]  # its files and folders, or a name
    train: Sequence[Pair]
    valid: Sequence[Pair]
    test: Sequence[Pair]
    account: Account
    overlap: dict[str, int]  # by split, the user's own held-out pairs that stand in an earlier split too
    masked: int | None  # pairs in which something was; None without masking
    fingerprint: str

    @classmethod
    def read(cls, paths: Sequence[Path], reading: Reading | None = None, mask: bool = True) -> Self:
        """Splits that the files give are kept, and the other pairs are split here."""
        account = Account()
        return cls._of(list(map(str, paths)), read_corpus(paths, reading or {}, account), mask, account)

    @classmethod
    def from_pairs(cls, source: str, unsplit: Iterable[Pair] = (), **splits: Iterable[Pair]) -> Self:
        given = ((split, pair) for split, pairs in splits.items() for pair in pairs)
        return cls._of([source], chain(given, ((None, pair) for pair in unsplit)), True, Account())

    @classmethod
    def _of(cls, sources: list[str], rows: Iterable[tuple[str | None, Pair]], mask: bool, account: Account) -> Self:
        """Each pair comes with its split, or None."""
        gathered = _gather(rows, mask)
        splits = _assigned(gathered)
        overlap = _settle_repeats(splits, gathered, account)
        gathered.store.digest.update(splits.tobytes())
        train, valid, test = (Pairs(gathered.store, (splits == number).nonzero()[0]) for number in range(len(SPLITS)))
        fingerprint = gathered.store.digest.hexdigest()
        return cls(sources, train, valid, test, account, overlap, gathered.masked if mask else None, fingerprint)

    @property
    def source(self) -> str:
        """What messages call it."""
        return ", ".join(self.sources)

    @property
    def name(self) -> str:
        """What a report calls it, whose reader has no use for the writer's folders."""
        return ", ".join(Path(source).name for source in self.sources)

    def counts(self) -> dict[str, Any]:
        splits, account = {split: len(getattr(self, split)) for split in SPLITS}, self.account
        kept = sum(splits.values())
        return {
            "read": kept + account.dropped.total(),
            "kept": kept,
            "dropped": dict(account.dropped),
            "splits": splits,
            "overlap": self.overlap,
            "masked": self.masked,
            "incomplete": account.incomplete,
            "passed_over": dict(account.passed_over),
            "files": account.files,
        }

    def check_trainable(self) -> None:
        different = set()
        for pair in chain(self.train, self.valid, self.test):
            different.add((pair.post, pair.reply))
            if len(different) == FEWEST_PAIRS:
                break
        else:
            raise RejoinderError(
                f"{self.source}: too few pairs to train on ({len(different)} different). "
                f"Training needs at least {FEWEST_PAIRS}, and thousands to reply well."
            )
        if not self.train:
            raise RejoinderError(f"{self.source}: every pair is held out. Add a train split.")
        if not self.valid and f"repeats a {SPLITS[_TRAIN]} pair" not in self.account.dropped:
            raise RejoinderError(
                f"{self.source}: too few pairs to train on: none can be held out for validation. "
                "Add pairs with other posts, or a valid split."
            )

    def save(self, folder: Path, force: bool = False) -> None:
        named = ("files", "passed_over")  # a file's name may hold a phone number
        counts = {name: value for name, value in self.counts().items() if name not in named}
        with CORPUS_FOLDER.write(folder, counts, force) as staging:
            for split in SPLITS:
                pairs = getattr(self, split)
                write_pairs(staging / f"{split}.jsonl", pairs if self.masked is None else _renamed(pairs, split))


def _gather(rows: Iterable[tuple[str | None, Pair]], mask: bool) -> _Gathered:
    store, changed = Store(), 0
    given, groups, identities = [np.empty(0, np.int8)], [np.empty(0, np.uint64)], [np.empty(0, np.int64)]
    for block in in_parts(rows, BLOCK):
        given.append(np.array([_NUMBER_OF_SPLIT[split] for split, _ in block], dtype=np.int8))
        groups.append(group_keys([pair.conversation or pair.post for _, pair in block]))
        pairs = [_masked(pair) if mask else pair for _, pair in block]
        changed += sum([new is not old for new, (_, old) in zip(pairs, block, strict=True)])
        identities.append(np.array([hash(pair[:2]) for pair in pairs], dtype=np.int64))
        store.add(pairs)
    return _Gathered(store, np.concatenate(given), np.concatenate(groups), np.concatenate(identities), changed)


def _masked(pair: Pair) -> Pair:
    post, reply, references = masked(pair.post), masked(pair.reply), tuple(map(masked, pair.references))
    same = post == pair.post and reply == pair.reply and references == pair.references
    return pair if same else pair._replace(post=post, reply=reply, references=references)


def _assigned(gathered: _Gathered) -> Splits:
    """Whole conversations are held out or, where there are too few to spare, whole posts."""
    splits = gathered.given.copy()
    rows, count = (splits == _UNSPLIT).nonzero()[0], 2
    if not len(rows) and _VALID not in splits:
        rows, count = (splits == _TRAIN).nonzero()[0], 1
    keys = gathered.groups[rows]
    if np.count_nonzero(np.diff(np.sort(keys))) < count:
        keys = group_keys(masked(pair.post) for pair in Pairs(gathered.store, rows))
    splits[rows] = hold_out(keys, count)
    return splits


def _settle_repeats(splits: Splits, gathered: _Gathered, account: Account) -> dict[str, int]:
    """Drop a pair that was placed here if another split has it. Count those that the user placed so."""
    identities, overlap = gathered.identities, {}
    given = splits == gathered.given
    for number, split in enumerate(SPLITS):
        for other in (other for other in range(len(SPLITS)) if other != number):
            prior = identities[(splits == other) & (given | (other < number))]
            rows = ((splits == number) & ~given).nonzero()[0]
            if len(rows := rows[_among(identities[rows], prior)]):
                splits[rows] = _DROPPED
                account.dropped[f"repeats a {SPLITS[other]} pair"] += len(rows)
        earlier = identities[given & (splits < number)]
        if repeated := int(_among(identities[given & (splits == number)], earlier).sum()):
            overlap[split] = repeated
    return overlap


def _among(values: NDArray[np.int64], others: NDArray[np.int64]) -> NDArray[np.bool_]:
    """`np.isin`, which takes seconds over millions of values even where the other side is empty."""
    if not len(values) or not len(others):
        return np.zeros(len(values), dtype=bool)
    ordered = np.sort(others)
    return ordered[np.minimum(np.searchsorted(ordered, values), len(ordered) - 1)] == values


def _renamed(pairs: Iterable[Pair], split: str) -> Iterator[Pair]:
    """A conversation whose name may be private gets a number."""
    numbers: dict[int, int] = {}
    for pair in pairs:
        if pair.conversation and _PRIVATE_NAME.search(pair.conversation):
            pair = Pair(*pair[:-1], f"{split}-{numbers.setdefault(hash(pair.conversation), len(numbers) + 1)}")
        yield pair
