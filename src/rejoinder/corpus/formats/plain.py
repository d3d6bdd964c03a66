"""The formats of a text, a turn or a conversation a line."""

import re
from itertools import zip_longest

from rejoinder.corpus.conversations import Conversation, Message
from rejoinder.corpus.formats.job import Items, Job, of_turns
from rejoinder.corpus.lines import read_lines
from rejoinder.corpus.pairs import Pair, clean
from rejoinder.corpus.sources import Unrecognised
from rejoinder.errors import RejoinderError

_SLASHED = re.compile(r"(?:[^/]/){2,}[^/]?")  # 你/好/吗


def read_lone_lines(job: Job) -> Items:
    return map(job.lone, read_lines(job.source))


def read_parallel(job: Job) -> Items:
    """Line n of one file is the post, and line n of the other its reply."""
    if job.companion is None:
        raise Unrecognised(f"{job.source.name} has no file of replies. Name the posts' file, then the replies'.")
    lines = zip_longest(read_lines(job.source), read_lines(job.companion))
    for number, (post, reply) in enumerate(lines, start=1):
        if post is not None and reply is not None:
            yield Pair(clean(post), clean(reply))
        elif (post or reply).strip():
            short, long = (job.source, job.companion) if post is None else (job.companion, job.source)
            raise RejoinderError(
                f"{long.name}, line {number}: {short.name} has ended, so the two are not aligned. "
                "Each needs one line for each pair."
            )


def read_dailydialog(job: Job) -> Items:
    for line in read_lines(job.source):
        if "__eou__" in line:
            yield of_turns(line.rstrip().removesuffix("__eou__").split("__eou__"))
        elif line.strip():
            job.pass_over("lines outside a conversation")


def read_conv(job: Job) -> Items:
    """An E line starts a conversation, and each M line is a turn."""
    messages: list[Message] = []
    endless = True
    for number, line in enumerate(read_lines(job.source), start=1):
        mark, text = (line := line.strip().lstrip("\ufeff"))[:2].rstrip(), clean(line[2:])
        if mark == "M":
            messages.append(Message(text.replace("/", "") if not text.isascii() and _SLASHED.fullmatch(text) else text))
        elif line == "E":
            if messages:
                yield Conversation(messages)
                messages, endless = [], False
        elif messages and line:
            raise RejoinderError(f'{job.source.name}, line {number}: neither "E" nor "M" and a turn. Mend the line.')
        elif line:
            job.pass_over("lines outside a conversation")
    yield Conversation(messages, endless=endless)
