"""Words as the measures count them, whatever the model's tokens are."""

import re
from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

COPIED_SHARE = 0.6  # a reply with this share of its distinct words in the post is a copy

_UNSPACED = "\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U0003134f"  # kana and Chinese characters
_LETTERS = rf"(?:[^\W{_UNSPACED}]+|[\u0300-\u036f\u0900-\u0963\u0966-\u0dff]+)+"  # with accents and Indic vowel signs
_WORD = re.compile(rf"[{_UNSPACED}]|{_LETTERS}(?:'{_LETTERS})*")
_CHINESE = re.compile(f"[{_UNSPACED}]")


def words(text: str) -> list[str]:
    """Lower-cased words without punctuation. Each Chinese character is a word."""
    return _WORD.findall(text.casefold().replace("’", "'"))


def in_words(text: str, spans: Sequence[tuple[int, int]], chosen: Callable[[str], bool]) -> NDArray[np.bool_]:
    """For each span of the text's characters, whether it touches a word whose stem is chosen."""
    flags = np.zeros(len(text), dtype=bool)
    for found in _WORD.finditer(text.replace("’", "'")):
        flags[found.start() : found.end()] = chosen(stem(found[0].casefold()))
    return np.array([flags[start:end].any() for start, end in spans], dtype=bool)


def stem(word: str) -> str:
    """Words with the same first four letters count as one word said again."""
    return word[:4]


def is_chinese(texts: list[str]) -> bool:
    """Whether most of the words are Chinese characters."""
    return 2 * sum(len(_CHINESE.findall(text)) for text in texts) > sum(len(words(text)) for text in texts)
