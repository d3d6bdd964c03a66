"""The five kinds of English statement."""

from collections.abc import Sequence
from itertools import pairwise

from rejoinder.functions.rules.english_patterns import pattern
from rejoinder.functions.rules.english_text import Sentence
from rejoinder.functions.rules.english_words import (
    AUXILIARY,
    CONJUNCTION,
    DETERMINER,
    INFLECTED,
    NEGATION,
    ONLY_SUBJECT,
    PARTICIPLE,
    PREPOSITION,
    QUALITY,
    STATE,
    SUBJECT,
    SUBORDINATOR,
    VERB,
    WH,
    WH_EVER,
    words,
)

_DOUBLE_NEGATIVE = pattern(
    """(not | never | nothing | hardly) (be | DEGREE | that | entirely | exactly)? (impossible | unlikely | uncommon
    | unusual | unheard | unreasonable | unlike | unhappy | unfair | unaware | unfamiliar | unimportant | unpleasant
    | untrue | unknown | unnecessary | unattractive | illegal | incorrect | insignificant | incapable | without | not
    | disagree | deny | dislike | fail | fails | failed | cease | ceases)""",
    "(can | could) not help (but | _ing) | (no | not have a) choice but | no denying",
    "(not | never) (mean | say | saying | that | like) that? SUBJECT AUXILIARY? (not | never)",
    "(can | could | will | would) (not | never) (!know | think) _ _? _? _? without",
    """(no one | nobody | nothing | (not | never) _? _? _? (anyone | anything | a _ | one) | is no _) (who | that)
    SUBJECT? AUXILIARY not""",
    "(no one | nobody | nothing) SUBJECT? (can | could | would | does | will) not | no (reason | way) (not | SUBJECT _ not)",
)
_DOUBLE_NEGATIVE_CUES = words(
    "without help choice deny denying disagree dislike fail fails failed cease ceases impossible illegal"
)
# "What", "how" and "why" always hold a question. The other question words more often join clauses.
_ALWAYS_ASKS = WH_EVER | words("what how why")
_EMBEDDED_QUESTION = pattern(
    """(know | knows | knew | sure | idea | clue | wonder | wondering | wondered | ask | asked | asking | tell _ | told _
    | see | decide | forget | forgot | out | matter | care | depends on? | understand | guess | recall | (that | this) is)
    (exactly)? (who | where | when | which | whose)""",
    "remember (who | where | which) | not remember when | (PREPOSITION | BE) where | (who | where | when | which) to",
)
_FALSE_NEGATION = pattern("not only | nothing but | no (wonder | doubt | matter) | not to mention | or not")
_CLAUSE_STARTS = SUBORDINATOR - words("as after before since though") | WH | words("but")
_HEDGE = pattern("i ADVERB? (think | guess | mean | bet | suppose | am afraid | believe) that? (!not | $)")
_FINITE = AUXILIARY | ONLY_SUBJECT
_BEFORE_NOUN = DETERMINER - words("this that these those all both") | PREPOSITION | QUALITY | {"'s"}
_AFTER_IS = DETERMINER | NEGATION | PARTICIPLE | words("so very really pretty going in on been always just")
_QUESTION_WORDS = WH | WH_EVER


def statement_function(sentence: Sentence) -> str:
    vocabulary = sentence.vocabulary
    negated = not vocabulary.isdisjoint(NEGATION)
    if negated and _DOUBLE_NEGATIVE.search(sentence.text):
        return "statement.double-negative"
    if not vocabulary.isdisjoint(_QUESTION_WORDS) and _holds_question(sentence):
        return "statement.question-word"
    if negated and _main_clause_is_negated(sentence):
        return "statement.negative"
    return "statement.positive" if has_verb(sentence.words) else "statement.other"


def has_verb(tokens: Sequence[str]) -> bool:
    """Whether the words make a clause, with its subject or without: "sounds good"."""
    if not _FINITE.isdisjoint(tokens):
        return True
    if len(tokens) < 2:
        return bool(tokens) and tokens[0] in ("agreed", "depends", "understood")
    if tokens[0] in STATE | PARTICIPLE and tokens[0] != "like":
        return True
    for before, word in pairwise(["", *tokens]):
        if before == "'s" and word in _AFTER_IS:
            return True
        if before in _BEFORE_NOUN:
            continue
        if word in INFLECTED or (word.endswith("ed") and len(word) > 4):
            return True
        if word in VERB and (
            before in ("you", "people", "just", "really") or (before.endswith("s") and word != "like")
        ):
            return True
    # A long run of words seldom lacks a verb, though it may be one that no list holds.
    return len(tokens) > 12 or (tokens[0] in SUBJECT and tokens[1] != "too")


def _holds_question(sentence: Sentence) -> bool:
    return not sentence.vocabulary.isdisjoint(_ALWAYS_ASKS) or bool(_EMBEDDED_QUESTION.search(sentence.text))


def _main_clause_is_negated(sentence: Sentence) -> bool:
    for clause in sentence.clauses:
        if hedge := _HEDGE.match(clause):
            clause = clause[hedge.end() :]
        tokens = clause.split()
        if not tokens or (tokens[0] in SUBORDINATOR and clause is not sentence.clauses[-1]):
            continue
        if _negates_first_verb(tokens):
            return True
        if has_verb(tokens):
            return False
    return False


def _negates_first_verb(tokens: list[str]) -> bool:
    """Whether a negation comes before any second clause starts."""
    seen_verb = False
    before = ""
    for at, word in enumerate(tokens):
        if word in NEGATION:
            return not (before == "or" or _FALSE_NEGATION.match(" ".join(tokens[at : at + 3]) + " "))
        if at and word in _CLAUSE_STARTS and (seen_verb or word in WH):
            return False
        if seen_verb and (word in ONLY_SUBJECT or word in CONJUNCTION):
            return False
        if seen_verb and word in AUXILIARY and before in ("it", "you", "that", "there"):
            return False
        seen_verb = seen_verb or word in AUXILIARY or word in INFLECTED or before in ONLY_SUBJECT
        before = word
    return False
