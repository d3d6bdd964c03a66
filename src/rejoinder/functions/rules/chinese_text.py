"""From a raw chat turn to sentences and clauses in plain words, with no word that only looks like a cue."""

import re
from typing import NamedTuple

from rejoinder.functions.rules.chinese_script import fold
from rejoinder.functions.rules.chinese_words import any_of

_HAN = "\u3400-\u9fff"
_MARKUP = re.compile(r"\[[^\[\]]{1,8}\]|https?://[!-~]+|回复@[^\s:]{1,30}:|@[\w-]{1,20}(?=[\s:,]|$)|o\(.{1,5}\)o")
_TITLE = re.compile(r"《[^《》]{1,30}》")
_SPACE_INSIDE_CLAUSE = re.compile(r"(?<![a-z]) +| +(?![a-z])")

# Each row: a character that must be present, which saves the search; what to look for; the plain word for it.
_SLANG = [
    ("肿", "肿么", "怎么"),
    ("神", "神马", "什么"),
    ("虾", "虾米(?=[啊呀情意东?])", "什么"),
    ("甚", "甚么", "什么"),
    ("木", "木(?=有|事|办法|[啊呀]?[?])", "没"),
    ("冇", "冇", "没有"),
    ("唔", "唔(?=[系知好要得会想使该])", "不"),
    ("造", "(?<=[不你])造(?=[吗么啊呀诶怎为]|\\W|$)", "知道"),
    ("表", "(?<![^\\W你就可请万])表(?=[这酱闹哭走怕理急太再打说想乱生伤])", "不要"),
    ("3", "2333*", "哈哈"),
    ("h", "hhh+|(?:ha){2,}h?", "哈哈"),
    ("6", "(?<!\\d)666+(?!\\d)", "太棒了"),
]
_LOOK_ALIKES = [
    ("不", "不错|不赖", "挺棒"),
    ("不", "(?<![打说比斗跑争躲逃瞒信敌抵赢干气熬拗])不过(?![来去年节了瘾分关夜])|(?<!要)要不(?![要得起了是])然?|不然", "那"),
    ("不", "不好意思(?![说问去开再要让跟])|对不[起住]", "抱歉"),
    (
        "不",
        any_of(
            """差不多 差不离 了不起 不得了 说不定 搞不好 怪不得 恨不得 巴不得 [忍禁]不住 不由得 不愧 不禁(?!止) 不[但仅光] 不断 不停 不久 不少
            不知不觉 不小心 不经意 动不动 时不时 一言不[合和] 迫不及待 不可思议 情不自禁 不明觉厉 不约而同 不折不扣 不一会
            不同的 与众不同 不幸的? 不锈钢 不倒翁 不要不要的 [得的到]不行 前不久 不已 不止"""
        ),
        "挺",
    ),
    ("没", "没错", "对的"),
    ("没", "没准|[淹埋沉出吞]没", "会"),
    ("别", "特别", "非常"),
    ("别", "别人(?!身)|别的|别处|别墅|别扭|别名|别致|(?<=[区分告性级类识差个离道辨鉴派永送惜久])别", "某"),
    ("么", "么么+哒?", "亲亲"),
    ("么", "[特他]么的?|要么", "就"),
    ("哪", "哪怕", "即使"),
    ("哪", "(?<=[天人])哪(?![里儿个有天去])|哪(?=吒)", "呐"),
    ("几", "几乎|几率|茶几|(?<=[好十这那前没近])几|几(?=[十百千万])", "三"),
    ("吧", "(?<=[酒网贴])吧|吧(?=[台主唧])", "店"),
    ("麻", "麻麻", "妈妈"),
]
_REWRITES = [(cue, re.compile(pattern), plain) for cue, pattern, plain in _SLANG + _LOOK_ALIKES]
_REWRITE_CUES = frozenset(cue for cue, _, _ in _REWRITES)

# Chat often has no signs, but a final particle or a laugh still shows where a clause ends.
_UNMARKED_BREAK = re.compile(r"([吗吧啊呀啦哦呢嘛哟呗咯])(?<![干为哎]嘛|哎[呀哟])(?=[^\W吗吧啊呀啦哦呢嘛哟呗咯哈])(?!你$)")
_LAUGH = re.compile(r"哈哈+|呵呵+|嘿嘿+|嘻嘻+|呜呜+")
# An ellipsis only pauses, while one full stop ends the sentence.
_PAUSE = re.compile(r"[。.][。.]+|\.(?=\w)")
_SENTENCE = re.compile(r"([^。.!?\n]+)([。.!?\n]*)")
_CLAUSE = re.compile(rf"[{_HAN}a-z0-9]+")
_QUOTES = re.compile("[“”\"「」『』‘’']")


class Sentence(NamedTuple):
    clauses: list[str]
    asked: bool  # it ends in a question mark
    exclaimed: bool


def sentences(text: str) -> list[Sentence]:
    found = []
    for words, signs in _SENTENCE.findall(_mark_breaks(_plain_words(_strip_markup(fold(text))))):
        if clauses := _CLAUSE.findall(words):
            found.append(Sentence(clauses, "?" in signs, "!" in signs))
    return found


def _strip_markup(text: str) -> str:
    if " " in text and _is_segmented(text):
        text = _SPACE_INSIDE_CLAUSE.sub("", text.replace("@ ", "@"))
    if "《" in text:
        text = _TITLE.sub("书名", text)
    return _QUOTES.sub("", _MARKUP.sub(",", text))


def _is_segmented(text: str) -> bool:
    """Tell spaces between words from spaces between clauses, by the length of the pieces."""
    lengths = [len(piece) for piece in text.split() if not piece.isascii()]
    return sum(lengths) <= (2.2 if len(lengths) > 2 else 1.5) * len(lengths)


def _plain_words(text: str) -> str:
    if cues := _REWRITE_CUES.intersection(text):
        for cue, pattern, plain in _REWRITES:
            if cue in cues:
                text = pattern.sub(plain, text)
    return text


def _mark_breaks(text: str) -> str:
    text = _UNMARKED_BREAK.sub(lambda particle: particle[0] + ",", _PAUSE.sub(",", text))
    return _LAUGH.sub(",哈哈,", text)
