"""The function of each sentence of a Chinese chat turn, by rules over word classes."""

from rejoinder.functions.rules.chinese_choices import offers_a_choice
from rejoinder.functions.rules.chinese_exclamations import exclamation
from rejoinder.functions.rules.chinese_imperatives import asks_a_favour, imperative
from rejoinder.functions.rules.chinese_questions import (
    AGREEMENT_TAG,
    QUESTION_CUE,
    is_guess,
    question,
)
from rejoinder.functions.rules.chinese_statements import is_filler, statement
from rejoinder.functions.rules.chinese_text import Sentence, sentences

_POLAR_QUESTIONS = ("question.yes-no", "question.a-not-a", "question.tag")


def sentence_functions(text: str) -> list[str]:
    """Return the function of each sentence, in order. Signs alone make no sentence."""
    found = sentences(text)
    while len(found) > 1 and _is_a_flourish(found[-1]):
        found.pop()
    return [_function(sentence) for sentence in found]


def _is_a_flourish(sentence: Sentence) -> bool:
    """A closing laugh, or the letters of a face such as T_T, would hide what the turn says."""
    return (
        all(clause == "哈哈" or (clause.isascii() and len(clause) < 4) for clause in sentence.clauses)
        and not sentence.asked
    )


def _function(sentence: Sentence) -> str:
    return _appeal(sentence) or exclamation(sentence.clauses, sentence.exclaimed) or statement(sentence.clauses)


def _appeal(sentence: Sentence) -> str | None:
    """Return the function of the last clause that asks or tells, if there is one."""
    clauses = sentence.clauses
    if len(clauses) > 1:
        clauses = [clause for clause in clauses if not is_filler(clause)] or clauses
    if offers_a_choice(",".join(clauses), sentence.asked):
        return "question.alternative"
    for position in reversed(range(len(clauses))):
        clause = clauses[position]
        asked = sentence.asked and position == len(clauses) - 1
        if (asked or QUESTION_CUE.search(clause)) and (kind := question(clause, asked, position > 0)):
            return _request_behind(kind, clauses[: position + 1]) or kind
        if not sentence.asked and (kind := imperative(clause)):
            return kind
        if "吧" in clause and is_guess(clause):
            return "question.yes-no"
    return "question.yes-no" if sentence.asked else None


def _request_behind(kind: str, clauses: list[str]) -> str | None:
    """Return the imperative that a question only softens, as in 能帮我一下吗 and 别吵了好吗."""
    if kind not in _POLAR_QUESTIONS:
        return None
    *earlier, clause = clauses
    if asks_a_favour(clause):
        return "imperative.request"
    tag = AGREEMENT_TAG.search(clause)
    if tag and (softened := imperative(clause[: tag.start()] or "".join(earlier[-1:]))):
        return softened if softened == "imperative.dissuade" else "imperative.request"
    return None
