"""Chinese exclamations and statements: what a sentence is when it neither asks nor tells."""

import re

from rejoinder.functions.rules.chinese_questions import holds_question_word
from rejoinder.functions.rules.chinese_words import (
    CLAUSE_CHARACTERS,
    END,
    HEDGE,
    PARTICLES,
    PERSON,
    PREDICATE_CHARACTERS,
    QUALITY,
    any_of,
)

# These patterns read a whole sentence, with a comma before and after each clause.
_CLAUSE_END = f"[{PARTICLES}]{{0,3}},"
_GREETING = re.compile(
    any_of(
        rf"""谢谢(?<!说谢谢) 多谢 感谢 谢(?<!谢谢)[啦了]{_CLAUSE_END} 感恩 晚安(?<!说晚安) 早安 午安 恭喜 祝(?<![的庆]祝)(?!福的) 欢迎(?<![受不]欢迎)
        再见(?![到面]) 拜拜 你们?好{_CLAUSE_END}(?<![对为比没有]你好,) 您好 大家好{_CLAUSE_END} 好(?<=[早晚]上好|[上中下]午好|[新过]年好|周末好){_CLAUSE_END}
        快乐(?<![很不的得最更么是要,]快乐){_CLAUSE_END} 生日快乐 新年快乐 愉快(?<![很不的得]愉快){_CLAUSE_END} 天天开心 一路[顺平] 百年好合 早生贵子
        万事如意 心想事成 早日康复 身体健康 见(?<=[明后]天见|回头见|下[次周]见|到时见|[晚早]上见){_CLAUSE_END} 好久不见 好梦 辛苦[你您]?[了啦]
        加油(?!站) 幸会 新婚 一切顺利 旅途愉快 好运{_CLAUSE_END}
        ,(?:愿(?![意望])|抱歉|生快|同乐|安安?,|早[啊呀安哦]?,|嗨,|哈[喽啰罗]|(?:hi|hello|bye|thanks?|thx|3q)(?![a-z]))"""
    )
)
_INTERJECTION = re.compile(
    any_of(
        """天[啊呐呀](?<=,天.) 我的(?:天|妈|神)[啊呐呀,] 妈[呀耶](?<=,妈.) 卧槽 我[靠擦操草勒艹] 啊啊 艾玛 尼玛 omg wow 啧啧 哇[塞哇咔噻]
        ,(?:哇|我去,|[靠艹草擦操],)"""
    )
)
_MILD_INTERJECTION = re.compile(",(?:[哎唉诶][呀哟呦]+|[啊呀哟呦耶嗷噗唉哎咦哼呸嚯]+|哈哈),")
_INTENSE = re.compile(
    any_of(
        rf"""太(?<![不别太]太)(?![阳原太空平])[^,]{{1,8}}[了啦惹]吧?{_CLAUSE_END} 死(?<![去会要就都,]死)[我人]?[了啦]{_CLAUSE_END}
        极[了啦] 爆[了啦](?<=[帅美丑萌酷赞弱]爆.) 呆[了啦](?<=[帅美酷萌惊]呆.) 透[了啦] 多么 简直 厉害[了啦] 多{QUALITY}[啊呀]
        好(?<![不很挺最更还就刚正只也蛮较恰幸美友爱良好]好)(?![大长小高早晚][^,啊呀]|[多少][^啊呀]){QUALITY} 好想 真(?<![认天当果]真)(?:是|的是|心|tm)?(?:好|{QUALITY})
        ,(?:太(?![阳原太空平多])[^,]{{1,3}},|超级?{QUALITY}|[你他她这那]?们?[可还]?真(?![的相正实心人是没不])[^,]{{1,5}},)
        ,好(?![的了吧啊呀啦哒哦嘞滴呢嘛咯哇像久在好三多歹不友我你那就吃看听玩用喝])[^,的了]{{2,3}}[啊呀哦],"""
    )
)
_PRAISE = re.compile(
    rf",(?:厉害|漂亮|可爱|牛[逼b]?|[赞棒帅酷爽美]+|精[辟彩]|给力|霸气|完美|聪明|机智|[这那]么{QUALITY}){_CLAUSE_END}"
)
_EVALUATION = re.compile(rf"(?:[很超最够么,]|超级|非常|真的|相当){QUALITY}{_CLAUSE_END}|{QUALITY}[啊呀],$")
_REASONED = re.compile(rf",[^,]{{0,3}}(?:{HEDGE}|如果|主要是|就是)")
_TONE = re.compile("[啊呀哇啦哦噢哟耶呐阿],")

