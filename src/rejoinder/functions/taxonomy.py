"""The 20 sentence functions of Bi et al. 2019, and how a turn of several sentences gets one."""

from collections.abc import Sequence

_MEMBERS = {
    "statement": ("positive", "negative", "question-word", "double-negative", "other"),
    "question": ("wh", "yes-no", "a-not-a", "alternative", "tag", "rhetorical", "backchannel", "open"),
    "imperative": ("request", "dissuade", "command", "forbid"),
    "exclamation": ("plain", "interjection", "greeting"),
}
FUNCTIONS = tuple(f"{family}.{member}" for family, members in _MEMBERS.items() for member in members)


def family(function: str) -> str:
    return function.partition(".")[0]


def turn_function(sentences: Sequence[str]) -> str:
    """The last question or imperative decides, and with neither the last sentence. Signs alone are a fragment."""
    for function in reversed(sentences):
        if function.startswith(("question", "imperative")):
            return function
    return sentences[-1] if sentences else "statement.other"
