"""The five kinds of Chinese statement: what a sentence is when it does not ask, tell or exclaim."""

import re

from rejoinder.functions.rules.chinese_questions import holds_question_word
from rejoinder.functions.rules.chinese_words import (
    CLAUSE_CHARACTERS,
    NOUN_ENDINGS,
    PARTICLES,
    PERSON,
    PREDICATE_CHARACTERS,
    any_of,
)

_FILLER = re.compile(
    r"(?:哈哈|[嗯恩哦噢喔额呃啊唉哎诶嘿噗哼咦嗷哈呵]+|e+m+|[是对好][啊呀的哦]?|对对+|好吧|那|哇|哎[呀哟]|其实|所以|但是|真的)$"
)
_NEGATION = re.compile(r"不|没|无(?:法|需|所谓|力|能|关|权|效|人)|未(?![来知婚成尽])|并非|绝非|毫无")
_DOUBLE_NEGATION = re.compile(
    any_of(
        "不[得能会可敢]不 不可能[不没] 不会没 不能没有 非[^,]{1,6}不[可行] 不(?!行)[^,]{1,3}不行",  # cannot but
        "不是[不没] 不是[我你他她说][不没](?!是) 并非[不没] 没说不 不代表[不没]",  # it is not that … not
        "不见得不 未必不 不一定不 未尝不 不无(?![聊语]) 少不了 不可或缺",
        "没有?(?:人|谁|什么|啥|理由|道理|一个|一天|人[会能])不 没有[我你他她]?不[^,]{1,6}的",  # none that … not
        "无不(?!良) 无[一处所时]不",
    )
)
_SUBORDINATE = re.compile("如果|要是|假如|虽然|即使|就算|因为|只要|既然|自从|除了|当(?!然)|.{1,20}(?:的话|的时候)$")
_CONTRAST = re.compile("但|可是|可惜|然而|只是|就是|结果|所以|我")
# A negation inside a modifier, a condition or the object of a verb leaves the main clause positive.
_BEFORE_INNER_NEGATION = re.compile("以为|如果|要是|怕|希望|喜欢|看到|知道|记得|[我你他她]说")
_MODIFIER = re.compile(r"[^的是有]{1,4}的(?:人|时候|事|东西|地方|话|日子)|[^,]{1,5}就(?!是)")
_LONGEST_OPENER = 4
_LONGEST_FIRST_CLAUSE = 12

_VERB_OR_ASPECT = re.compile("[是有在了也都就还要想会得把被给像]")
_MORE_THAN_A_MODIFIER = re.compile(rf"{PERSON}..|.{PERSON}|^(?:喜欢|爱|看|期待|支持|同意|为|等)|[真好对]$")
_SUBJECT = re.compile(rf"{PERSON}(?![们的这那个家妈爸姐哥弟妹]|自己|[{PARTICLES}]|$)")


def statement(clauses: list[str]) -> str:
    text = ",".join(clauses)
    negated = _NEGATION.search(text)
    if negated and _DOUBLE_NEGATION.search(text):
        return "statement.double-negative"
    if holds_question_word(text):
        return "statement.question-word"
    if negated:
        return "statement.negative" if _main_clause_is_negated(clauses) else "statement.positive"
    fragmentary = not _VERB_OR_ASPECT.search(text) and all(map(_is_fragment, clauses))
    return "statement.other" if fragmentary else "statement.positive"


def is_filler(clause: str) -> bool:
    return _FILLER.match(clause) is not None


def _main_clause_is_negated(clauses: list[str]) -> bool:
    if len(clauses) == 1:
        return _is_negated(clauses[0])
    main = [clause for clause in clauses if not is_filler(clause) and not _SUBORDINATE.match(clause)] or clauses
    if _is_negated(main[0]):
        return True
    if len(main) > 1 and len(main[0]) <= _LONGEST_OPENER and _is_negated(main[1]):
        return True
    return _CONTRAST.match(main[-1]) is not None and _is_negated(main[-1])


def _is_negated(clause: str) -> bool:
    negation = _NEGATION.search(clause)
    # Far into unpunctuated text, a negation belongs to a later clause.
    if not negation or negation.start() > _LONGEST_FIRST_CLAUSE:
        return False
    inner = _BEFORE_INNER_NEGATION.search(clause, 0, negation.start()) or _MODIFIER.match(clause, negation.end())
    return not inner


def _is_fragment(clause: str) -> bool:
    modifier, _, head = clause.rpartition("的")
    if modifier and len(head) > 1:
        return len(head) < 6 and _is_noun_phrase(head) and not _MORE_THAN_A_MODIFIER.search(modifier)
    return len(clause) < 10 and _is_noun_phrase(clause) and not _SUBJECT.match(clause)


def _is_noun_phrase(words: str) -> bool:
    if not CLAUSE_CHARACTERS.isdisjoint(words):
        return False
    return PREDICATE_CHARACTERS.isdisjoint(words) or (
        words[-1] in NOUN_ENDINGS and words[0] not in PREDICATE_CHARACTERS
    )
