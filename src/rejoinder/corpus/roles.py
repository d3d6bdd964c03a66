"""Who asks and who answers, where the speakers' names say so."""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Literal

Side = Literal["asks", "answers", "aside"]

_ASIDE = re.compile(
    r"system( message| event)?|developer|tool( call| calls| result| response)?|function( call| response)?|observation"
    r"|ipython|action|event|trigger|automation|(internal|private|agent)( note| comment)|internal|note|系统|系統"
)
_ANSWERS = re.compile(
    r"\b(assistant|agent|gpt|chatgpt|bing|bard|claude|bot|chatbot|ai|model|support|service|helpdesk|staff|admin|operator"
    r"|advis[eo]r|rep|representative|teammate|seller|care|success|outbound|outgoing)\b|^(out|sent)$|客服|助手|坐席"
)
_ASKS = re.compile(
    r"\b(user|usr|enduser|human|prompter|customer|client|visitor|caller|requester|guest|lead|contact|buyer"
    r"|inbound|incoming)\b|^(in|received)$|用户|用戶|客户|客戶|顾客|顧客"
)
_ALSO_A_NAME = re.compile(r"\b(ai|bing|bard|claude|guest|lead|model|rep|care|success|in|out)\b", re.I)
_PLAIN_SHARE = 0.2  # of the messages: one "Customer" in the cast of a film makes no roles


def sides_of(messages_by_name: Mapping[str, int], both: bool = False) -> dict[str, Side]:
    """The side of each name that has one. `both` asks for a name on each side, as people's own names may mislead."""
    sides = {name: side for name in messages_by_name if (side := _side(name))}
    aside: dict[str, Side] = {name: side for name, side in sides.items() if side == "aside"}
    talking = {name: count for name, count in messages_by_name.items() if name not in aside}
    found = {sides.get(name) for name in talking}
    one_is_enough = not both and not any(map(_ALSO_A_NAME.search, sides))
    plain = found >= {"asks", "answers"} or (one_is_enough and len(found) == 2)  # and not "user 1" with "user 2"
    in_role = sum(count for name, count in talking.items() if name in sides)
    return sides if plain and in_role >= _PLAIN_SHARE * sum(talking.values()) else aside


@lru_cache(maxsize=4096)
def _side(name: str) -> Side | None:
    words = " ".join(re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", " ", name[:100]))).casefold()
    if _ASIDE.fullmatch(words):
        return "aside"
    return "answers" if _ANSWERS.search(words) else "asks" if _ASKS.search(words) else None
