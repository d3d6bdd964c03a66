"""The file of a study. Its first line holds the study, and each later line one answer. Answers are only appended."""

import json
import os
import threading
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any, BinaryIO, Self

from filelock import FileLock, Timeout

from rejoinder.errors import RejoinderError
from rejoinder.evaluation.ratings.study import Answer, Study, check_rater
from rejoinder.files import check_version, write_whole

FORMAT, VERSION = "rejoinder ratings", 1

Grades = dict[tuple[str, str], int]  # by item and question


class RatingsFile:
    """Threads may share it. Whoever writes holds `sole_writer`."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.grades: dict[str, Grades] = {}  # by rater; a later answer replaces an earlier one
        self._spellings: dict[str, str] = {}
        self._writing = threading.Lock()
        if not path.is_file():
            raise RejoinderError(f"{path}: there is no such file of ratings. To start one, name models and --data.")
        with path.open("rb") as file:
            header, number = self._header(file), 1
            try:
                self.study = Study.from_dict(header)
                for line in file:
                    number += 1
                    if line.strip() and not _is_torn(line):
                        self._note(self._checked(Answer(**json.loads(line))))
            except (RejoinderError, AttributeError, KeyError, TypeError, ValueError) as error:
                remedy = "Restore it from a copy" if number == 1 else "Mend or remove that line"
                raise RejoinderError(f"{path}, line {number}, is damaged ({error}). {remedy}.") from error

    @classmethod
    def create(cls, path: Path, study: Study) -> Self:
        if path.exists():
            raise RejoinderError(f"{path} has just been made by another program. Choose another --out.")
        write_whole(path, _line({"format": FORMAT, "version": VERSION, **asdict(study)}))
        return cls(path)

    def rater(self, name: str) -> str:
        """The name as it was first saved. Were "ann" not "Ann", one person would count as two who agree."""
        name = check_rater(name)
        return self._spellings.get(_key(name), name)

    def save(self, answer: Answer) -> None:
        """When this returns, the answer is on the disk."""
        with self._writing:
            answer = self._checked(answer)
            with self.path.open("r+b") as file:
                _end_last_line(file)
                file.write(_line(answer._asdict()))
                file.flush()
                os.fsync(file.fileno())
            self._note(answer)

    def _header(self, file: BinaryIO) -> dict[str, Any]:
        header = _parsed(file.readline())
        if not isinstance(header, dict) or header.get("format") != FORMAT:
            raise RejoinderError(f"{self.path} is not a file of ratings that rejoinder wrote. Choose another --out.")
        check_version(self.path, header.get("version"), VERSION)
        return header

    def _checked(self, answer: Answer) -> Answer:
        self.study.check(answer)
        return answer._replace(rater=self.rater(answer.rater))

    def _note(self, answer: Answer) -> None:
        self._spellings.setdefault(_key(answer.rater), answer.rater)
        self.grades.setdefault(answer.rater, {})[answer.item, answer.question] = answer.grade


@contextmanager
def sole_writer(path: Path) -> Iterator[None]:
    target = path.resolve()
    lock = FileLock(target.with_name(f".{target.name}.lock"))
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise RejoinderError(
            f"{path} is in use by another rejoinder rate. Several raters can share that one's page, "
            "and --summary works meanwhile."
        ) from None
    try:
        yield
    finally:
        lock.release()


def _key(name: str) -> str:
    return unicodedata.normalize("NFKC", name).casefold()


def _line(record: dict[str, Any]) -> bytes:
    return json.dumps(record, ensure_ascii=False).encode(errors="backslashreplace") + b"\n"


def _parsed(line: bytes) -> Any:
    try:
        return json.loads(line)
    except (RecursionError, ValueError):
        return None


def _is_torn(line: bytes) -> bool:
    """As a crash or a full disk leaves the last line. No rater was told that it had been saved."""
    return not line.endswith(b"\n") and _parsed(line) is None


def _end_last_line(file: BinaryIO) -> None:
    """Leave the file at its end, where a new line can start."""
    file.seek(-1, os.SEEK_END)
    if file.read() == b"\n":
        return
    file.seek(0)
    last = file.read().rpartition(b"\n")[2]
    if _is_torn(last):
        file.truncate(file.seek(-len(last), os.SEEK_END))
    else:
        file.write(b"\n")
