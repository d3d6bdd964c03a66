"""Chinese exclamations and statements: what a sentence is when it neither asks nor tells."""

import re

from rejoinder.functions.rules.chinese_questions import holds_question_word
from rejoinder.functions.rules.chinese_words import END, PREDICATE_CHARACTERS, any_of

_GREETING = re.compile(
    any_of(
        rf"""谢谢 多谢 感谢 ^谢[啦了] 感恩 晚安 早安 午安 恭喜 祝(?!福的) ^愿(?!意|望) ^欢迎 再见(?![到面]) 拜拜 ^[你您]们?好{END} 大家好{END}
        (?:早上|上午|中午|下午|晚上|新年|过年|周末)好{END} ^早{END} (?:[日年节诞旦秋末庆夕婚午]|天天)(?:快乐|愉快) ^生快 天天开心
        一路[顺平] 百年好合 早生贵子 万事如意 心想事成 早日康复 身体健康 [明天回头下次]见{END} 好久不见 好梦 辛苦[了啦] 加油(?!站)
        ^(?:hi|hello|嗨|哈[喽啰罗]|bye|thanks?|thx|3q)(?![a-z]) ^抱歉"""
    )
)
_INTERJECTION = re.compile(r"哇|[哎唉][呀哟呦]|天[啊呐呀]|我的[天妈]|妈[呀耶]|卧槽|我[靠擦操草]|^我去$|^[靠艹草擦]$|啊啊|^啊$|艾玛|尼玛|omg|wow|啧啧")
_STRONG = re.compile(
    any_of(
        rf"""(?<![不别])太(?![阳原太空平]).{{1,8}}[了啦] ^太(?![阳原空平]) [^\W去会要就都]死(?:我|人)?[了啦] [极爆呆毙透坏翻炸][了啦] 多么 简直 厉害[了啦]
        (?:^|[我你他她这那个的也都得])(?:真的|真是)?好(?![的了吧啊呀啦哒哦嘞滴呢嘛像久在好几多歹不友]|三|[吃看听玩用]的|[吃看听玩用]?$).
        ^(?:[你他她这那]们?个?)?[可还]?真(?![的相正实心人])是?. ^超级?[^市过]"""
    )
)
_TONE = re.compile("[啊呀哇啦哦哟耶呐]$")
_FEELING = re.compile("[棒赞帅美萌酷牛爽]|厉害|漂亮|可爱|喜欢|好[看吃听]|羡慕|[这那]么|[真超]")
_FILLER = re.compile(r"(?:哈哈|[嗯恩哦噢喔额呃啊唉哎诶嘿噗哼咦嗷哈呵]+|e+m+|[是对好][啊呀的吧哦]?|对对+|那|哇|哎[呀哟]|其实|所以|但是|真的)$")
_NEGATION = re.compile(r"[不没]|无[法需所力语能关]|[从尚并还]未|未必|并非|毫无")
_DOUBLE_NEGATION = re.compile(
    any_of(
        """不得不 不能不 不[会可敢]不 不可能[不没] 不是[不没] 不是.{1,2}[不没](?!是) 并非[不没] 无不 无一不 无[处所时].{0,2}不(?!在) 未尝不 不无
        没有?(?:人|谁|什么|啥|理由|道理|一个|[我你他她])不 没有不 非.{1,6}不[可行] 不.{1,3}不行 少不了 没说不 不代表[不没] 不会没"""
    )
)
_SUBORDINATE = re.compile("如果|要是|假如|虽然|即使|就算|因为|只要|既然|自从|除了|当(?!然)|.{1,20}(?:的话|的时候)$")
_CONTRAST = re.compile("但|可是|可惜|然而|只是|就是|结果|所以|我")
# A negation inside a modifier, a condition or the object of a verb leaves the main clause positive.
_BEFORE_INNER_NEGATION = re.compile("以为|如果|要是|因为|怕|希望|喜欢|看到|知道|记得")
_MODIFIER = re.compile(r"[^的是]{1,4}的(?:人|时候|事|东西|地方|话|日子)")


def exclamation(clauses: list[str], exclaimed: bool) -> str | None:
    if any(map(_GREETING.search, clauses)) and not any("不说" in clause for clause in clauses):
        return "exclamation.greeting"
    if any(map(_INTERJECTION.search, clauses)) or all(clause == "哈哈" for clause in clauses):
        return "exclamation.interjection"
    for clause in clauses if len(clauses) < 4 else clauses[-1:]:
        if _STRONG.search(clause) or (exclaimed and len(clause) < 9 and _FEELING.search(clause)):
            return "exclamation.interjection" if _TONE.search(clause) or "哈哈" in clauses else "exclamation.plain"
    return None


def statement(clauses: list[str]) -> str:
    text = ",".join(clauses)
    negated = _NEGATION.search(text)
    if negated and _DOUBLE_NEGATION.search(text):
        return "statement.double-negative"
    if holds_question_word(text):
        return "statement.question-word"
    if negated:
        return "statement.negative" if _main_clause_is_negated(clauses) else "statement.positive"
    return "statement.other" if len(text) < 12 and PREDICATE_CHARACTERS.isdisjoint(text) else "statement.positive"


def is_filler(clause: str) -> bool:
    return _FILLER.match(clause) is not None


def _main_clause_is_negated(clauses: list[str]) -> bool:
    main = [clause for clause in clauses if not is_filler(clause) and not _SUBORDINATE.match(clause)] or clauses
    if _is_negated(main[0]):
        return True
    return len(main) > 1 and (len(main[0]) < 5 or _CONTRAST.match(main[-1]) is not None) and _is_negated(main[-1])


def _is_negated(clause: str) -> bool:
    negation = _NEGATION.search(clause)
    if not negation:
        return False
    return not _BEFORE_INNER_NEGATION.search(clause, 0, negation.start()) and not _MODIFIER.match(clause, negation.end())
