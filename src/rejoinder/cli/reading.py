"""The options of every command that reads users' files."""

import functools
import inspect
from collections.abc import Callable
from typing import Annotated, Any

from typer import Option

from rejoinder.corpus.reading import FORMATS, checked

_OPTIONS = {
    "format": ("NAME", f"The files' format: {', '.join(FORMATS)}. [default: recognised]"),
    "encoding": ("NAME", "Their text encoding, such as utf-8 or gbk. [default: recognised]"),
    "post_column": ("NAME", "In a table with a pair a row, the posts."),
    "reply_column": ("NAME", "In such a table, the replies."),
    "text_column": ("NAME", "In a table with a message a row, its text."),
    "conversation_column": ("NAME", "What tells one conversation from the next."),
    "speaker_column": ("NAME", "Who wrote each message."),
    "speaker": ("NAME", "Learn only this speaker's replies."),
}


def reads_files(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command these options in place of its parameter `reading`, which gets those that were typed."""

    @functools.wraps(command)
    def with_options(**given: Any) -> None:
        typed = {name: value for name in _OPTIONS if (value := given.pop(name)) is not None}
        command(**given, reading=checked(typed))

    own = [parameter for name, parameter in inspect.signature(command).parameters.items() if name != "reading"]
    added = [
        inspect.Parameter(
            name,
            inspect.Parameter.KEYWORD_ONLY,
            default=None,
            annotation=Annotated[str | None, Option(metavar=metavar, help=text)],
        )
        for name, (metavar, text) in _OPTIONS.items()
    ]
    with_options.__signature__ = inspect.Signature(own + added)  # type: ignore[attr-defined]
    with_options.__annotations__ = {parameter.name: parameter.annotation for parameter in own + added}
    return with_options
