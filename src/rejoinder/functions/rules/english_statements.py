"""The five kinds of English statement."""

from collections.abc import Sequence

from rejoinder.functions.rules.english_patterns import pattern
from rejoinder.functions.rules.english_text import Sentence
from rejoinder.functions.rules.english_words import (
    ADVERB,
    AUXILIARY,
    CONJUNCTION,
    DETERMINER,
    GRAMMATICAL,
    INFLECTED,
    NEGATION,
    NEGATIVE_IN_SENSE,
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
    "(not | never | nothing | hardly) (be | is | DEGREE | that | entirely | exactly)? NEGATIVE_IN_SENSE",
    "(not | never) say no",
    "(DO | MODAL) not not VERB | no reason not | no way SUBJECT _ not",
    "(can | could) not help (but | _ing) | (no | not have a) choice but",
    "(not | never) (mean | say | saying | said | that | like) that? SUBJECT AUXILIARY? (not | never)",
    "not (like | that | as if) DETERMINER _ AUXILIARY not",
    "is ADVERB? no _ ... that SUBJECT (can | could) not",
    "(can | could | would) (not | never) (!know | think) _ _? _? _? without",
    "(no one | nobody | nothing | is no _) (who | that) SUBJECT? AUXILIARY not",
    "(not | never) (be | think of | met | know)? (INDEFINITE | a _ | one) (who | that) SUBJECT? AUXILIARY not",
    "(no one | nobody | nothing) SUBJECT? (MODAL | does) not",
)
# "What", "how" and "why" always hold a question. The other question words more often join clauses.
_ALWAYS_ASKS = WH_EVER | words("what how why")
_EMBEDDED_QUESTION = pattern(
    "(KNOWING | (tell | told) _ | depends on? | matter | (that | this) is) exactly? WH",
    "remember (who | where | which) | not remember when",
    "(PREPOSITION | BE) where | (who | where | when | which) to",
)
_FALSE_NEGATION = pattern("not only | nothing but | no (wonder | doubt | matter) | not to mention | or not")
_CLAUSE_STARTS = SUBORDINATOR - words("as after before since though") | WH | words("but")
_HEDGE = pattern("i ADVERB? (think | guess | mean | bet | suppose | am afraid | believe) that? (!not | $)")
_LOST_SUBJECT = (STATE | PARTICIPLE) - words("like rock end fall fight break travel")
_NEGATIVE = NEGATION | NEGATIVE_IN_SENSE | words("help choice")
_FINITE = AUXILIARY | ONLY_SUBJECT
_BEFORE_NOUN = DETERMINER - words("this that these those all both") | PREPOSITION | QUALITY | {"'s"}
_BEFORE_VERB = ADVERB | words("you people men women children")
_AFTER_IS = DETERMINER | NEGATION | PARTICIPLE | words("so very really pretty going in on been always just")
_AFTER_VERB = words("the a an my your his her their our me him them us it such up out")
_NO_VERB = GRAMMATICAL | ADVERB | words("like plus besides perhaps towards 's")
_QUESTION_WORDS = WH | WH_EVER


def statement_function(sentence: Sentence) -> str:
    vocabulary = sentence.vocabulary
    negated = not vocabulary.isdisjoint(NEGATION)
    if negated and _has_two_negations(sentence) and _DOUBLE_NEGATIVE.search(sentence.text):
        return "statement.double-negative"
    if not vocabulary.isdisjoint(_QUESTION_WORDS) and _holds_question(sentence):
        return "statement.question-word"
    if negated and _main_clause_is_negated(sentence):
        return "statement.negative"
    if sentence.text == "me either ":
        return "statement.negative"
    return "statement.positive" if has_verb(sentence.words) else "statement.other"


def has_verb(tokens: Sequence[str]) -> bool:
    """Whether the words make a clause, with its subject or without: "sounds good"."""
    if not _FINITE.isdisjoint(tokens):
        return True
    if len(tokens) < 2:
        return bool(tokens) and tokens[0] in ("agreed", "depends", "understood")
    if tokens[0] in _LOST_SUBJECT or (tokens[0] == "sorry" and tokens[1] in ("for", "about", "to")):
        return True
    for before, word, after in zip(["", *tokens], tokens, [*tokens[1:], ""], strict=False):
        if before == "'s" and (word in _AFTER_IS or word.endswith("ing") or (word == tokens[-1] and word in QUALITY)):
            return True
        if before in _BEFORE_NOUN:
            continue
        if word in INFLECTED or (word.endswith("ed") and len(word) > 4):
            return True
        if word in VERB and word != "like" and (before in _BEFORE_VERB or before.endswith("s")):
            return True
        # A verb is what stands between a noun and its object: "the fan cools the room", "Ann and Bo make a team".
        if before and after in _AFTER_VERB and word not in _NO_VERB and (word in VERB or word.endswith("s")):
            return True
        if before in ("it", "that", "this") and word.endswith("s"):
            return True
    # A long run of words seldom lacks a verb, though it may be one that no list holds.
    return len(tokens) > 12 or (tokens[0] in SUBJECT and tokens[1] not in ("too", "guys"))


def _has_two_negations(sentence: Sentence) -> bool:
    return sum(map(_NEGATIVE.__contains__, sentence.words)) > 1


def _holds_question(sentence: Sentence) -> bool:
    return not sentence.vocabulary.isdisjoint(_ALWAYS_ASKS) or bool(_EMBEDDED_QUESTION.search(sentence.text))


def _main_clause_is_negated(sentence: Sentence) -> bool:
    for at, clause in enumerate(sentence.clauses, 1):
        hedge = _HEDGE.match(clause)
        tokens = clause[hedge.end() if hedge else 0 :].split()
        if not tokens:
            continue
        if tokens[0] in ADVERB and tokens[1:2] in (["if"], ["when"]):
            del tokens[0]
        if tokens[0] in SUBORDINATOR and at < len(sentence.clauses):
            continue
        if tokens[0] in ("if", "when"):
            tokens = _after_condition(tokens)
        if len(tokens) == 1 and tokens[0] in SUBJECT:  # a false start: "I, don't know"
            continue
        if _negates_first_verb(tokens):
            return True
        if has_verb(tokens):
            return False
    return False


def _after_condition(tokens: list[str]) -> list[str]:
    """Skip a leading "if" clause that no comma closes: the last subject opens the main clause."""
    subjects = [at for at, word in enumerate(tokens) if word in SUBJECT and 2 < at < len(tokens) - 1]
    nominative = [at for at in subjects if tokens[at] in ONLY_SUBJECT] or subjects
    return tokens[nominative[-1] :] if nominative else tokens


def _negates_first_verb(tokens: list[str]) -> bool:
    """Whether a negation comes before any second clause starts."""
    seen_verb = False
    before = ""
    for at, word in enumerate(tokens):
        if word in NEGATION:
            return not (before in ("or", "to") or _FALSE_NEGATION.match(" ".join(tokens[at : at + 3]) + " "))
        if at and word in _CLAUSE_STARTS and (seen_verb or word in WH):
            return False
        if seen_verb and (word in ONLY_SUBJECT or word in CONJUNCTION):
            return False
        if seen_verb and word in AUXILIARY and before in ("it", "you", "that", "there"):
            return False
        seen_verb = seen_verb or word in AUXILIARY or word in INFLECTED or before in ONLY_SUBJECT
        before = word
    return False
