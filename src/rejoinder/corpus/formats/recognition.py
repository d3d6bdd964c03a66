"""Which format a file is in, and that format's reader."""

import re
from collections.abc import Callable

from rejoinder.corpus.formats import (
    chatterbot,
    cornell,
    delimited,
    excel,
    parlai,
    parquet,
    plain,
    subtitles,
    telegram,
    whatsapp,
)
from rejoinder.corpus.formats.cursor import skip_space
from rejoinder.corpus.formats.job import Items, Job
from rejoinder.corpus.formats.json_files import read_json
from rejoinder.corpus.lines import read_head
from rejoinder.corpus.pairs import Needed
from rejoinder.corpus.sources import Source, Unrecognised

_BINARY = {b"PAR1": "parquet", b"PK\x03\x04": "excel", b"\xd0\xcf\x11\xe0": "excel"}
_BY_SUFFIX = {
    **dict.fromkeys([".jsonl", ".ndjson"], "jsonl"),
    **dict.fromkeys([".tsv", ".tab"], "tsv"),
    **dict.fromkeys([".yml", ".yaml"], "chatterbot"),
    **dict.fromkeys([".srt", ".vtt"], "subtitles"),
    ".json": "json",
    ".csv": "csv",
    ".conv": "conv",
}
_JSON = re.compile(r'\s*(\[\s*)*(\{\s*"[^"\n]*"\s*:|\[\s*"([^"\\\n]|\\.)*"\s*[,\]])')
_TELEGRAM = re.compile(
    r'"type"\s*:\s*"(personal_chat|bot_chat|saved_messages|(private|public)_(group|supergroup|channel))"'
    r'|"(date_unixtime|personal_information|frequent_contacts|left_chats)"\s*:|"about"\s*:\s*"Here is the data you'
)
_PARLAI = re.compile(r"(^|\t)text:.*\t(eval_)?labels:|(^|\t)labels:.*\ttext:")
_YAML = re.compile(r"(categories|conversations):\s*($|\[|#)")
_LEADING_LINES = 6  # room for a title


def recognise(source: Source, given: str | None, needed: Needed) -> str:
    """ "text" is what nothing marks: a table, a file of lines or one of two aligned files."""
    if given:
        return given
    if binary := _BINARY.get(source.start()[:4]):
        return binary
    head, by_suffix = read_head(source), _BY_SUFFIX.get(source.suffix)
    code = head[skip_space(head) :]
    # A text to answer or label may itself be JSON.
    looks_like_json = _JSON.match(code) and (needed == "both" or source.suffix != ".txt")
    if looks_like_json or (by_suffix in ("json", "jsonl") and code.startswith(("[", "{"))):
        if by_suffix == "jsonl":
            return by_suffix
        return "telegram" if code.startswith("{") and _TELEGRAM.search(code) else "json"
    if by_suffix == "chatterbot":
        return by_suffix
    if head.lstrip()[:15].lower().startswith(("<!doctype html", "<html")):
        raise Unrecognised(f"{source.name} is a web page. Export the chat as JSON, or save the table as CSV.")
    lines = [line[: 2**14].strip() for line in head.split("\n", 100)[:100] if line.strip()]
    # A table's cell or a post may quote any of these, so there only the first line counts.
    leading = lines[: _LEADING_LINES if needed == "both" and by_suffix not in ("csv", "tsv") else 1]
    marks = {
        "subtitles": head.startswith("WEBVTT") or any(map(subtitles.TIMING.match, lines[: len(leading) + 1])),
        "whatsapp": any(map(whatsapp.message_start, leading)),
        "cornell": any(f" {cornell.SEPARATOR} " in line for line in leading),
        "dailydialog": any(line.count("__eou__") > 1 or line.endswith("__eou__") for line in leading),
        "parlai": any(map(_PARLAI.search, leading)),
        "conv": sum(line == "E" or line.startswith("M ") for line in lines) > max(1, 0.8 * len(lines)),
        "chatterbot": any(map(_YAML.match, leading)),
    }
    return next((format for format, found in marks.items() if found), by_suffix or "text")


def read_items(job: Job) -> Items:
    return _READERS[job.format](job)


def _read_text(job: Job) -> Items:
    is_table = job.needed == "both" or any(name.endswith("_column") for name in job.reading)
    return delimited.read_delimited(job) if is_table else plain.read_lone_lines(job)


def _read_lccc(job: Job) -> Items:
    return read_json(job) if _JSON.match(read_head(job.source)) else delimited.read_turns(job)


_READERS: dict[str, Callable[[Job], Items]] = {
    **dict.fromkeys(["csv", "tsv"], delimited.read_delimited),
    **dict.fromkeys(["json", "jsonl", "openai", "sharegpt", "alpaca", "convokit"], read_json),
    "text": _read_text,
    "excel": excel.read_excel,
    "parquet": parquet.read_parquet,
    "parlai": parlai.read_parlai,
    "cornell": cornell.read_cornell,
    "dailydialog": plain.read_dailydialog,
    "chatterbot": chatterbot.read_chatterbot,
    "lccc": _read_lccc,
    "conv": plain.read_conv,
    "subtitles": subtitles.read_subtitles,
    "parallel": plain.read_parallel,
    "whatsapp": whatsapp.read_whatsapp,
    "telegram": telegram.read_telegram,
}
