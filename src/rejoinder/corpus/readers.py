"""The one way in for users' files."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from rejoinder.corpus.account import Account
from rejoinder.corpus.conversations import Conversation, Pairing
from rejoinder.corpus.formats.job import Job
from rejoinder.corpus.formats.recognition import read_items
from rejoinder.corpus.jobs import pass_over, plan
from rejoinder.corpus.pairs import Needed, Pair, as_pairs
from rejoinder.corpus.reading import Reading, checked
from rejoinder.corpus.sources import Unrecognised
from rejoinder.corpus.system import with_system_as_agent
from rejoinder.errors import RejoinderError
from rejoinder.files import PathName

Rows = PathName | Iterable[PathName] | Iterable[Pair | tuple[str, str]]


def read_corpus(paths: Sequence[Path], reading: Reading, account: Account) -> Iterator[tuple[str | None, Pair]]:
    """Every pair with text on both sides, and its split where the files give one."""
    return _read(paths, checked(reading), "both", account, whole_corpus=True)


def stream_rows(path: Path | Sequence[Path], reading: Reading | None = None, needed: Needed = "both") -> Iterator[Pair]:
    """Every row, those with an empty side too. A folder's held-out splits are left unread."""
    paths = [path] if isinstance(path, Path) else path
    return (pair for _, pair in _read(paths, checked(reading), needed, Account(), whole_corpus=False))


def read_pairs(path: Path | Sequence[Path], reading: Reading | None = None, needed: Needed = "both") -> list[Pair]:
    return list(stream_rows(path, reading, needed))


def read_rows(given: Rows, reading: Reading) -> tuple[list[Pair], str]:
    """The pairs of a file, of several or of a list, those with an empty side too, and what to call their source."""
    items: list[Any] = [Path(given)] if isinstance(given, str | os.PathLike) else list(given)
    if not items or not all(map(_is_path, items)):
        checked(reading)  # or a mistyped option would go unnoticed
        return as_pairs(items), "The list"
    source = ", ".join(map(str, items))
    if not (rows := read_pairs(list(map(Path, items)), reading)):
        raise _no_pairs(source)
    return rows, source


def stream_posts(path: Path, reading: Reading | None = None) -> Iterator[Pair]:
    """Posts to answer, empty ones too."""
    found = False
    for pair in stream_rows(path, reading, "post"):
        found = found or bool(pair.post)
        yield pair
    if not found:
        raise RejoinderError(f"{path} holds no posts.")


def read_posts(path: Path) -> list[Pair]:
    return list(stream_posts(path))


def read_texts(path: Path, reading: Reading) -> list[Pair]:
    """Rows to label, empty ones too: pairs, or texts that stand alone on either side."""
    rows = read_pairs(path, reading, "either")
    if not any(row.post or row.reply for row in rows):
        raise RejoinderError(f"{path} holds no text.")
    return rows


def read_replies(path: Path) -> list[Pair]:
    """Replies to choose among, with their posts where the file has them."""
    replies = [pair for pair in stream_rows(path, needed="reply") if pair.reply]
    if not replies:
        raise RejoinderError(f"{path} holds no replies.")
    if not any(pair.post for pair in replies) and all("\t" in pair.reply for pair in replies):
        raise RejoinderError(f"{path}: every line has a tab, so these look like pairs. Rename the file to end in .tsv.")
    return replies


def _read(
    paths: Sequence[Path], reading: Reading, needed: Needed, account: Account, whole_corpus: bool
) -> Iterator[tuple[str | None, Pair]]:
    pairing = Pairing(reading.get("speaker"), account)
    with ExitStack() as held:
        for name, jobs in plan(paths, reading, needed, account, held):
            refusal, files_before = None, len(account.files)
            for job in jobs:
                if whole_corpus or job.split in (None, "train"):
                    try:
                        yield from _read_file(job, pairing, whole_corpus)
                    except Unrecognised as error:
                        if job.required or job.pairs:
                            raise
                        refusal = refusal or error
                        pass_over(job.source, account)
            if not any(file["pairs"] for file in account.files[files_before:]) and (refusal or whole_corpus):
                raise refusal or _no_pairs(name)
    pairing.check_speaker(", ".join(map(str, paths)))


def _read_file(job: Job, pairing: Pairing, whole_corpus: bool) -> Iterator[tuple[str | None, Pair]]:
    account, held_out = job.account, job.split in ("valid", "test")
    dropped_before = account.dropped.total()
    for split, item in with_system_as_agent((job.split, item) for item in read_items(job)):
        if job.reading.get("speaker") and not _has_speakers(item):
            raise RejoinderError(f"{job.source.name} names no speakers, so --speaker cannot choose among them.")
        for pair in pairing(item) if isinstance(item, Conversation) else (item,):
            if (pair.post and pair.reply) or not whole_corpus:
                job.pairs += 1
                yield split, pair
            else:
                account.incomplete += 1
    job.pairs += account.dropped.total() - dropped_before
    if whole_corpus and job.required and not job.pairs and not held_out:
        raise _no_pairs(job.source.name)
    encoding = None if job.format in ("excel", "parquet") else job.source.encoding or "utf-8"
    name = job.source.name + (f" and {job.companion.name}" if job.companion else "")
    account.files.append({"file": name, "format": job.format, "encoding": encoding, "pairs": job.pairs})


def _is_path(item: object) -> bool:
    """A list of other texts is more likely replies without their posts than files that are missing."""
    return isinstance(item, os.PathLike) or (isinstance(item, str) and os.path.exists(item))  # noqa: PTH110


def _has_speakers(item: Pair | Conversation) -> bool:
    if not isinstance(item, Conversation):
        return False
    return len(item.messages) < 2 or any(message.speaker or message.role for message in item.messages)


def _no_pairs(name: str) -> RejoinderError:
    return RejoinderError(f"{name} holds no pairs. A pair is a post and another speaker's reply, both with text.")
