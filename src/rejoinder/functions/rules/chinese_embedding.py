"""Telling a Chinese question word that asks from one that is only part of a statement."""

import re

from rejoinder.functions.rules.chinese_words import END, KNOWING, REGARDLESS, any_of, patterns

_EMBEDDING = re.compile(any_of(KNOWING, REGARDLESS))
_ASKS_THE_LISTENER = re.compile("(?:[你您]们?|谁|有人|大家)[还都也能]?(?:知道|晓得|记得|告诉)|请问|想问|问一?下")
_AFTER_A_SUBJECT_QUESTION = re.compile("不重要|取决于|无所谓|是个问题|还没想好|还不知道|就看|得看|不.{1,2}都[行好可一]")

_WHAT = "(?:什么|啥)"
# 谁都知道, 想吃什么就吃什么
_EVERY = patterns(
    f"(?<![为凭])(?:什么|啥|谁|哪|多少|多久|干嘛)(?!时候).{{0,4}}[都也](?!是?{END}) {_WHAT}时候都",
    r"(?:怎么?|咋)(?:样|着|[^\W么你我他她这那还不一]{1,2})[都也] 怎么也 再怎么",
    r"(?P<word>什么|啥|谁|哪|怎么|多少|咋).{0,6}就.{0,4}(?P=word) 想.{1,3}(?:谁|哪|啥|什么)就",
    r"想.(?P<thing>什么|啥|哪).{1,2}(?P=thing) 谁[^,]{1,2}谁.",
)
# 没什么事, 不怎么冷
_HARDLY_ANY = patterns(
    r"(?<!有)没有?[^\W我你他她]{0,2}(?<!为)(?:什么|啥|怎么|咋|多少|多久|谁) 不(?:怎么|咋)",
    f"(?<![为干])不(?:[是算了到出上用要想会]|需要)[^为干]?(?:什么|啥|多少|多久|谁) (?:别|不要).{{0,6}}{_WHAT}",
)
# 有什么问题就找我
_SOME = patterns(
    f"有{_WHAT}.{{0,6}}(?:可以(?!帮)|就|随时|尽管|请) ^(?:如果|要是|若).{{0,8}}(?:有{_WHAT}|哪)",
    f"{_WHAT}时候.{{1,8}}就 哪天.{{1,6}}[了就]. 有个{_WHAT} ^(?:就是)?那个?(?:什么|啥|谁) 多少有",
    f"(?:好像|可能|估计|应该|貌似)是(?:哪|{_WHAT}|谁)",
)
# 水果什么的
_AND_SO_ON = patterns(f"(?<=..)(?<![是干做说叫为吃买用看学]){_WHAT}的 ^{_WHAT}的. {_WHAT}之类")
_INDEFINITE_UNLESS_ASKED = re.compile(any_of(_SOME))
_INDEFINITE = re.compile(any_of(_EVERY, _HARDLY_ANY, _AND_SO_ON))


def is_embedded(before: str) -> bool:
    """Do these words make the question after them the object of a verb?"""
    return _EMBEDDING.search(before) is not None and not _ASKS_THE_LISTENER.search(before)


def is_part_of_a_statement(clause: str, start: int) -> bool:
    """Is the question that begins here the object or the subject of another verb?"""
    return is_embedded(clause[:start]) or _AFTER_A_SUBJECT_QUESTION.search(clause, start) is not None


def is_direct(clause: str, start: int, asked: bool) -> bool:
    """Does the question word that begins here ask?"""
    if _INDEFINITE.search(clause):
        return False
    return asked or not (is_part_of_a_statement(clause, start) or _INDEFINITE_UNLESS_ASKED.search(clause))
