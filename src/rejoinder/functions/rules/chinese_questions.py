"""The eight kinds of Chinese question."""

import re

from rejoinder.functions.rules.chinese_words import (
    CONNECTIVE,
    END,
    HEDGE,
    KNOWING,
    PARTICLES,
    PERSON,
    QUESTION_WORD,
    REGARDLESS,
    any_of,
)

# A clause with none of these, and no question mark, asks nothing.
QUESTION_CHARACTERS = frozenset("吗么嘛吧呢不没否啥谁哪怎咋何几多难岂毛假伐")

_ASKS = "[吗么嘛]"
_BACKCHANNEL = re.compile(
    rf"[{PARTICLES}]?(?:(?:[这那]?是?真的|真的是|是?这样子?|[是有会]){_ASKS}|真的?假的|不[是会]吧|是不是){END}"
)
_BACKCHANNEL_IF_ASKED = re.compile(rf"(?:真的|这样|是|什么|啥|纳尼|当真|你?确定|[嗯恩啊哦噢咦诶哈蛤额昂]){END}")

# 是吧 after an adverb is the predicate, as in 可能是吧.
_TAG = re.compile(
    any_of(
        f"""是(?<![不也就还都真倒能定该许像算概计上得]是)[吧不吗么嘛] 对(?<![不也就还都真才得的]对)[吧不吗么] 是不是 对不对
        不是(?<![可道也还的]不是){_ASKS} 没错吧 懂[吧吗么不] 知道[吧不] 明白[吧吗么不]"""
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
_BEFORE_A_PREDICATE = re.compile(f"(?:[还得的近很么都们你样不也会就更最真挺才能看爱友]|{KNOWING}.*)$")

_RHETORICAL = re.compile(
    any_of(
        rf"""难道 难不成 岂[不能是有] 何[必苦尝不来止] 何以堪 凭(?:什么|啥) 至于.{{0,6}}{_ASKS}$
        不(?<![是可]不)(?:是|就|都|也|正|还|应该|该|挺|很).{{1,30}}{_ASKS}呢?{END} 这不.{{1,30}}{_ASKS}$
        还[用能].{{0,3}}[说问讲]{_ASKS}?$ 你以为.{{1,20}}[吗么啊呀]$ 能不(?!能).{{1,6}}{_ASKS}$ 不[好行]{_ASKS}$
        哪(?<![在去到从]哪)[里儿]?(?:有(?![卖的得买])|[能敢会还够]|来[的得那这]|知道|比得|像|至于|不.{{1,3}}了|.{{1,3}}[你我]了)
        怎么?(?:可能|能(?!够?[买找做让把])|可以|敢|舍得|忍心|好意思|会{END}|不.{{1,4}}了$) 咋(?:可能|能|敢|不.{{1,4}}了$)
        谁(?<![是听给跟和]谁)(?:说|让|叫|不|还|怕|信|稀罕|知道呢|会|敢|要你|管|在乎|没|跟你) 关.{{1,3}}(?:什么|啥)事
        有(?<!没有)(?:什么|啥)(?:用|[好可].{{1,3}}的{END}(?<![吃玩看听]的)|不[好可行]|关系|意义) 算(?<!不算)(?:什么|啥)
        还(?<=[你都]还)[^有是要想在]{{1,2}}个?(?:什么|啥) 哪里哪里
        还(?:能|想|要)(?:怎么?样|咋|说[什啥]) 又能?(?:怎么?样|如何|咋) 那么.{{1,5}}干[啥嘛什] 这么.{{1,5}}干[啥嘛什]"""
    )
)
# 急什么 scolds, since the verb takes no object.
_SCOLDS = re.compile(rf"你?(?:[急怕哭慌装笑吵闹谢懂]|客气|激动|紧张)个?(?:什么|啥){END}")
_OPEN = re.compile(
    any_of(
        rf"""怎么?样了?呢?{END} 咋样了?呢?{END} 如何了?呢?{END} 怎么看[待呢]?{END} 你们?(?:觉得|说|认为|看)呢
        有(?:什么|啥|何)(?:看法|想法|感想|建议|打算)"""
    )
)
_BARE_TOPIC = re.compile(
    rf"(?:{CONNECTIVE}?(?:{PERSON}(?:的.{{1,4}}|自己|那边?|们那边?)?|[这那][个些]|然后|后来|所以|还有)"
    rf"|那[^是就还也很不没在好真么]{{1,5}})呢{END}"
)
_ENDS_WITH_AND_YOU = re.compile(
    "(?<![想等说管夸爱看着到见找问骗逗叫给是帮陪为和跟骂理提识欢念像约打怪疼慕谢教送])你们?呢$"
)
_A_NOT_A = re.compile(
    any_of(rf"不(?<=(\w)不)\1 没(?<=(\w)没)\2 不(?<=(\w\w)不)\3 是否 能否 可否 有无 有(?<!没有).{{1,12}}没有{END}")
)

_QUESTION_WORD = re.compile(QUESTION_WORD)
_EMBEDDING = re.compile(f"{KNOWING}|{REGARDLESS}")
_AFTER_A_SUBJECT_QUESTION = re.compile("不重要|取决于|无所谓|是个问题|还没想好|还不知道|就看|得看|不.{1,2}都[行好可一]")
_ASKS_THE_LISTENER = re.compile(r"(?:[你您]们?|谁|有人|大家)[还都也能]?(?:知道|晓得|记得|告诉)|请问|想问|问一?下")
# Question words that mean "any", "some" or "and so on".
_WHAT = "(?:什么|啥)"
_INDEFINITE = re.compile(
    any_of(
        rf"""(?<![为凭])(?:什么|啥|谁|哪|多少|多久|干嘛)(?!时候).{{0,4}}[都也](?!是?{END}) {_WHAT}时候都
        (?:怎么?|咋)(?:样|着|[^\W你我他她这那还不]{{1,2}})[都也] 怎么也 再怎么 不(?:怎么|咋) 多少有
        (?<!有)没有?[^\W我你他她]{{0,2}}(?<!为)(?:什么|啥|怎么|咋|多少|多久|谁)
        (?<![为干])不(?:是|算|了|到|出|上|用|要|想|会|需要)[^为干]?(?:什么|啥|多少|多久|谁)
        (?<=..)(?<![是干做说叫为吃买用看学]){_WHAT}的 {_WHAT}之类 ^{_WHAT}的. ^那个?(?:什么|啥|谁) 哪天.{{1,6}}[了就].
        (什么|啥|谁|哪|怎么|多少|咋).{{0,6}}就.{{0,4}}\1 (?:别|不要).{{0,6}}{_WHAT} ^(?:如果|要是|若).{{0,8}}(?:有{_WHAT}|哪)
        有{_WHAT}.{{0,6}}(?:可以|就|随时|尽管|请) {_WHAT}时候.{{1,8}}就 有个{_WHAT}"""
    )
)
# Without these, 几 means "a few".
_HOW_MANY = re.compile(
    rf"几(?:点|号|岁|月|楼|时|年级|级|班|线|路)|[第周期]几|几{END}|^(?:你要|你有|要|一共|有|[去住玩待呆放]).?几.{{1,2}}[啊呀呢]$"
    rf"|^你[^多就也]{{0,4}}几.{{1,2}}$|^几.{{1,2}}[了啊呀]$"
)
_WHY = re.compile("为什么|为啥|为何|怎么|咋")

_YES_NO = re.compile(
    any_of(
        """吗 么(?<![什怎这那多]么) 否(?<=[^是与]否) 伐(?<![步砍讨]伐) 没有(?<=[了过]没有)
        不(?<=[^\\W就才偏绝并也都还永决莫说可]不)(?<!^我不)(?<![是但]我不)(?<!从来不) 没(?<=..没)(?<![就才我并也都还真全快本计]没)"""
    )
    + f"呢?{END}|过.{{1,6}}没有{END}"
)
# 嘛 is both a spelling of 吗 and a particle that says "obviously".
_SOFT_YES_NO = re.compile(
    r"(?:你|还有|有|可以|能|在|要|会|这?是|真的|好[吃看玩用]|[^我]*了嘛)[^就才很挺蛮]*(?<!干)嘛?(?<=嘛)$"
)
_GUESS = re.compile(rf"(?:[是很挺没不有会你]|该).*吧{END}|[了的]吧{END}")
_OWN_VIEW = re.compile(
    rf"(?!你).*{HEDGE}|我(?!们?[没不].{{0,2}}错)|.*(?:还是|算了|太.+了|就是|也是|也就|还好|还行|得了|罢了|不[是了用]吧)|[好行是对]的?吧"
)

_CHOICE = re.compile(r"(?<![但可还])是[^,]{1,20},?还是.|[呢吗么],还是|(?:要|喜欢|选|该|想|在)[^,]{1,8}还是[^,]{1,8}$")
_STILL = re.compile(
    rf"(?:^|{PERSON}|{CONNECTIVE}|[果竟]然|最[后终]|[觉感]觉?得?|看来|结果|现在|可能|应该|的话|[却也都就可]),?$"
)
_AFTER_STILL = re.compile("[很挺蛮会得]|那么|这么|可以|要有|比较|有点|不[要能行]|没|算了|觉得|一样")


def is_choice(text: str, asked: bool) -> bool:
    """Tell 还是 as "or" in a direct question from 还是 as "still". The text is a whole sentence."""
    before, _, after = text.partition("还是")
    after = after.rstrip(PARTICLES)
    if not after or after.endswith(("吗", "吧")) or (_is_embedded(before) and not asked):
        return False
    if asked:
        return not _STILL.search(before[-4:]) or _CHOICE.search(text) is not None
    if _STILL.search(before[-4:]) or _AFTER_STILL.match(after):
        return False
    if _CHOICE.search(text):
        return not after.endswith("的") or before.endswith("的")
    # Two short options that begin or end alike: 男的还是女的, 去还是不去.
    option = before.rpartition(",")[2]
    after = after.removesuffix("呢")
    return 0 < len(after) < 7 and len(option) > 0 and (after[-1] == option[-1] or after[0] == option[0])


def question(clause: str, asked: bool, follows: bool) -> str | None:
    """Return the clause's kind of question, if any. `follows` says that the sentence began before this clause."""
    if _ends_in_a_tag(clause, follows):
        return "question.tag"
    if _BACKCHANNEL.match(clause) or (asked and not follows and _BACKCHANNEL_IF_ASKED.match(clause)):
        return "question.backchannel"
    if ((cue := _RHETORICAL.search(clause)) and not _is_embedded(clause[: cue.start()])) or _SCOLDS.match(clause):
        return "question.rhetorical"
    if (cue := _OPEN.search(clause)) and _is_direct(clause, cue.start(), asked):
        return "question.open"
    if (cue := _A_NOT_A.search(clause)) and (asked or not _is_part_of_a_statement(clause, cue.start())):
        return "question.wh" if _WHY.search(clause, 0, cue.start()) else "question.a-not-a"
    ends_yes_no = _YES_NO.search(clause) is not None
    if _asks_wh(clause, asked) and (not ends_yes_no or _WHY.match(clause)):
        return "question.wh"
    if ends_yes_no or (clause.endswith("嘛") and _SOFT_YES_NO.match(clause)):
        return "question.yes-no"
    if clause.endswith("呢") and _hands_over(clause, asked):
        return "question.open"
    return None


def is_guess(clause: str) -> bool:
    """Does a final 吧 ask for confirmation, rather than hedge the speaker's own view? Proposals are told before."""
    return _GUESS.search(clause) is not None and not _OWN_VIEW.match(clause)


def holds_question_word(text: str) -> bool:
    """For a statement: does it hold a question word, or a question as the object of a verb?"""
    if any(word != "几" for word in _QUESTION_WORD.findall(text)):
        return True
    if "还是" in text and (verb := _EMBEDDING.search(text)):
        return "还是" in text[verb.end() + 1 :] and not _STILL.search(text.partition("还是")[0][-4:])
    return _A_NOT_A.search(text) is not None


def _ends_in_a_tag(clause: str, follows: bool) -> bool:
    if tag := _TAG.search(clause):
        return follows if tag.start() == 0 else tag.start() > 2
    if tag := AGREEMENT_TAG.search(clause):
        if tag.start() == 0:
            return follows and tag[0] not in ("好嘛", "行吧", "可以吧", "ok")
        return tag.start() > 3 and tag[0][0] in "好行" and not _BEFORE_A_PREDICATE.search(clause, 0, tag.start())
    return False


def _hands_over(clause: str, asked: bool) -> bool:
    if _BARE_TOPIC.match(clause) or _ENDS_WITH_AND_YOU.search(clause):
        return True
    return asked and len(clause) < 7 and not any(mark in clause for mark in "还在没不是")


def _is_embedded(before: str) -> bool:
    return _EMBEDDING.search(before) is not None and not _ASKS_THE_LISTENER.search(before)


def _is_part_of_a_statement(clause: str, start: int) -> bool:
    """Is the question that begins here the object or the subject of another verb?"""
    return _is_embedded(clause[:start]) or _AFTER_A_SUBJECT_QUESTION.search(clause, start) is not None


def _is_direct(clause: str, start: int, asked: bool) -> bool:
    return (asked or not _is_part_of_a_statement(clause, start)) and not _INDEFINITE.search(clause)


def _asks_wh(clause: str, asked: bool) -> bool:
    word = _QUESTION_WORD.search(clause)
    if not word or (word[0] == "几" and not asked and not _HOW_MANY.search(clause)):
        return False
    return _is_direct(clause, word.start(), asked)