_FILLER = re.compile(
    r"(?:哈哈|[嗯恩哦噢喔额呃啊唉哎诶嘿噗哼咦嗷哈呵]+|e+m+|[是对好][啊呀的哦]?|对对+|好吧|那|哇|哎[呀哟]|其实|所以|但是|真的)$"
)
_NEGATION = re.compile(r"不|没|无(?:法|需|所谓|力|能|关|权|效|人)|未(?![来知婚成尽])|并非|绝非|毫无")
_DOUBLE_NEGATION = re.compile(
    any_of(
        """不得不 不能不 不[会可敢]不 不可能[不没] 不是[不没] 不是[我你他她说][不没](?!是) 并非[不没] 无不(?!良) 无一不 无[处所时]不 未尝不 不无(?![聊语])
        没有?(?:人|谁|什么|啥|理由|道理|一个|一天|人[会能])不 没有[我你他她]?不[^,]{1,6}的 非[^,]{1,6}不[可行] 不(?!行)[^,]{1,3}不行 少不了
        没说不 不代表[不没] 不会没 不能没有 不可或缺 不见得不 未必不 不一定不"""
    )
)
_SUBORDINATE = re.compile("如果|要是|假如|虽然|即使|就算|因为|只要|既然|自从|除了|当(?!然)|.{1,20}(?:的话|的时候)$")
_CONTRAST = re.compile("但|可是|可惜|然而|只是|就是|结果|所以|我")
# A negation inside a modifier, a condition or the object of a verb leaves the main clause positive.
_BEFORE_INNER_NEGATION = re.compile("以为|如果|要是|怕|希望|喜欢|看到|知道|记得|[我你他她]说")
_MODIFIER = re.compile(r"[^的是有]{1,4}的(?:人|时候|事|东西|地方|话|日子)|[^,]{1,5}就")
_LONGEST_OPENER = 4
_LONGEST_FIRST_CLAUSE = 12

_SUBJECT = re.compile(rf"{PERSON}(?![们的这那个家妈爸姐哥弟妹]|自己|[{PARTICLES}]|$)")


def exclamation(clauses: list[str], exclaimed: bool) -> str | None:
    text = f",{','.join(clauses)},"
    if _GREETING.search(text):
        return "exclamation.greeting"
    if _INTERJECTION.search(text):
        return "exclamation.interjection"
    if _shows_strong_feeling(text, exclaimed):
        voiced = _TONE.search(text) or _MILD_INTERJECTION.search(text)
        return "exclamation.interjection" if voiced else "exclamation.plain"
    if _MILD_INTERJECTION.match(text) and all(_MILD_INTERJECTION.match(f",{clause},") for clause in clauses):
        return "exclamation.interjection"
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
    if CLAUSE_CHARACTERS.isdisjoint(text) and all(map(_is_fragment, clauses)):
        return "statement.other"
    return "statement.positive"


def is_filler(clause: str) -> bool:
    return _FILLER.match(clause) is not None


def _shows_strong_feeling(text: str, exclaimed: bool) -> bool:
    if cue := _INTENSE.search(text):
        # In a long or reasoned sentence the intense words are only a detail.
        return len(text.replace("哈哈,", "")) - len(cue[0]) < 16 and not _REASONED.match(text)
    if len(text) < 12 and _PRAISE.search(text):
        return True
    return exclaimed and len(text) < 17 and _EVALUATION.search(text) is not None and not _NEGATION.search(text)


def _main_clause_is_negated(clauses: list[str]) -> bool:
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
        return len(head) < 6 and PREDICATE_CHARACTERS.isdisjoint(head)
    return len(clause) < 10 and PREDICATE_CHARACTERS.isdisjoint(clause) and not _SUBJECT.match(clause)
