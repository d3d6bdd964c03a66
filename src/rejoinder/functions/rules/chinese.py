"""The function of each sentence of a Chinese chat turn, by rules over word classes."""

from rejoinder.functions.rules.chinese_choices import offers_a_choice
from rejoinder.functions.rules.chinese_exclamations import exclamation
from rejoinder.functions.rules.chinese_imperatives import asks_a_favour, could_be_done, imperative
from rejoinder.functions.rules.chinese_questions import (
    AGREEMENT_TAG,
    QUESTION_CUE,
    is_guess,
    question,
)
from rejoinder.functions.rules.chinese_statements import is_filler, statement
from rejoinder.functions.rules.chinese_text import Sentence, sentences

_POLAR_QUESTIONS = ("question.yes-no", "question.a-not-a", "question.tag")
_CAN_BE_CRIED_OUT = ("statement.positive", "statement.other", "exclamation.plain")


def sentence_functions(text: str) -> list[str]:
    """Return the function of each sentence, in order. Signs alone make no sentence."""
    found = sentences(text)
    if len(found) == 1:
        return [_function(found[0])]
    while len(found) > 1 and _is_a_flourish(found[-1]):
        found.pop()
    functions = [_function(sentence) for sentence in found]
    for position in range(1, len(found)):
        before, sentence = found[position - 1 : position + 1]
        if before.asked and sentence.asked and sentence.clauses[0].startswith("还是"):
            functions[position] = "question.alternative"
        elif functions[position] in _CAN_BE_CRIED_OUT and _is_a_cry(before, functions[position - 1]):
            functions[position] = "exclamation.interjection"
    # A closing name or caption only rounds off what was said.
    while len(functions) > 1 and functions[-1] == "statement.other":
        functions.pop()
    return functions


def _is_a_cry(sentence: Sentence, function: str) -> bool:
    """A lone 哇! or 天哪! belongs to the sentence after it."""
    return (
        function == "exclamation.interjection" and len(sentence.clauses) == 1 and sentence.clauses[0][0] in "哇天妈卧"
    )


def _is_a_flourish(sentence: Sentence) -> bool:
    """A closing laugh, or the letters of a face such as T_T, would hide what the turn says."""
    return (
        all(is_filler(clause) or (clause.isascii() and len(clause) < 4) for clause in sentence.clauses)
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
        if ("吧" in clause or clause[-1] in "啊呀吖哇") and is_guess(clause, position == len(clauses) - 1):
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
    if not tag:
        return None
    proposal = clause[: tag.start()] or "".join(earlier[-1:])
    if softened := imperative(proposal):
        return softened if softened == "imperative.dissuade" else "imperative.request"
    return "imperative.request" if proposal and tag[0][0] in "好行可成" and could_be_done(proposal) else None
