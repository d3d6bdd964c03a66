"""From a raw chat turn to sentences and clauses in plain words."""

import re
from dataclasses import dataclass

from rejoinder.functions.rules.chinese_script import fold
from rejoinder.functions.rules.chinese_slang import plain_words
from rejoinder.functions.rules.chinese_words import PARTICLES

_EMOTICON = r"\[[^\[\]]{1,8}\]|o\(.{1,5}\)o"
_MENTION = r"回复@[^\s:]{1,30}:|@[\w-]{1,20}(?=[\s:,]|$)"
_SOURCE = r"https?://[!-~]+|\(转\)|转(?<=[。!?]转)$"
# An ellipsis only pauses, while one full stop ends the sentence.
_PAUSE = r"。[。.]+|\.[。.]+|\.(?=\w)"
_BREAK = re.compile(f"{_EMOTICON}|{_MENTION}|{_SOURCE}|{_PAUSE}")
_TITLE = re.compile(r"《[^《》]{1,30}》")
_SPACE_INSIDE_CLAUSE = re.compile(r"(?<![a-z]) +| +(?![a-z])")

# Chat often has no signs, but a final particle or a laugh still shows where a clause ends.
_FINAL = "吗么吧啊呀啦哦呢嘛哟呗咯"
_UNMARKED_BREAK = re.compile(rf"[{_FINAL}](?<![干为]嘛|[什怎这那多]么)(?=[^\W{_FINAL}{PARTICLES}])")
_LAUGH = re.compile(r"哈哈+|呵呵+|嘿嘿+|嘻嘻+|呜呜+")
_SENTENCE = re.compile(r"([^。.!?\n]+)([。.!?\n]*)")
# Cutting an overlong clause bounds the work of every rule, so time stays linear in the turn.
_CLAUSE = re.compile("[\u3400-\u9fffa-z0-9]{1,60}")


@dataclass(slots=True)
class Sentence:
    clauses: list[str]  # without repeats
    asked: bool  # it ends in a question mark
    exclaimed: bool


def sentences(text: str) -> list[Sentence]:
    found = []
    for words, signs in _SENTENCE.findall(_mark_breaks(plain_words(_strip_markup(fold(text))))):
        if clauses := _CLAUSE.findall(words):
            distinct = list(dict.fromkeys(clauses)) if len(clauses) > 1 else clauses
            found.append(Sentence(distinct, "?" in signs, "!" in signs))
    return found


def _strip_markup(text: str) -> str:
    if " " in text and _is_segmented(text):
        text = _SPACE_INSIDE_CLAUSE.sub("", text.replace("@ ", "@"))
    if "《" in text:
        text = _TITLE.sub("书名", text)
    return _BREAK.sub(",", text)


def _is_segmented(text: str) -> bool:
    """Tell spaces between words from spaces between clauses, by the length of the pieces."""
    lengths = [len(piece) for piece in text.split() if not piece.isascii()]
    return sum(lengths) <= (2.2 if len(lengths) > 2 else 1.5) * len(lengths)


def _with_comma(particle: re.Match[str]) -> str:
    return particle[0] + ","


def _mark_breaks(text: str) -> str:
    return _LAUGH.sub(",哈哈,", _UNMARKED_BREAK.sub(_with_comma, text))
