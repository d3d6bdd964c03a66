"""The five kinds of Chinese statement: what a sentence is when it does not ask, tell or exclaim."""

import re

from rejoinder.functions.rules.chinese_fragments import is_fragment
from rejoinder.functions.rules.chinese_questions import holds_question_word
from rejoinder.functions.rules.chinese_words import any_of

_FILLER = re.compile(
    r"(?:哈哈|[嗯恩哦噢喔额呃啊唉哎诶嘿噗哼咦嗷哈呵]+|e+m+|[是对好][啊呀的哦]?|对对+|好吧|那|哇|哎[呀哟]|其实|所以|但是|真的)$"
)
_OPENS_A_FILLER = frozenset("嗯恩哦噢喔额呃啊唉哎诶嘿噗哼咦嗷哈呵e是对好那哇其所但真")
_NEGATION = re.compile(r"不(?!管|如)|没|无(?:法|需|所谓|力|能|关|权|效|人)|未(?![来知婚成尽])|并非|绝非|毫无")
_DOUBLE_NEGATION = re.compile(
    any_of(
        "不[得能会可敢]不 不可能[不没] 不会没 不能没有 非[^,]{1,6}不[可行] 不(?!行)[^,]{1,3}不行",  # cannot but
        "不是[不没] 不是[我你他她说]不(?!是) 并非[不没] 没说不 不代表[不没]",  # it is not that … not
        "不见得不 未必不 不一定不(?!能) 未尝不 不无(?![聊语]) 少不了 不可或缺",
        "没有?(?:人|谁|什么|啥|理由|道理|一个|一天|人[会能])不 没有[我你他她]?不[^,]{1,6}的",  # none that … not
        "无不(?!良) 无[一处所时]不(?!能)",
    )
)
_SUBORDINATE = re.compile("如果|要是|假如|虽然|即使|就算|因为|只要|既然|自从|除了|当(?!然)|.{1,20}(?:的话|的时候)$")
_CONTRAST = re.compile("但|可|然而|只是|就是|结果|所以|我")
# A negation inside a modifier, a condition or the object of a verb leaves the main clause positive.
_BEFORE_INNER_NEGATION = re.compile(
    "以为|如果|要是|怕|希望|喜欢|看到|知道|记得|^再|(?<![但可就还真也倒都只总老于要])是(?=.)"
    "|[我你他她爸妈]说|就算|即使|说明"
)
_MODIFIER = re.compile(
    r"[^的是有]{1,4}的(?:人|时候|事|东西|地方|话|日子|原因|感觉|样子|心|孩子|女|男)|[^,]{1,5}就(?!是)|是.{1,4}就是"
)
_LONGEST_OPENER = 4
_LONGEST_FIRST_CLAUSE = 12

# A bare "no" answers the last turn, and the clause after it says what is so.
_BARE_NO = re.compile("(?:那?肯定|并|才)?(?:不|不是|没有?|木有|没事儿?|不会|不用|不对)+[啊呀啦的哦]?$")
_ASSERTS = re.compile("[是了很挺有要]|[我你他她]")
_SURELY_A_CLAUSE = re.compile("[是了也都就还很]")


def statement(clauses: list[str]) -> str:
    text = ",".join(clauses)
    negated = _NEGATION.search(text)
    if negated and _DOUBLE_NEGATION.search(text):
        return "statement.double-negative"
    if holds_question_word(text):
        return "statement.question-word"
    if negated:
        return "statement.negative" if _main_clause_is_negated(clauses) else "statement.positive"
    if _SURELY_A_CLAUSE.search(text):
        return "statement.positive"
    said = [clause for clause in clauses if not is_filler(clause)]
    return "statement.other" if said and all(map(is_fragment, said)) else "statement.positive"


def is_filler(clause: str) -> bool:
    return clause[0] in _OPENS_A_FILLER and _FILLER.match(clause) is not None


def _main_clause_is_negated(clauses: list[str]) -> bool:
    if len(clauses) == 1:
        return _is_negated(clauses[0])
    main = [clause for clause in clauses if not is_filler(clause) and not _SUBORDINATE.match(clause)] or clauses
    if len(main) > 1 and _BARE_NO.match(main[0]):
        return _NEGATION.search(main[1]) is not None
    if _is_negated(main[0]):
        return True
    if len(main) > 1 and len(main[0]) <= _LONGEST_OPENER and _is_negated(main[1]):
        return True
    # The last clause is the main one when it turns against the first, or when the first only sets a topic.
    leads_up = _CONTRAST.match(main[-1]) or (len(main) == 2 and not _ASSERTS.search(main[0]))
    return bool(leads_up) and _is_negated(main[-1])


def _is_negated(clause: str) -> bool:
    negation = _NEGATION.search(clause)
    # Far into unpunctuated text, a negation belongs to a later clause.
    if not negation or negation.start() > _LONGEST_FIRST_CLAUSE:
        return False
    inner = _BEFORE_INNER_NEGATION.search(clause, 0, negation.start()) or _MODIFIER.match(clause, negation.end())
    return not inner
