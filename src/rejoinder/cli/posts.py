"""Where `reply` gets its posts."""

import codecs
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

from rejoinder.bot import check_not_empty, check_posts
from rejoinder.corpus.pairs import Pair, clean
from rejoinder.corpus.readers import read_posts
from rejoinder.decoding.options import MAX_POST_CHARACTERS
from rejoinder.errors import RejoinderError

_POSTS_AT_ONCE = 8000


def gather(post: str | None, file: Path | None) -> Iterable[list[Pair]]:
    """Groups of posts, each to be answered before the next is read. What can be checked now is checked now."""
    if post is not None and file is not None:
        raise RejoinderError("Give a post or --input, not both.")
    if post is None and file is None:
        return _typed()
    if post is not None:
        check_not_empty(post)
    pairs = read_posts(file) if file else [Pair(clean(post or ""), "")]
    check_posts(pairs, f"{file}: " if file else "")
    return (pairs[start : start + _POSTS_AT_ONCE] for start in range(0, len(pairs), _POSTS_AT_ONCE))


def _typed() -> Iterator[list[Pair]]:
    """Whatever whole lines have arrived: a person gets each answer at once, and a piped file is answered in batches."""
    yield []  # has the options checked before anything is typed
    interactive = sys.stdin.isatty()
    if interactive:
        print("Type a post and press Enter. Ctrl-D ends.", file=sys.stderr)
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
