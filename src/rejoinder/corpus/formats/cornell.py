"""The Cornell Movie-Dialogs Corpus: a file of lines, and a file that lists each conversation's lines."""

import re
from collections.abc import Sequence

from rejoinder.corpus.conversations import Conversation, Message
from rejoinder.corpus.formats.job import Items, Job
from rejoinder.corpus.lines import read_head, read_lines
from rejoinder.corpus.pairs import clean
from rejoinder.corpus.sources import Source, Unrecognised
from rejoinder.errors import RejoinderError

SEPARATOR = "+++$+++"
_LINE = re.compile(r"^L\d+ \+\+\+\$", re.M)
_LIST = re.compile(r"\+\+\+ \[.L\d+")
_ID = re.compile(r"L\d+")


def match_cornell(sources: Sequence[Source]) -> dict[Source, Source]:
    """Each file of conversations, with the file of lines beside it."""
    heads = {source: read_head(source)[:2000] for source in sources}
    lines = {source.place.parent: source for source, head in heads.items() if _LINE.search(head)}
    lists = [source for source, head in heads.items() if _LIST.search(head)]
    return {source: lines[source.place.parent] for source in lists if source.place.parent in lines}


def read_cornell(job: Job) -> Items:
    if job.companion is None:
        raise Unrecognised(
            f"{job.source.name} is a part of Cornell's corpus. Name its folder, or both movie_lines.txt and "
            "movie_conversations.txt."
        )
    messages = {}
    for number, line in enumerate(read_lines(job.companion), start=1):
        if len(cells := line.split(SEPARATOR, 4)) == 5:
            messages[cells[0].strip()] = Message(clean(cells[4]), cells[3].strip(), cells[1].strip())
        elif line.strip():
            raise RejoinderError(f"{job.companion.name}, line {number}: not five fields. Mend or remove the line.")
    for line in read_lines(job.source):
        yield Conversation([messages.get(id, Message("")) for id in _ID.findall(line.rpartition(SEPARATOR)[2])])
