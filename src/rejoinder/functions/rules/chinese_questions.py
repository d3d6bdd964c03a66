"""The eight kinds of Chinese question."""

import re

from rejoinder.functions.rules.chinese_words import (
    ADDRESS,
    CONNECTIVE,
    END,
    KNOWING,
    PARTICLES,
    PERSON,
    QUESTION_WORD,
    REGARDLESS,
    any_of,
)

QUESTION_CHARACTERS = frozenset("吗么嘛吧呢不没否啥谁哪怎咋何几多难岂毛哈")

_ASKS = "[吗么嘛]"
_BACKCHANNEL = re.compile(
    rf"[{PARTICLES}]?(?:(?:是|真的?|真的是|是真的|这样|是这样|这样子|有|会|对){_ASKS}|真的?假的|不[是会]吧|不是吧|是不是){END}"
)
_BACKCHANNEL_IF_ASKED = re.compile(rf"(?:真的|这样|是|什么|啥|纳尼|当真|你?确定|然后呢|[嗯恩啊哦噢咦诶哈蛤额昂]+){END}")
_TAG = re.compile(
    any_of(f"(?<![不也就还都真倒能定该许像算概])[是对][吧不] (?<![不也就还都真])[是对]{_ASKS} 是不是 对不对 不是{_ASKS} 对的吧 有没有 [懂道白]吧") + END
)
_AGREEMENT_TAG = re.compile(any_of(f"(?:好|行|可以|成|ok|懂|明白|知道)(?:{_ASKS}|不|伐) 好不好 行不行 可不可以 可好 怎么?样 如何") + END)
_RHETORICAL = re.compile(
    any_of(
        rf"""难道 难不成 岂[不能是有] 何必 何苦 何尝 何不 何来 何止 凭(?:什么|啥) 至于.{{0,6}}{_ASKS}$
        (?<!是)不(?:是|就|都|也|正|还|应该|该|挺|很).{{1,30}}{_ASKS}{END} ^[这那]不.{{1,30}}{_ASKS}$ 还不是.{{0,20}}{_ASKS}$
        还[用能].{{0,3}}[说问讲]{_ASKS}?$ 你以为.{{1,20}}[吗么啊呀]$
        (?<![在去到从])哪[里儿]?(?:有(?![卖的得买])|[能敢会]|来[的得那这]|知道|比得|像|至于)
        (?:怎么?|咋)(?:可能|能(?!够?[买找做让把])|可以|敢|舍得|忍心|好意思|会{END}|不.{{1,4}}了$)
        谁(?:说|让|叫|不|还|怕|信|稀罕|知道呢|会|敢|要你|管|在乎) 关.{{1,3}}(?:什么|啥)事
        有(?:什么|啥)(?:用|好.{{1,3}}的|可.{{1,3}}的|不[好可行]|关系|意义) 算(?:什么|啥)
        (?:^|你)[急怕哭慌装笑吵闹](?:个?什么|个?啥){END} 还(?:能|想|要)(?:怎么?样|咋|说[什啥])
        (?:那么|这么).{{1,5}}干(?:啥|嘛|什么)"""
    )
)
_OPEN = re.compile(
    rf"(?:怎么样|咋样|(?<!论)如何|怎样)了?呢?{END}|(?:你|您|大家|你们)(?:怎么看|觉得呢|说呢|认为呢|看呢)"
    rf"|^{CONNECTIVE}?(?:你们?|您|然后|后来|所以|还有)呢{END}|你们?呢$|有(?:什么|啥|何)(?:看法|想法|感想|建议|打算)"
)
_BARE_TOPIC = re.compile(rf"{CONNECTIVE}?(?:{PERSON}|[这那][个些]?)(?:的.{{0,4}}|自己)?呢$|那[^是就还也很不没在好真]{{1,5}}呢$")
_A_NOT_A = re.compile(r"([^不没])[不没]\1|(\w\w)[不没]\2|是否|能否|可否|有无|有.{1,12}没有" + END + "|还是不" + END)
_QUESTION_WORD = re.compile(QUESTION_WORD)
_EMBEDDING = re.compile(f"{KNOWING}|{REGARDLESS}")
_ASKS_THE_LISTENER = re.compile(rf"(?:[你您]们?|谁|有人)(?:还|都|也)?(?:知道|晓得|记得)|请问|想问|问一?下")
# Question words that mean "any", "some" or "so on".
_INDEFINITE = re.compile(
    any_of(
        rf"""(?<![为凭])(?:什么|啥|谁|哪|多少|多久).{{0,4}}[都也](?!是?{END}) (?:怎么?|咋)(?:样|着|[^\W你我他她这那还不]{{1,2}})[都也] 怎么也
        (?<!有)没有?.{{0,3}}(?:什么|啥|怎么|咋|多少|多久|谁|哪) 不(?:怎么|咋) (?<![为干])不(?:是|算|了|到|出|上|用|要|想|会|需要)[^为干]?(?:什么|啥|多少|多久|谁)
        (?<=..)(?<![是干做说叫为吃买用看])(?:什么|啥)的 (?:什么|啥)之类 再怎么 那个?(?:什么|啥|谁) 哪天.{{1,6}}[了就]. 多少有
        (什么|啥|谁|哪|怎么|多少).{{0,6}}就.{{0,4}}\1 别.{{0,4}}(?:什么|啥) ^(?:如果|要是|若).{{0,8}}(?:什么|啥|哪) 有(?:什么|啥).{{1,6}}(?:可以|就|随时|尽管|请)"""
    )
)
_HOW_MANY = re.compile(
    rf"几(?:点|号|岁|月|楼|时|年级|级|班|线|路)|[第周期]几|几{END}|几.{{1,3}}[啊呀呢]$|^(?:你|要|一共).{{0,4}}几.{{1,2}}了?$|^几.{{1,2}}了$"
)
_WHY = re.compile("为什么|为啥|为何|怎么|咋")
_YES_NO = re.compile(
    rf"(?:(?<!干)吗|(?<![什怎这那多])么|(?<=[^\W就才偏我绝并也都还不永决莫说])(?<!从来)不|(?<=..)(?<![就才我并也都还真全快])没(?<!根本没)|[了过]没有|(?<=[^是与])否)呢?{END}"
)
_SOFT_YES_NO = re.compile(r"^(?:你|还有|有|可以|能|在|要|会)(?!.{0,12}[就才嘛]).{0,14}(?<!干)嘛$|(?:[了呢]|真的)嘛$")
_GUESS = re.compile(r"(?:你.{0,10}(?:[是很挺也还没不在有会]|应该).{0,12}|^(?:还没|不会|该不会|不是|是|没).{2,14}|^你.{1,10}[了的])吧" + END)
_CHOICE = re.compile(r"(?<![但可])是.{1,20}还是.|呢,还是|[吗么],还是|(?:要|喜欢|选|该|想)[^,]{1,8}还是[^,]{1,8}$|.还是.{1,12}(?:呢|好呢)$")
_STILL = re.compile(
    rf"(?:^|,|{PERSON}|{CONNECTIVE}|[果竟]然|最[后终]|[觉感]觉?得?|看来|结果|现在|到底|可能|应该|了|来|的话|[却也都就可])还是"
)


