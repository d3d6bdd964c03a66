"""Files and folders to training, validation and test pairs, with every pair accounted for."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any, Self

from rejoinder.corpus.jsonl import write_jsonl
from rejoinder.corpus.pairs import Pair
from rejoinder.corpus.readers import is_readable, read_pairs
from rejoinder.corpus.reading import Reading
from rejoinder.errors import RejoinderError
from rejoinder.storage import CORPUS_FOLDER

SPLITS = ("train", "valid", "test")
FEWEST_PAIRS = 10

_SPLIT_OF_NAME = {split: split for split in SPLITS} | dict.fromkeys(["validation", "val", "dev"], "valid")
_HELD_OUT_SHARE = 0.05
_HELD_OUT_MOST = 2000


@dataclass(frozen=True)
class Corpus:
    source: str  # what messages call it
    train: list[Pair]
    valid: list[Pair]
    test: list[Pair]
    dropped: dict[str, int]
    incomplete: int  # rows with an empty side, which are not pairs

    @classmethod
    def read(cls, paths: Sequence[Path], reading: Reading | None = None) -> Self:
        """A folder keeps its own splits, and a file is split here."""
        found: dict[str, list[Pair]] = {split: [] for split in (*SPLITS, "unsplit")}
        incomplete = 0
        for path in paths:
            for split, file in split_files(path).items() if path.is_dir() else [("unsplit", path)]:
                rows = read_pairs(file, reading)
                pairs = [pair for pair in rows if pair.post and pair.reply]
                if not pairs and split in ("train", "unsplit"):
                    raise RejoinderError(f"{file} holds no pairs. A pair is a post and a reply, both with text.")
                incomplete += len(rows) - len(pairs)
                found[split] += pairs
        return cls.from_pairs(", ".join(map(str, paths)), **found, incomplete=incomplete)

    @classmethod
    def from_pairs(
        cls,
        source: str,
        unsplit: Sequence[Pair],
        train: Sequence[Pair] = (),
        valid: Sequence[Pair] = (),
        test: Sequence[Pair] = (),
        incomplete: int = 0,
    ) -> Self:
        rest, more_valid, more_test = _hold_out(unsplit, 2)
        if not valid and not unsplit:
            train, valid = _hold_out(train, 1)
        splits = [[*train, *rest], [*valid, *more_valid], [*test, *more_test]]
        dropped: Counter[str] = Counter()
        origin: dict[tuple[str, str], str] = {}
        for name, pairs in zip(SPLITS, splits, strict=True):
            origins = [origin.setdefault((pair.post, pair.reply), name) for pair in pairs]
            dropped.update(f"repeats a {first} pair" for first in origins if first != name)
            pairs[:] = [pair for pair, first in zip(pairs, origins, strict=True) if first == name]
        return cls(source, splits[0], splits[1], splits[2], dict(dropped), incomplete)

    def counts(self) -> dict[str, Any]:
        splits = {split: len(getattr(self, split)) for split in SPLITS}
        kept = sum(splits.values())
        read = kept + sum(self.dropped.values())
        return {"read": read, "kept": kept, "dropped": self.dropped, "splits": splits, "incomplete": self.incomplete}

    def check_trainable(self) -> None:
        different = len({(pair.post, pair.reply) for pair in chain(self.train, self.valid, self.test)})
        if different < FEWEST_PAIRS:
            raise RejoinderError(
                f"{self.source}: too few pairs to train on ({different} different). "
                f"Training needs at least {FEWEST_PAIRS}, and thousands to reply well."
            )
        if not self.valid:
            raise RejoinderError(
                f"{self.source}: too few pairs to train on: none can be held out for validation. "
                "Add pairs with other posts, or a valid split with pairs that the train split lacks."
            )

    def save(self, folder: Path, force: bool = False) -> None:
        with CORPUS_FOLDER.write(folder, self.counts(), force) as staging:
            for split in SPLITS:
                write_jsonl(staging / f"{split}.jsonl", getattr(self, split))


def split_files(folder: Path) -> dict[str, Path]:
    files: dict[str, Path] = {}
    for path in sorted(folder.iterdir()):
        split = _SPLIT_OF_NAME.get(path.name.lower().removesuffix(".gz").rpartition(".")[0])
        if split and is_readable(path) and files.setdefault(split, path) != path:
            raise RejoinderError(f"{folder}: both {files[split].name} and {path.name} are the {split} split. Keep one.")
    if "train" not in files:
        raise RejoinderError(
            f"{folder}: no train.jsonl, train.csv or train.tsv here. Name a folder of train, valid and test files, "
            "or one file of pairs."
        )
    return files


def _hold_out(pairs: Sequence[Pair], count: int) -> list[list[Pair]]:
    """The training pairs, then `count` held-out splits of whole conversations, or else of whole posts.

    A hash orders the groups, not a seed, so `train` and `evaluate` always agree on what was held out.
    """
    keys = [pair.conversation or pair.post for pair in pairs]
    if len(set(keys)) <= count:
        keys = [pair.post for pair in pairs]
    groups: dict[str, list[int]] = defaultdict(list)
    for row, key in enumerate(keys):
        groups[key].append(row)
    free = sorted(groups, key=lambda key: hashlib.blake2b(key.encode(), digest_size=8).digest())
    quota = min(max(1, round(len(pairs) * _HELD_OUT_SHARE)), _HELD_OUT_MOST)
    split_of: dict[str, int] = {}
    for split in range(1, min(count + 1, len(groups))):
        size = 0
        for key in free:
            if size >= quota:
                break
            if key not in split_of and size + len(groups[key]) <= 2 * quota and len(split_of) < len(groups) - 1:
                split_of[key] = split
                size += len(groups[key])
        if not size and len(split_of) < len(groups) - 1:
            split_of[min((key for key in free if key not in split_of), key=lambda key: len(groups[key]))] = split
    splits: list[list[Pair]] = [[] for _ in range(count + 1)]
    for pair, key in zip(pairs, keys, strict=True):
        splits[split_of.get(key, 0)].append(pair)
    return splits
