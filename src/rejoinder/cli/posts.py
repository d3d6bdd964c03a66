"""Where `reply` gets its posts."""

import codecs
import os
import shlex
import sys
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

from rejoinder.bot import check_not_empty, check_posts
from rejoinder.cli.output import remark
from rejoinder.corpus.pairs import Pair, clean
from rejoinder.corpus.readers import stream_posts
from rejoinder.corpus.reading import Reading
from rejoinder.decoding.options import MAX_POST_CHARACTERS
from rejoinder.errors import RejoinderError

_POSTS_AT_FIRST = 250  # so that the first results show soon
_POSTS_AT_ONCE = 8000
_CHARACTERS_AT_ONCE = 2**23


def gather(post: str | None, file: Path | None, reading: Reading) -> Iterable[list[Pair]]:
    """Groups of posts, each to be answered before the next is read. What can be checked now is checked now."""
    if post is not None and file is not None:
        raise RejoinderError("Give a post or --input, not both.")
    if file is not None:
        if not file.is_fifo():  # a pipe can be read only once
            for _ in _from_file(file, reading):
                pass
        return _from_file(file, reading)
    if reading:
        raise RejoinderError(f"--{next(iter(reading)).replace('_', '-')} says how to read --input, and none is given.")
    if post is None:
        return _typed()
    check_not_empty(post)
    check_posts(pairs := [Pair(clean(post), "")])
    if os.path.isfile(post):  # noqa: PTH113, as Path's raises for a long post
        remark(f"Replying to the file's name. To reply to what it holds, give --input {shlex.quote(post)}")
    return [pairs]


def are_typed(post: str | None, file: Path | None) -> bool:
    """Whether a person waits for each answer."""
    return post is not None or (file is None and sys.stdin.isatty())


def _from_file(file: Path, reading: Reading) -> Iterator[list[Pair]]:
    posts, done = stream_posts(file, reading), 0
    while group := _take(posts, min(_POSTS_AT_FIRST + done, _POSTS_AT_ONCE)):
        check_posts(group, f"{file}, counting from post {done + 1}: " if done else f"{file}: ")
        yield group
        done += len(group)


def _take(posts: Iterator[Pair], most: int) -> list[Pair]:
    group, characters = [], 0
    for pair in islice(posts, most):
        group.append(Pair(pair.post, "", pair.post_function))
        if (characters := characters + len(pair.post)) > _CHARACTERS_AT_ONCE:
            break
    return group


def _typed() -> Iterator[list[Pair]]:
    """Whatever whole lines have arrived: a person gets each answer at once, and a piped file is answered in batches."""
    yield []  # has the options checked before anything is typed
    interactive = sys.stdin.isatty()
    if interactive:
        remark("Type a post and press Enter. Ctrl-D ends.")
    decoder, pending = codecs.getincrementaldecoder("utf-8-sig")(errors="replace"), ""
    while True:
        if interactive:
            print("> ", end="", file=sys.stderr, flush=True)
        block = sys.stdin.buffer.read1(2**16)  # type: ignore[union-attr]
        *lines, pending = (pending + decoder.decode(block, final=not block)).split("\n")
        if pending and (not block or len(pending) > MAX_POST_CHARACTERS + 1):
            lines.append(pending)
        check_posts([Pair(line.removesuffix("\r"), "") for line in lines])
        yield [Pair(clean(line), "") for line in lines if line.strip() or not interactive]
        if not block:
            return