def is_choice(text: str, asked: bool) -> bool:
    """Tell 还是 as "or" in a direct question from 还是 as "still". The text is a whole sentence."""
    before, _, after = text.rpartition("还是")
    if not before or not after or _is_embedded(before):
        return False
    if asked and not text.endswith(("吗", "么", "吧")):
        return not _STILL.search(text[max(0, len(before) - 3) : len(before) + 2]) or before[-1] in ",了"
    if _CHOICE.search(text):
        return before[-1] == "," and before[-2:-1] in "呢吗么啊" or not _STILL.search(text) and text[-1] not in "的吧"
    # Two short options that share their last or first character: 男的还是女的.
    return len(after) < 7 and (after.rstrip(PARTICLES)[-1:] == before[-1] or after[0] in before[-len(after) :][:1])


def question(clause: str, asked: bool, follows: bool) -> str | None:
    """Return the clause's kind of question, if any. `follows` says that the sentence began before this clause."""
    if tag := _TAG.search(clause):
        if tag.start() > 2 or (follows and tag.start() == 0):
            return "question.tag"
    elif (tag := _AGREEMENT_TAG.search(clause)) and _checks_agreement(clause, tag.start(), follows):
        return "question.tag"
    if _BACKCHANNEL.match(clause) or (asked and not follows and _BACKCHANNEL_IF_ASKED.match(clause)):
        return "question.backchannel"
    if (cue := _RHETORICAL.search(clause)) and not _is_embedded(clause[: cue.start()]):
        return "question.rhetorical"
    if (cue := _OPEN.search(clause)) and _is_direct(clause, cue.start(), asked):
        return "question.open"
    if (cue := _A_NOT_A.search(clause)) and (asked or not _is_embedded(clause[: cue.start()])):
        why = _WHY.search(clause, 0, cue.start())
        return "question.wh" if why else "question.a-not-a"
    ends_yes_no = _YES_NO.search(clause)
    if (cue := _QUESTION_WORD.search(clause)) and _asks_wh(clause, cue, asked):
        if not ends_yes_no or _WHY.match(clause):
            return "question.wh"
    if ends_yes_no or _SOFT_YES_NO.search(clause) or _GUESS.search(clause):
        return "question.yes-no"
    if _BARE_TOPIC.match(clause) or (asked and len(clause) < 6 and clause.endswith("呢")):
        return "question.open"
    return None


def holds_question_word(text: str) -> bool:
    """For a statement: does it hold a question word, or a question as the object of a verb?"""
    if any(word != "几" for word in _QUESTION_WORD.findall(text)):
        return True
    verb = _EMBEDDING.search(text)
    return verb is not None and ("还是" in text[verb.end() + 1 :] or _A_NOT_A.search(text, verb.end()) is not None)


def _checks_agreement(clause: str, start: int, follows: bool) -> bool:
    if start == 0:
        return follows
    # In 你最近好吗 and 这样可以吗 the same words are the predicate.
    return start > 3 and clause[start] in "好行" and clause[start - 1] not in "还得的近很么都们你样不也会就更最"


def _is_embedded(before: str) -> bool:
    return _EMBEDDING.search(before) is not None and not _ASKS_THE_LISTENER.search(before)


def _is_direct(clause: str, start: int, asked: bool) -> bool:
    return (asked or not _is_embedded(clause[:start])) and not _INDEFINITE.search(clause)


def _asks_wh(clause: str, word: re.Match[str], asked: bool) -> bool:
    if word[0] == "几" and not asked and not _HOW_MANY.search(clause):
        return False
    return _is_direct(clause, word.start(), asked)
