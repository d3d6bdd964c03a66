"""SubRip and WebVTT: each cue is a turn, and the file is one conversation."""

import html
import re
from collections import Counter
from collections.abc import Iterable, Iterator

from rejoinder.corpus.conversations import Conversation, Message
from rejoinder.corpus.formats.job import Items, Job
from rejoinder.corpus.lines import read_head, read_lines
from rejoinder.corpus.pairs import clean
from rejoinder.corpus.roles import sides_of
from rejoinder.corpus.sources import MAX_RECORD, too_long

TIMING = re.compile(r"\s*\d+:\d[\d:,.]*\s*-->\s*\d+:\d")
_MARKUP = re.compile(
    r"</?(?:[ibusvc]|font|lang|ruby|rt)(?:[ .][^<>]{0,200})?>|<\d[\d:.]{4,20}>|\{\\[^{}]{0,200}\}", re.I
)
_VOICE = re.compile(r"<v(?:\.[^ <>]{0,100})? ([^<>]{1,100})>")


def read_subtitles(job: Job) -> Items:
    is_web, messages = read_head(job.source).lstrip().startswith("WEBVTT"), []
    for cue in _cues(read_lines(job.source), is_web, job.source.name):
        text, voice = _MARKUP.sub("", cue), _VOICE.search(cue)
        speaker = voice[1].strip() if voice else ""
        if text := clean(html.unescape(text) if is_web else text):
            messages.append(Message(text, speaker, speaker))
        else:
            job.pass_over("empty cues")
    yield Conversation(messages, sides=sides_of(Counter(message.role for message in messages), both=True), endless=True)


def _cues(lines: Iterable[str], is_web: bool, name: str) -> Iterator[str]:
    """A WebVTT cue ends at an empty line. SubRip files are looser, so there it ends at the next cue's number."""
    cue: list[str] | None = None
    size = 0
    for number, line in enumerate(lines, start=1):
        line, is_timing = line.strip().lstrip("\ufeff"), TIMING.match(line)
        if cue is not None and (is_timing or (is_web and not line)):
            numbered = is_timing and cue and cue[-1].isdigit()
            yield "\n".join(cue[:-1] if numbered else cue)
            cue = None
        if is_timing:
            cue, size = [], 0
        elif cue is not None and line:
            cue.append(line)
            if (size := size + len(line) + 1) > MAX_RECORD:
                raise too_long(f"{name}, line {number}")
    if cue is not None:
        yield "\n".join(cue)
