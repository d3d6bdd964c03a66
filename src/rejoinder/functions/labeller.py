"""The built-in labeller: the 20 functions in English and Chinese, by rule."""

from collections.abc import Callable, Sequence
from functools import cache
from importlib import import_module

from rejoinder.functions.rules.language import language_of
from rejoinder.functions.taxonomy import turn_function

_CHARACTERS_READ = 1000  # from a turn's end, where its function is decided


def function_of(text: str) -> str | None:
    """None for an empty text, and for one that is plainly in another language."""
    text = text.strip()[-_CHARACTERS_READ:]
    language = language_of(text)
    if not text or language == "other":
        return None
    return turn_function(_rules("chinese" if language == "chinese" else "english")(text))


@cache
def _rules(language: str) -> Callable[[str], list[str]]:
    """Compiling a language's patterns takes a tenth of a second, so it waits for the first text in it."""
    return import_module(f"rejoinder.functions.rules.{language}").sentence_functions


def functions_of(texts: Sequence[str]) -> list[str | None]:
    functions = {text: function_of(text) for text in set(texts)}
    return [functions[text] for text in texts]
