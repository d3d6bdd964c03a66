"""The eight kinds of Chinese question."""

import re

from rejoinder.functions.rules.chinese_choices import holds_choice
from rejoinder.functions.rules.chinese_embedding import is_direct, is_embedded, is_part_of_a_statement
from rejoinder.functions.rules.chinese_words import (
    CONNECTIVE,
    END,
    HEDGE,
    KNOWING,
    PARTICLES,
    PERSON,
    QUALITY,
    QUESTION_WORD,
    any_of,
    patterns,
)

# Each finds the negation first, then checks that the same word stands on both sides of it.
_DOUBLED = r"不(?<=(\w)不)\1 没(?<=(\w)没)\2 不(?<=(\w\w)不)\3"
# Text with none of these, and no question mark, holds no question. One search spares most clauses every other.
QUESTION_CUE = re.compile(
    any_of(
        _DOUBLED,
        "吗 么(?<![这那]么) 嘛 吧 呢 否 伐 啥 谁 哪 怎 咋 何 几 岂 难[道不] 为毛 干哈 假的 还[用能] 有无 你以为",
        f"多[少久大高长远重厚宽深钱] 屁 敢说 不就 不{END} 没有?{END} 可好",
    )
)

_ASKS = "[吗么嘛]"
_REALLY = any_of(f"(?:[这那]?是?真的|真的是|是?这样子?|[是有会]){_ASKS} 真的?假的 不?是吧 不会吧 是不是")
_BACKCHANNEL = re.compile(f"[{PARTICLES}]?{_REALLY}{END}")
_BACKCHANNEL_IF_ASKED = re.compile(rf"(?:真的|这样|是|什么|啥|纳尼|当真|你?确定|[嗯恩啊哦噢咦诶哈蛤额昂]){END}")

# 是吧 after an adverb is the predicate, as in 可能是吧.
_TAG = re.compile(
    any_of(
        f"是(?<![不也就还都真倒能定该许算概计上得]是)(?<!好像是)[吧不吗么嘛] 是不是 不是(?<![可道也还的]不是){_ASKS}",
        "对(?<![不也就还都真才得反面绝]对)(?<![说做讲猜]的对)[吧不吗么] 对不对 没错吧",
        "懂[吧吗么不] 知道[吧不] 明白[吧吗么不]",
    )
    + END
)
AGREEMENT_TAG = re.compile(
    any_of(
        "好[吗么嘛不伐] 行[吗么嘛不吧] 可以[吗么嘛不吧] 成[吗么不] 好不好 行不行 可不可以 可好 怎么?样 如何 有没有 ok"
    )
    + END
)
# In 你最近好吗 and 这样可以吗 the same words are the predicate.
_BEFORE_A_PREDICATE = re.compile(f"(?:[还得近很么都们你样不也会就更最真挺才能看爱友太和]|真的|{KNOWING}.*)$")

