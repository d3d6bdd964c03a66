"""The built-in labeller: the 20 functions in English and Chinese, by rule."""

from collections.abc import Sequence

from rejoinder.functions.rules import chinese, english
from rejoinder.functions.rules.language import language_of
from rejoinder.functions.taxonomy import turn_function

_CHARACTERS_READ = 1000  # from a turn's end, where its function is decided


def function_of(text: str) -> str | None:
    """None for an empty text, and for one that is plainly in another language."""
    text = text.strip()[-_CHARACTERS_READ:]
    language = language_of(text)
    if not text or language == "other":
        return None
    return turn_function((chinese if language == "chinese" else english).sentence_functions(text))


def functions_of(texts: Sequence[str]) -> list[str | None]:
    functions = {text: function_of(text) for text in set(texts)}
    return [functions[text] for text in texts]
