"""Where an English sentence starts to ask something, with a question mark or without."""

from rejoinder.functions.rules.english_patterns import pattern
from rejoinder.functions.rules.english_text import Sentence
from rejoinder.functions.rules.english_words import AUXILIARY, POINTER, QUALITY, SUBJECT, WH, words

# An auxiliary before its subject. "Do it" and "have a seat" are orders, and "was a good day" has lost its subject.
_INVERSION = """(
    (is | was) not? (i | he | she | it | this | that | there | your | anyone | anybody | anything | everything)
    | (are | were) not? (you | we | they | there | these | those | your) | am i
    | (does | did) not? (ONLY_SUBJECT | you | anyone | anybody | your)
    | does not? (it | this | that) | did not? (it | this | that) (ADVERB | VERB)
    | (do | have) not? (i | you (!dare) | we | they)
    | has not? (he | she | it | anyone | anybody | there) | had you
    | (did | does) (this | that | the) (!GRAMMATICAL) _ (have | come | get | go | take | work | make)
    | (did | does | is | are | was) not (the | my) _ _
    | MODAL not? (SUBJECT | POINTER | INDEFINITE | your | my) )"""
# Word order that no embedded question has: "where is it", against "I know where it is".
_DIRECT_WH = f"""(
    PREPOSITION? WH (else | exactly | on earth | the (hell | heck))? {_INVERSION}
    | (why | how) AUXILIARY | where BE | how (come | about) | what about
    | how (many | much) _? _? AUXILIARY (!not) | how (long | old | far | often | soon) AUXILIARY
    | (what | which) _ _? AUXILIARY you | (what | which) (kind | kinds | sort | type | time) ... {_INVERSION}
    | (what | who) BE (your | you | up | wrong | going on | not to) )"""
# "What happened", against "what happened was that it broke".
_WH_AS_SUBJECT = """(what | who | which (one | ones)) (else | the (hell | heck))? (AUXILIARY | _ed | INFLECTED)
    (!(me | us)? (is | was) | me $ | ... (is | was) (that | when | how) SUBJECT)"""

WORDED_AS_QUESTION = pattern(
    _INVERSION,
    _DIRECT_WH,
    _WH_AS_SUBJECT,
    "(is | are | does) (the | my | his | her | their | all)",
    "(when | where) AUXILIARY | since when AUXILIARY | why (not | bother) | what if | how dare | WH exactly",
    f"(what | which | whose | how) (!SUBJECT | DETERMINER) _ _? _? {_INVERSION}",
    """(what | which | whose) (!_ BE _ing ... (is | was)) (!GRAMMATICAL | QUALITY | ADVERB | INFLECTED | _ed) _
    (!ONLY_SUBJECT | DETERMINER)""",
    "which (of | BE (your | better | the best)) | PREPOSITION what (!SUBJECT | DETERMINER)",
    "how (many | much | long | old) (!SUBJECT | DETERMINER | people | _ SUBJECT)",
    "WH (else | not | so | for | often | one | now | then)? $",
    "any (thoughts | ideas | suggestions) $ | (what | how) bout",
)
# Questions that have lost their auxiliary. Whoever ends one with a full stop means a statement.
_CLIPPED_QUESTION = pattern(
    "you still? (_ing | okay | alright | there | ready | sure $ | free | busy | home | up | ever)",
    "(where | what | how) you (from | at | _ing) (!... is)",
    "(any | anyone | anybody) (!... (is | will | would | can | should | really)) | anything else $",
    "want (to (!be) | some | something | any) | ever (PARTICIPLE | _ed) | you know what i mean $",
    "(got | need) (a (minute | second | sec | moment | hand) | any | anything)",
    "(did | do | MODAL) (the | my)? (!GRAMMATICAL | ADVERB | VERB | some) _ VERB (!AUXILIARY)",
    "has DETERMINER _ (PARTICIPLE | _ed)",
    "(is | does) (!not | a | an | ADVERB | DEGREE | _ing) _ _",
    "(!one | two | _ or (two | so | not)) _ or _ $",
)
_RUN_ON_QUESTION = pattern(_INVERSION, _DIRECT_WH, "what is (the | DETERMINER _ name) | what time $")
# Inside a sentence with no question mark, only these are safe to read as questions.
_SURELY_ASKS = pattern(
    "(what | how | why | where) (AUXILIARY | ... AUXILIARY you) | WH _? _? AUXILIARY (you | your)",
    "(how | what) (about | bout) | how come | what time $ | what if | how (would | should) i know",
    "how (long | much | many | often | far) _? AUXILIARY (!not)",
    "(DO | MODAL | are | have) not? you | (may | can | could) i VERB | is there (DETERMINER | INDEFINITE)",
    "(is | does) (it | he | she) (!$ | AUXILIARY | ADVERB? INFLECTED) | is that (QUALITY | a | okay | why | what)",
)
_WH_FIRST = pattern("(PREPOSITION | just | exactly | really)? WH")
_SUBORDINATE_WH = pattern("when (SUBJECT | DETERMINER) | (which | who) (SUBJECT | is why | means)")
_ME_TOO = pattern("AUXILIARY (SUBJECT $ | i (!VERB | ADVERB | _ing | not) | (my | the) _ $ | all (the | my))")