_WHAT = "(?:什么|啥)"
_SURELY_NOT = patterns("难道 难不成 岂[不能是有止] 何[必苦尝不来止] 何以堪", f"凭{_WHAT} 至于.{{0,6}}{_ASKS}$")
_IS_IT_NOT = patterns(
    f"不(?<![是可]不)(?:是|就|都|也|正|还|应该|该|挺|很|觉).{{1,30}}{_ASKS}呢?{END} 这不.{{1,30}}{_ASKS}$",
    f"(?:就|还)不能.{{1,20}}{_ASKS}$ 不知道.{{2,20}}的{_ASKS}$ 还[能用].{{1,4}}{_ASKS}$(?<![用买来去吃玩].)",
    f"还让不让 还能不能 不就.{{1,3}}了 都不.{{1,4}}的{_ASKS}$ 这样.{{0,3}}真的好{_ASKS}$ 你敢说",
    f"能再.{{1,3}}点{_ASKS}$ 有比.{{1,8}}更.{{1,8}}{_ASKS}$ 有(?:用|意思|必要|意义|区别){_ASKS}$ 对得起 管得着",
    f"能不(?!能).{{1,6}}{_ASKS}$ 不(?<![情体气色]不)[好行]{_ASKS}$",
)
_HOW_COULD = patterns(
    "哪(?<![在去到从]哪)(?:有(?![卖的得买])|[里儿]有[那这你我啊]) 哪里(?:又|.{1,2}了$(?<![去错]了)|瞧得)",
    "哪(?<![在去到从]哪)[里儿]?(?:[能敢会还够]|来[的得那这]|知道|比得|像|至于)",
    "哪(?<![在去到从]哪)[里儿]?(?:不.{1,3}了|.{1,3}[你我]了|哪里)",
    f"怎么?(?:可能|能(?!够?[买找做让把])|可以|敢|舍得|忍心|好意思|会{END}|不可能|[不就].{{1,4}}了$|行$|活$)",
    "咋(?:可能|能|敢|不.{1,4}了$) 我(?:怎么|咋)会?知道",
)
_WHO_WOULD = "谁(?<![是听给跟和]谁)(?:[说让叫不还怕信会敢管没]|稀罕|知道呢|要你|在乎|跟你|.{1,2}不.{1,2}[啊呀]$)"
_WHAT_FOR = patterns(
    f"有(?<!没有){_WHAT}(?:用|(?:[好可].{{1,3}}|难|大不了)的{END}(?<![吃玩看听]的)|不[好可行]|关系|意义)",
    f"有{_WHAT}好[^吃玩]的$(?<!^有..好.的) 何用 屁(?:关系|事|用) 瞎.{_WHAT} {_WHAT}(?!子).{{1,2}}嘛$",
    f"{_WHAT}个?劲 算老几 个{_WHAT}{END}(?<![是了要买吃]个.)(?<![是了要买吃]个..) 不然怎么 让我.{{0,3}}怎么",
    "为什么就不能 还要我怎 要.{1,3}干[嘛啥]$(?<!要.干.)",
    f"关.{{1,3}}{_WHAT}事 算(?<!不算){_WHAT} 还(?<=[你都]还)[^有是要想在]{{1,2}}个?{_WHAT}",
    "还[能想要](?:怎么?样|咋|说[什啥]) 又能?(?:怎么?样|如何|咋) 你能(?:怎么?样|咋|奈)",
    "那么.{1,5}干[啥嘛什] 这么.{1,5}干[啥嘛什]",
)
_REPROACH = patterns(f"还[用能].{{0,3}}[说问讲]{_ASKS}?$ 你以为.{{1,20}}[吗么啊呀]$ 说好的.{{1,8}}呢$")
_RHETORICAL = re.compile(any_of(_SURELY_NOT, _IS_IT_NOT, _HOW_COULD, _WHO_WOULD, _WHAT_FOR, _REPROACH))
# 急什么 scolds, since the verb takes no object.
_SCOLDS = re.compile(rf"你?(?:[急怕哭慌装笑吵闹谢懂]|知道|客气|激动|紧张)个?(?:什么|啥){END}")
_WERE_YOU_NOT = re.compile("[你这那他她]们?不是(?!不是).{2}")
_OPEN = re.compile(
    any_of(
        rf"""怎么?样了?呢?{END} 咋样了?呢?{END} 如何了?呢?{END} 怎么看[待呢]?{END}
        你(?<![给让]你)们?(?:觉得|说|认为|看)呢 有(?:什么|啥|何)(?:看法|想法|感想|建议|打算)"""
    )
)
_BARE_TOPIC = re.compile(
    rf"(?:{CONNECTIVE}?(?:{PERSON}(?:的.{{1,4}}|自己|那边?|们那边?)?|[这那][个些]|然后|后来|所以|还有)"
    rf"|那[^是就还也很不没在好真么]{{1,5}})呢{END}"
)
# After a verb, 你 is its object: 我在等你呢.
_ENDS_WITH_AND_YOU = re.compile(
    "(?<![想等说管夸爱看着到见找问骗逗叫给是帮陪为和跟骂理提识欢念像约打怪疼慕谢教送])你们?呢$"
)
_A_NOT_A = re.compile(any_of(_DOUBLED, f"是否 能否 可否 有无 有(?<!没有).{{1,12}}没有{END}"))

_QUESTION_WORD = re.compile(QUESTION_WORD)
# Without these, 几 means "a few".
_HOW_MANY = re.compile(
    any_of(
        f"几[点号岁月楼时级班线路] 几年级 [第周期]几 几{END} ^几.{{1,2}}[了啊呀]$",
        "^(?:一共|[要有去住玩待呆放]).?几.{1,2}[啊呀呢]$ ^你[^多就也]{0,4}几.{1,3}$",
    )
)
_WHY = re.compile("为什么|为啥|为何|怎么|咋")

