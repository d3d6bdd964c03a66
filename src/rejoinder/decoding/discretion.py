"""Keeping private details, and the masks that stand for them in training, out of replies."""

import re

from rejoinder.corpus.masking import masked

_PART_OF_A_MASK = re.compile(r"\[[a-z ]*\]|\[ ?(?:email|number)|\[(?![^\[\]]*\])|(?:^|\])[^\[\]]*\]")  # misspelled too
_SENTENCE_END = re.compile(r"(?<=[.!?…]\s)(?![\d@])|(?<=[。！？\n])")


def is_sayable(text: str) -> bool:
    """Whether it shows neither a private detail nor a mask."""
    return masked(text) == text and not _PART_OF_A_MASK.search(text)


def discreet(text: str) -> str:
    """Its sentences that may be said or, if there are none, its words up to the first detail. That may be nothing.

    Passing over the whole reply would be worse: where it is the one right answer, the next likeliest is nonsense.
    """
    if is_sayable(text):
        return text
    text = masked(text)
    sentences = "".join(filter(is_sayable, _SENTENCE_END.split(text))).strip()
    start = re.split(r"[\[\]]", text, maxsplit=1)[0].rstrip(" (:：")
    return next((shown for shown in (sentences, start and f"{start}…") if shown and is_sayable(shown)), "")