_STARTS = AUXILIARY | WH | words("any in to for at from with on since")
_INVERTED_SUBJECTS = SUBJECT | POINTER | words("not your anyone")
_EMBEDS = words("know knows knew sure idea see about at on out me ask asked tell understand remember")
_ENDS_CLAUSE = QUALITY | words("it them too though hi hello thanks haha but and yet")
# After these, an auxiliary or a question word goes on with the same clause.
_CONTINUES_CLAUSE = (SUBJECT | WH | AUXILIARY) - {"it", "you"} | words(
    "to not neither nor so as only never there this thing problem wonder of really just also"
)
_ASKING_WORDS = WH | AUXILIARY
_LONGEST_QUESTION = 12  # in clauses; the bound keeps a turn full of commas linear


def question_clause(sentence: Sentence) -> str | None:
    """Return the sentence from where its question starts, if anything in its wording asks."""
    marked = sentence.mark == "?"
    for at, clause in enumerate(sentence.clauses):
        head = clause.partition(" ")[0]
        if head not in _STARTS or (at and len(sentence.clauses) - at > _LONGEST_QUESTION):
            continue
        rest = "".join(sentence.clauses[at:]) if at else sentence.text
        if marked:
            if head in AUXILIARY or opens_with_wh(rest) or WORDED_AS_QUESTION.match(rest):
                return rest
        elif WORDED_AS_QUESTION.match(rest) and (_SURELY_ASKS.match(rest) if at else not agrees(sentence)):
            return rest
    if not sentence.mark and _CLIPPED_QUESTION.match(sentence.text) and not agrees(sentence):
        return sentence.text
    if marked or not sentence.mark or "you" in sentence.vocabulary:
        return _run_on_question(sentence.words, marked)
    return None


def opens_with_wh(question: str) -> bool:
    return bool(_WH_FIRST.match(question)) and not _SUBORDINATE_WH.match(question)


def agrees(sentence: Sentence) -> bool:
    """Tell "so do I", whose "so" was taken for a filler, from "do I"."""
    return sentence.opener.endswith("so ") and bool(_ME_TOO.match(sentence.text))


def _run_on_question(tokens: list[str], marked: bool) -> str | None:
    """Find a question that follows another clause with nothing between them: "i love it do you"."""
    for at, word in enumerate(tokens[1:-1], 1):
        if word in _ASKING_WORDS and tokens[at - 1] not in _CONTINUES_CLAUSE and _may_start_question(tokens, at):
            ahead = " ".join(tokens[at : at + 20]) + " "
            if _RUN_ON_QUESTION.match(ahead) and (marked or _SURELY_ASKS.match(ahead)):
                return " ".join(tokens[at:]) + " "
    return None


def _may_start_question(tokens: list[str], at: int) -> bool:
    before, word, after = tokens[at - 1 : at + 2]
    if word in WH:
        return before not in _EMBEDS or "you" in tokens[at + 2 : at + 5]
    # "The trouble is it broke" only looks inverted.
    return after in _INVERTED_SUBJECTS and (word not in ("is", "was", "does") or before in _ENDS_CLAUSE)
