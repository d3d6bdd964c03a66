"""The files that a path stands for: itself, or those in a folder or an archive, each with its compression undone."""

import bz2
import gzip
import lzma
import os
import re
import tarfile
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, Any

from rejoinder.errors import RejoinderError

MAX_RECORD = 16 * 2**20
BLOCK = 2**18

_MOST_LAYERS = 4  # of archives and compression, one inside another
_PACKED_SUFFIX = re.compile(r"\.(gz|gzip|bz2|xz|zst|zstd|zip|tar|tgz|tbz2|txz)$", re.I)
_HIDDEN = re.compile(r"(^|/)(\.[^./]|__MACOSX|~\$)")
_NOT_TALK = re.compile(
    r"(^|/)(readme|licen[cs]e|copying|changelog)(\.\w+)?$|\.(jpe?g|png|gif|webp|heic|svg|tgs|mp[34]|m4a|mov|mkv|avi|webm"
    r"|3gp|opus|ogg|aac|wav|pdf|docx?|pptx?|vcf|md|py|ipynb|sh|js|css|log|bak|tmp|lock"
    r"|safetensors|pt|pkl|npy|onnx|checkpoint)$",
    re.I,
)
# zipfile raises RuntimeError for a password, and its subclass NotImplementedError for an unknown method.
_DAMAGE = (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, tarfile.TarError, RuntimeError)


class Unrecognised(RejoinderError):
    """A file that holds no conversations in any known format. In a folder, it is passed over."""


def too_long(where: str) -> RejoinderError:
    return RejoinderError(f"{where}: longer than 16 MiB, the limit for one record.")


def _zstd(stream: IO[bytes]) -> Any:
    import pyarrow

    return pyarrow.CompressedInputStream(stream, "zstd")


