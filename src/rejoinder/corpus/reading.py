"""What a user may say about how to read their files."""

from collections.abc import Mapping
from typing import TypedDict, cast

from rejoinder.errors import RejoinderError

FORMATS = (
    *("csv", "tsv", "excel", "parquet", "json", "jsonl", "openai", "sharegpt", "alpaca", "parlai", "convokit"),
    *("cornell", "dailydialog", "chatterbot", "lccc", "conv", "subtitles", "parallel", "whatsapp", "telegram"),
)
_ALSO_CALLED = {
    **dict.fromkeys(["xlsx", "xls", "ods"], "excel"),
    **dict.fromkeys(["yaml", "yml"], "chatterbot"),
    **dict.fromkeys(["srt", "vtt"], "subtitles"),
    "ndjson": "jsonl",
}


class Reading(TypedDict, total=False):
    """Whatever is left out, or None, is recognised from the file."""

    format: str | None
    encoding: str | None
    post_column: str | None
    reply_column: str | None
    text_column: str | None
    conversation_column: str | None
    speaker_column: str | None
    speaker: str | None


def checked(reading: Mapping[str, object] | None) -> Reading:
    """The options that were given, with the format under its own name."""
    given = {}
    for name, value in (reading or {}).items():
        if name not in Reading.__annotations__:
            raise RejoinderError(
                f'"{name}" is not an option. Those for files are {", ".join(Reading.__annotations__)}.'
            )
        if isinstance(value, str) and value.strip():
            given[name] = value.strip()
        elif value is not None:
            raise RejoinderError(f"--{name.replace('_', '-')} must be a name, not {value!r}.")
    if format := given.get("format"):
        given["format"] = _ALSO_CALLED.get(format.lower(), format.lower())
        if given["format"] not in FORMATS:
            raise RejoinderError(f'"{format}" is not a format. Choose from {", ".join(FORMATS)}.')
    try:
        "a".encode(given.get("encoding", "utf-8"))
    except (LookupError, ValueError) as error:
        raise RejoinderError(
            f'"{given["encoding"]}" is not a text encoding. Name one such as utf-8, utf-16, gbk, big5 or windows-1252.'
        ) from error
    if "text_column" in given and given.keys() & {"post_column", "reply_column"}:
        raise RejoinderError(
            "Give --text-column for a message a row, or --post-column and --reply-column for a pair a row, not both."
        )
    return cast(Reading, given)
