"""A cell or a field as the text that a person saw."""

from typing import Any

from rejoinder.corpus.pairs import clean
from rejoinder.errors import RejoinderError


def as_text(value: Any, field: str) -> str:
    if type(value) is str:
        return clean(value)
    if isinstance(value, list | dict):
        raise RejoinderError(f'"{field}" must be text, in quotes.')
    if isinstance(value, bytes):
        try:
            return clean(value.decode())
        except UnicodeError as error:
            raise RejoinderError(f'"{field}" holds bytes that are not UTF-8 text.') from error
    if value is None or value != value:  # NaN is how pandas writes an empty cell
        return ""
    return str(value).lower() if isinstance(value, bool) else str(value)


def message_text(value: Any) -> str:
    """A message may come in parts, of which pictures, tool calls and a model's thinking are no text."""
    if isinstance(value, dict):
        value = value.get("parts", [value])
    if not isinstance(value, list):
        return as_text(value, "text")
    parts = (part.get("text") if isinstance(part, dict) else part for part in value)
    return clean("\n".join(part for part in parts if isinstance(part, str)))
