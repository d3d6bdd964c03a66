"""The function of each sentence of a Chinese chat turn, by rules over word classes."""

from rejoinder.functions.rules.chinese_imperatives import asks_a_favour, imperative
from rejoinder.functions.rules.chinese_questions import QUESTION_CHARACTERS, is_choice, question
from rejoinder.functions.rules.chinese_statements import exclamation, is_filler, statement
from rejoinder.functions.rules.chinese_text import Sentence, sentences


def sentence_functions(text: str) -> list[str]:
    """Return the function of each sentence, in order. Signs alone make no sentence."""
    found = sentences(text)
    # A closing laugh is no sentence of its own: it would hide what the turn says.
    while len(found) > 1 and found[-1].clauses == ["哈哈"]:
        found.pop()
    return [_function(sentence) for sentence in found]


def _function(sentence: Sentence) -> str:
    return _appeal(sentence) or exclamation(sentence.clauses, sentence.exclaimed) or statement(sentence.clauses)


def _appeal(sentence: Sentence) -> str | None:
    """Return the function of the last clause that asks or tells, if there is one."""
    clauses = [clause for clause in sentence.clauses if not is_filler(clause)] or sentence.clauses
    text = ",".join(clauses)
    if "还是" in text and is_choice(text, sentence.asked):
        return "question.alternative"
    for position in reversed(range(len(clauses))):
        clause = clauses[position]
        asked = sentence.asked and position == len(clauses) - 1
        if (asked or not QUESTION_CHARACTERS.isdisjoint(clause)) and (kind := question(clause, asked, position > 0)):
            return "imperative.request" if asks_a_favour(clause) else kind
        if not sentence.asked and (kind := imperative(clause)):
            return kind
    return "question.yes-no" if sentence.asked else None
