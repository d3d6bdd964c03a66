"""From the paths that a user named to the files to read, each with its format and split."""

from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

from rejoinder.corpus.account import Account
from rejoinder.corpus.folders import SPLIT_OF_NAME, aligned, assign_splits, without_notes
from rejoinder.corpus.formats.cornell import match_cornell
from rejoinder.corpus.formats.job import Job
from rejoinder.corpus.formats.recognition import recognise
from rejoinder.corpus.pairs import Needed
from rejoinder.corpus.reading import Reading
from rejoinder.corpus.sources import Source, Unrecognised, find_sources
from rejoinder.errors import RejoinderError

_MOST_NAMED = 10


def plan(
    paths: Sequence[Path], reading: Reading, needed: Needed, account: Account, held: ExitStack
) -> list[tuple[str, list[Job]]]:
    """The jobs of each folder or archive, under its name. The files that were named one by one go together."""
    groups: list[tuple[str, list[Job]]] = []
    named: list[Source] = []
    for path in {path.resolve(): path for path in paths}.values():
        if not path.exists() and needed == "both":
            raise RejoinderError(f"{path}: no such file or folder.")
        sources = find_sources(path, held)
        if not path.is_dir() and len(sources) == 1 and not sources[0].ignored:
            named += sources
        else:
            groups.append((str(path), _jobs(without_notes(sources), reading, needed, account, named=False)))
    if named:
        groups.insert(0, (", ".join(source.name for source in named), _jobs(named, reading, needed, account, True)))
    return groups


def pass_over(source: Source, account: Account) -> None:
    """The first few files are named, so that a user can see whether they matter."""
    named = sum(reason.startswith("file not read") for reason in account.passed_over)
    account.passed_over[f"file not read: {source.name}" if named < _MOST_NAMED else "other files not read"] += 1


def _jobs(sources: Sequence[Source], reading: Reading, needed: Needed, account: Account, named: bool) -> list[Job]:
    jobs: dict[Source, Job] = {}
    for source in sources:
        if source.ignored:
            account.passed_over["media and other files"] += 1
            continue
        source.encoding = reading.get("encoding")
        required = named or source.place.stem.lower() in SPLIT_OF_NAME
        try:
            format = recognise(source, reading.get("format"), needed)
        except Unrecognised:
            if required:
                raise
            pass_over(source, account)
        else:
            jobs[source] = Job(source, format, reading, needed, account, required)
    _match_companions(jobs, in_order=named and reading.get("format") == "parallel")
    if named and len(jobs) == 1:
        return list(jobs.values())
    splits = assign_splits(list(jobs))
    divided = {folder for split, folder in splits.values() if split == "train"}
    for source in list(jobs):
        if source in splits:
            jobs[source].split = splits[source][0]
        elif not named and not divided.isdisjoint(source.place.parents):  # often the same pairs again, unsplit
            pass_over(jobs.pop(source).source, account)
    return list(jobs.values())


def _match_companions(jobs: dict[Source, Job], in_order: bool) -> None:
    """Two files that make one corpus become one job."""
    plain = [source for source, job in jobs.items() if job.format in ("text", "parallel")]
    matched = aligned(plain)
    if in_order and not matched:
        matched = dict(zip(plain[::2], plain[1::2], strict=False))
    cornell = match_cornell([source for source, job in jobs.items() if job.format == "cornell"])
    for format, companions in (("parallel", matched), ("cornell", cornell)):
        for first, second in companions.items():
            if first in jobs and second in jobs:
                del jobs[second]
                jobs[first].format, jobs[first].companion = format, second
