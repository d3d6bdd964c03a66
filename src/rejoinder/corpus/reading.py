"""What a user may say about how to read their files."""

from typing import TypedDict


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
