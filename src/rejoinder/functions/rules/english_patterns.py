"""A notation for patterns over whole words, so that the English rules read as grammar.

    word        itself
    CLASS       any word of that class in `english_words`
    _           any word; `_ing` is any word with that ending
    ...         a gap of up to twelve words, bounded so that matching stays linear
    (!a b)      what follows is not "a b"
    (&a b)      what follows is "a b", which is left for the next piece
    $           the end

`( ) | ? * +` mean what they do in a regular expression. The text to match has a space after every word.
"""

import re
from functools import cache
from itertools import groupby

from rejoinder.functions.rules import english_words

_SYMBOLS = {"...": r"(?:\S+ ){0,12}?", "(": "(?:", "(!": "(?!", "(&": "(?="}
_PIECE = re.compile(r"\.\.\.|\([!&]|[\w',]+|\S")


@cache
def _word_class(name: str) -> str:
    """Group the words by initial, since `re` tries the branches of a choice one by one."""
    by_initial = groupby(sorted(getattr(english_words, name)), key=lambda word: word[0])
    branches = (f"{initial}(?:{'|'.join(word[1:] for word in group)})" for initial, group in by_initial)
    return f"(?:(?:{'|'.join(branches)}) )"


def _translate(piece: str) -> str:
    if piece in _SYMBOLS:
        return _SYMBOLS[piece]
    if piece in ")|?*+$":
        return piece
    if piece.isupper():
        return _word_class(piece)
    return rf"(?:\S+{piece[1:]} )" if piece.startswith("_") else f"(?:{piece} )"


def pattern(*alternatives: str) -> re.Pattern[str]:
    """Compile a choice of patterns, which `match` tries at the first word and `search` at every word."""
    pieces = _PIECE.findall("|".join(alternatives))
    return re.compile(rf"(?<!\S)(?:{''.join(map(_translate, pieces))})")
