"""Chinese questions that offer a choice, which mostly means telling 还是 as "or" from 还是 as "still"."""

import re

from rejoinder.functions.rules.chinese_embedding import is_embedded
from rejoinder.functions.rules.chinese_fragments import PREDICATE_CHARACTERS
from rejoinder.functions.rules.chinese_words import CONNECTIVE, PARTICLES, PERSON

_CHOICE = re.compile(
    r"(?<![但可还不就也都真])是(?![否不])[^,]{1,20},?还是.|[吗么],还是|(?:要|喜欢|选|该|想|在|叫|你爱|你支持)[^,了]{1,8}还是[^,]{1,8}$"
)
# 是男是女
_EITHER = re.compile(f"(?:{PERSON}|[这那]|到底){{0,3}}是([^是不的啊呀])是(?!\\1)[^是不的][{PARTICLES}呢]?$")
_BARE_OR = re.compile("[^,]{1,4},?或[者是]?[^,吗么吧]{1,4}$")
_BEFORE_STILL = re.compile(
    rf"(?:^|{PERSON}|{CONNECTIVE}|[果竟]然|最[后终]|[觉感]觉?得?|看来|结果|现在|可能|应该|的话|[却也都就可]),?$"
)
_AFTER_STILL = re.compile("[很挺蛮会得]|那么|这么|可以|要有|比较|有点|不[要能行]|没|算了|觉得|一样")
_ALREADY_ASKS = re.compile("(?:是否|是不是|会不会|为什么|怎么)[^,]{0,6}$")


def offers_a_choice(text: str, asked: bool) -> bool:
    """Does this sentence ask the listener to choose?"""
    if "还是" not in text:
        return ("是" in text and _EITHER.match(text) is not None) or (asked and _BARE_OR.match(text) is not None)
    before, _, after = text.partition("还是")
    after = after.rstrip(PARTICLES)
    if not after or after.endswith(("吗", "吧", "不", "嘛")) or _ALREADY_ASKS.search(before):
        return False
    if is_embedded(before) and (not asked or "不知" in before):
        return False
    if asked and not before:
        # Before a new clause it carries on from the last question: 还是你已经忘了?
        return after.startswith(("你", "我", "他", "她", "说", "就", "只"))
    if asked:
        return not _BEFORE_STILL.search(before[-4:]) or _CHOICE.search(text) is not None
    if _BEFORE_STILL.search(before[-4:]) or _AFTER_STILL.match(after):
        return False
    if _CHOICE.search(text) and "," not in after:
        return not after.endswith("的") or before.endswith("的")
    first, second = before.rpartition(",")[2], after.partition("还是")[0].removesuffix("呢")
    return _are_parallel(first, second) or _are_parallel(first.removeprefix("你"), second)


def holds_choice(text: str) -> bool:
    """Does this text's 还是 join options that are the object of a verb, as in 不知道是晴还是雨?"""
    before = text.partition("还是")[0]
    return is_embedded(before[:-1]) and not _BEFORE_STILL.search(before[-4:])


def _are_parallel(first: str, second: str) -> bool:
    """Two short options begin or end alike (男的还是女的), or are as long and of one word class (坐车还是走路)."""
    if not first or not second:
        return False
    if first[-2:] == second[-2:] or (len(second) < 7 and (first[0] == second[0] or first[-1] == second[-1])):
        return True
    verbs = first[0] in PREDICATE_CHARACTERS and second[0] in PREDICATE_CHARACTERS
    return len(first) == len(second) < 7 and (verbs or PREDICATE_CHARACTERS.isdisjoint(first + second))