# After an adverb, a final 不 or 没 is a short refusal: 我就不.
_YES_NO = re.compile(
    any_of(
        """吗 么(?<![什怎这那多]么) 否(?<=[^是与]否) 伐(?<![步砍讨]伐) 没有(?<=[了过啦]没有)
        不(?<=[^\\W就才偏绝并也都还永决莫说可]不)(?<!^我不)(?<![是但]我不)(?<!从来不)
        没(?<=.没)(?<![就才我你他她并也都还真全快本计是出]没)"""
    )
    + f"呢?{END}|过.{{1,6}}没有{END}"
)
# 嘛 is both a spelling of 吗 and a particle that says "obviously".
_SOFT_YES_NO = re.compile("(?:(?:你|还?有|可以|[能在要会]|这?是|真的|好[吃看玩用])[^就才很挺蛮]*(?<!干)|[^我]*了)嘛$")
_GUESS = re.compile(f"[是很挺没不有会你该过].*吧{END}|[了的]吧{END}|^{QUALITY}吧")
_NOTICES = re.compile("你们?(?:也|还|又|没|不)(?![很好太挺真是要有]).{0,5}[啊哇]$|[^我]{0,3}还[不没].{1,2}[啊呀吖]$")
_OWN_VIEW = re.compile(
    any_of(
        f"(?!你).*{HEDGE} 我(?!们?[没不].{{0,2}}错) [好行是对]的?吧",
        ".*(?:还是|算了|(?<!是你)太.+了|就是|也是|也就|还好|还行|得了|罢了|不[了用]吧)",
    )
)


def question(clause: str, asked: bool, follows: bool) -> str | None:
    """Return the clause's kind of question, if any. `follows` says that the sentence began before this clause."""
    if _ends_in_a_tag(clause, follows) and "难道" not in clause:
        return "question.tag"
    if _BACKCHANNEL.match(clause) or (asked and not follows and _BACKCHANNEL_IF_ASKED.match(clause)):
        return "question.backchannel"
    if ((cue := _RHETORICAL.search(clause)) and not is_embedded(clause[: cue.start()])) or _SCOLDS.match(clause):
        return "question.rhetorical"
    if asked and _WERE_YOU_NOT.match(clause):
        return "question.rhetorical"
    if (cue := _OPEN.search(clause)) and is_direct(clause, cue.start(), asked):
        return "question.open"
    if (cue := _A_NOT_A.search(clause)) and (asked or not is_part_of_a_statement(clause, cue.start())):
        return "question.wh" if _WHY.search(clause, 0, cue.start()) else "question.a-not-a"
    ends_yes_no = _YES_NO.search(clause) is not None
    if _asks_wh(clause, asked) and (not ends_yes_no or _WHY.match(clause)):
        return "question.wh"
    if ends_yes_no or (clause.endswith("嘛") and _SOFT_YES_NO.match(clause)):
        return "question.yes-no"
    if clause.endswith("呢") and _hands_over(clause, asked):
        return "question.open"
    return None


def is_guess(clause: str, last: bool) -> bool:
    """Does a final particle ask for confirmation, rather than hedge the speaker's view? Proposals are told before."""
    if "吧" not in clause:
        return _NOTICES.match(clause) is not None
    # A speaker who goes on after a guess wants no answer, unless the guess is about the listener.
    return (
        (last or "你" in clause or "了吧" in clause)
        and _GUESS.search(clause) is not None
        and not _OWN_VIEW.match(clause)
    )


def holds_question_word(text: str) -> bool:
    """For a statement: does it hold a question word, or a question as the object of a verb?"""
    if QUESTION_CUE.search(text) and (set(_QUESTION_WORD.findall(text)) - {"几"} or _A_NOT_A.search(text)):
        return True
    return "还是" in text and holds_choice(text)


def _ends_in_a_tag(clause: str, follows: bool) -> bool:
    if tag := _TAG.search(clause):
        return follows if tag.start() == 0 else tag.start() > 2 or (tag.start() == 2 and tag[0] == "是吧")
    if tag := AGREEMENT_TAG.search(clause):
        if tag.start() == 0:
            return follows and tag[0] not in ("好嘛", "行吧", "可以吧", "ok")
        return tag.start() > 3 and tag[0][0] in "好行" and not _BEFORE_A_PREDICATE.search(clause, 0, tag.start())
    return False


def _hands_over(clause: str, asked: bool) -> bool:
    if _BARE_TOPIC.match(clause) or _ENDS_WITH_AND_YOU.search(clause):
        return True
    return asked and len(clause) < 7 and not any(mark in clause for mark in "还在没不是")


def _asks_wh(clause: str, asked: bool) -> bool:
    word = _QUESTION_WORD.search(clause)
    if not word or (word[0] == "几" and not asked and not _HOW_MANY.search(clause)):
        return False
    # In 密码忘了怎么办, 忘了 is the trouble and not a verb that takes the question.
    if clause.endswith("了怎么办") or (asked and _WHY.match(clause)):
        return True
    return is_direct(clause, word.start(), asked)