_CODECS: dict[str, tuple[bytes, Callable[[IO[bytes]], Any]]] = {
    "gzip": (rb"\x1f\x8b", gzip.open),
    "bzip2": (rb"BZh[1-9](1AY&SY|\x17rE8P)", bz2.open),
    "xz": (rb"\xfd7zXZ\x00", lzma.open),
    "zstd": (rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18", _zstd),
}


@dataclass(eq=False)
class Source:
    name: str  # what messages call it
    place: PurePosixPath  # below the folder that was named, without the suffixes of packing
    opener: Callable[[], IO[bytes]]
    packing: tuple[str, ...] = ()  # from the outside in
    encoding: str | None = None  # given, or detected once it is needed
    ignored: bool = False  # its name says that it holds no talk

    @property
    def suffix(self) -> str:
        return self.place.suffix.lower()

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        with ExitStack() as stack, _failures(self.name, self.packing[-1] if self.packing else "readable"):
            stream = stack.enter_context(self.opener())
            for layer in self.packing:
                stream = stack.enter_context(_CODECS[layer][1](stream)) if layer in _CODECS else stream
            yield stream

    def start(self) -> bytes:
        with self.open() as stream:
            return stream.read(512)

    @contextmanager
    def seekable(self) -> Iterator[IO[bytes]]:
        """For the formats that are read from their end."""
        with self.open() as stream, ExitStack() as stack:
            if self.packing:
                copy = stack.enter_context(tempfile.TemporaryFile())
                _copy(stream, copy, self.name)
                stream = copy
            yield stream


def is_workbook(source: Source) -> bool:
    """Excel's and OpenDocument's files are zip archives too."""
    with source.seekable() as stream, _failures(source.name, "zip"), zipfile.ZipFile(stream) as archive:
        return not {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}.isdisjoint(archive.namelist())


def find_sources(path: Path, held: ExitStack) -> list[Source]:
    """They can be opened any number of times, until `held` is closed."""
    if not path.is_dir():
        source = Source(str(path), PurePosixPath(path.name), partial(_open, path))
        if path.is_fifo():  # a pipe can be read only once
            with source.open() as stream:
                source.opener = _kept(stream, source.name, Path(held.enter_context(tempfile.TemporaryDirectory())))
        return list(_unpacked(source, held))
    members = (
        _member(str(file), file.relative_to(path).as_posix(), partial(_open, file)) for file in files_under(path)
    )
    return [source for member in members for source in _unpacked(member, held)]


def files_under(folder: Path) -> Iterator[Path]:
    """In the order of their names, without the hidden ones."""

    def refuse(error: OSError) -> None:
        raise RejoinderError(f"{error.filename}: {error.strerror}.") from error

    seen = set()
    for parent, folders, files in os.walk(folder, onerror=refuse, followlinks=True):
        if (real := Path(parent).resolve()) in seen:  # a link may lead in a circle
            folders.clear()
            continue
        seen.add(real)
        folders[:] = sorted(name for name in folders if not _HIDDEN.match(name))
        paths = (Path(parent, name) for name in sorted(files) if not _HIDDEN.match(name))
        yield from (path for path in paths if path.is_file() or not path.exists())  # a broken link is reported


def _open(path: Path) -> IO[bytes]:
    return path.open("rb")


def _member(name: str, place: str, opener: Callable[[], IO[bytes]], packing: tuple[str, ...] = ()) -> Source:
    return Source(name, PurePosixPath(place), opener, packing, ignored=bool(_NOT_TALK.search(place)))


def _unpacked(source: Source, held: ExitStack, layers: int = 0) -> Iterator[Source]:
    start = b"" if source.ignored else source.start()
    if layers > _MOST_LAYERS:
        raise RejoinderError(f"{source.name} is packed more than {_MOST_LAYERS} times over. Unpack it first.")
    inner = replace(source, place=PurePosixPath(_PACKED_SUFFIX.sub("", str(source.place))))
    if codec := next((name for name, (magic, _) in _CODECS.items() if re.match(magic, start)), None):
        yield from _unpacked(replace(inner, packing=(*source.packing, codec)), held, layers + 1)
    elif start[257:263] in (b"ustar\0", b"ustar "):
        for member in _tar_members(inner, held):
            yield from _unpacked(member, held, layers + 1)
    elif start.startswith(b"PK\x03\x04") and not is_workbook(source):
        for member in _zip_members(inner, held):
            yield from _unpacked(member, held, layers + 1)
    else:
        yield inner


def _zip_members(source: Source, held: ExitStack) -> list[Source]:
    archive = held.enter_context(zipfile.ZipFile(held.enter_context(source.seekable())))
    return [
        _member(f"{source.name}/{name}", f"{source.place}/{name}", partial(archive.open, name), ("zip",))
        for name in sorted(archive.namelist())
        if not name.endswith("/") and not _HIDDEN.search(name)
    ]


def _tar_members(source: Source, held: ExitStack) -> list[Source]:
    """A compressed tar cannot be read out of order, so its files are copied out, under names of our own."""
    members, folder = [], Path(held.enter_context(tempfile.TemporaryDirectory()))
    with source.open() as stream, tarfile.open(fileobj=stream, mode="r|") as archive:
        for entry in archive:
            if entry.isfile() and not _HIDDEN.search(entry.name) and (content := archive.extractfile(entry)):
                name = f"{source.name}/{entry.name}"
                members.append(member := _member(name, f"{source.place}/{entry.name}", source.opener))
                if not member.ignored:
                    member.opener = _kept(content, name, folder)
    return sorted(members, key=lambda member: member.place)


def _kept(stream: IO[bytes], name: str, folder: Path) -> Callable[[], IO[bytes]]:
    with tempfile.NamedTemporaryFile(dir=folder, delete=False) as copy:
        _copy(stream, copy, name)
    return partial(_open, Path(copy.name))


def _copy(stream: IO[bytes], target: IO[bytes], name: str) -> None:
    """Records end in a line break or a comma, so a bomb without either is stopped before it fills the disk."""
    unbroken = 0
    while block := stream.read(BLOCK):
        unbroken = 0 if any(end in block for end in b"\n\r,") else unbroken + len(block)
        if unbroken > MAX_RECORD:
            raise too_long(name)
        target.write(block)
    target.seek(0)


@contextmanager
def _failures(name: str, kind: str) -> Iterator[None]:
    try:
        yield
    except _DAMAGE as error:
        if isinstance(error, OSError) and error.strerror:
            raise RejoinderError(f"{name}: {error.strerror}.") from error
        raise RejoinderError(f"{name} is not a whole {kind} file, or is locked: {error}.") from error
