"""Whether an English sentence asks something, and which kind of question it is."""

from rejoinder.functions.rules.english_patterns import pattern
from rejoinder.functions.rules.english_text import Sentence
from rejoinder.functions.rules.english_words import AUXILIARY, GRAMMATICAL, INFLECTED, SUBJECT, VERB, WH, words

# An auxiliary before its subject. "Do it" and "have a seat" are orders, and "was a good day" has lost its subject.
_INVERSION = """(
    (is | was) not? (he | she | it | this | that | there | your | anyone | anybody | anything | everything | i)
    | (are | were) not? (you | we | they | there | these | those | your) | am i
    | (does | did) not? (i | you | he | she | we | they | anyone | anybody | your) | does not? (it | this | that)
    | did not? (it | that | this) (ADVERB | VERB) | do not? (i | you | we | they) | have not? (i | you | we | they)
    | has not? (he | she | it | anyone | anybody | there) | had you
    | MODAL not? (SUBJECT | POINTER | INDEFINITE | your | my) )"""
_WH_INVERSION = f"""(
    PREPOSITION? (WH | what else | who else | what the (hell | heck)) (exactly | on earth)? {_INVERSION}
    | how come | how (many | much) _? _? (AUXILIARY (!not) | $) | how (long | old | far | often | soon) AUXILIARY
    | (why | how | where | when) AUXILIARY | (what | which) (kind | kinds | sort | type | time) ... {_INVERSION}
    | (what | who) (is | are | was) (the | your | you | up) )"""
_UNMARKED_QUESTION = pattern(
    f"{_INVERSION} | {_WH_INVERSION}",
    f"(what | which | whose | how) (!a | an | SUBJECT | DETERMINER) _ _? _? {_INVERSION}",
    "(what | who | which one?) else? (AUXILIARY | _ed | INFLECTED) (!... (me | us) ADVERB? _? (is | was))",
    "WH (else | not | so | for | one | time | now | then)? $ | why (not | bother) | what if",
    "(is | are | does) (the | my | his | her | their | all) | which (!AUXILIARY | SUBJECT) _ (is | was) (better | best)",
)
# What is a question only where the writer uses no punctuation.
_BARE_QUESTION = pattern(
    "you (_ing | ok | okay | alright | there | ready | sure $ | free | busy | home | still (there | up | _ing) | ever)",
    "(any | anyone | anybody) (!... (is | will | would | can | should)) | want to (!be) | ever (been | seen | heard | _ed)",
    "anything else $ | (is | does) (!not | a | an | ADVERB | DEGREE | _ing) _ _",
)
_RUN_ON_QUESTION = pattern(f"{_WH_INVERSION} | (how | what) about | {_INVERSION}")
_SURE_RUN_ON = pattern(
    "WH _? _? AUXILIARY | (how | what) about | how come | (DO | MODAL | are | have) not? you | is there"
)
_ECHO_AGREEMENT = pattern("AUXILIARY (i | we) $ | AUXILIARY i (!VERB | ADVERB | _ing | not)")
_WH_FIRST = pattern("PREPOSITION? WH", "(about | just | exactly) (how | what | when | where)")
_WH_IN_PLACE = pattern("(like | for | to | from | about | with | since | by | a | the | did | is | in) WH _? $")
_TIME_CLAUSE = pattern("when (SUBJECT | DETERMINER)", "(which | who) (SUBJECT | is why)")

_TAG_CLAUSE = pattern(
    "(AUXILIARY not? (SUBJECT | there) not? | right | correct | huh | eh | you know | do not you (think | agree)) $",
    "(is not that (right | so) | am i right | remember | you see | see | agreed | would not you (say | agree)) $",
)
_TAG_ENDING = pattern(
    "(AUXILIARY not (SUBJECT | there) | huh | eh | do not you (think | agree)) (ADDRESS | though)? $",
)
_MARKED_TAG_ENDING = pattern("(right | okay | correct | yeah | yes | no | alright | you know) $")
_BACKCHANNEL = pattern(
    """( really | seriously | for real | (is | was) that (so | right | true | a fact) | AUXILIARY not? (SUBJECT | there)
    really? | are you (serious | kidding me? | joking) ) ADDRESS? $"""
)
_MARKED_BACKCHANNEL = pattern(
    "really? (SUBJECT AUXILIARY not? | right | huh | no (way | kidding) | you think so? | that so | i know right)? $",
)
_OPEN = pattern(
    "(what | how) (about | bout)",
    "what (do | did) you (think | say | reckon) $ | (what (is | are)) yours $ | any (thoughts | ideas | suggestions) $",
    "what (is | are) your (thoughts | opinion | take | view) $",
)
_HANDOVER = pattern("(and? (you | yourself | yours) | and your _ _? | thoughts) $")
_HANDOVER_ENDING = pattern("and (you | yourself | yours) $")
_RHETORICAL = pattern(
    "who (cares | knows $ | knew | does not | would not | could not | is not $ | needs | am i to | can (blame | say))",
    "who (would | could) (ever | want | have (thought | guessed | known) | do | forget | resist) | who the (hell | heck)",
    "what is (the (point | use) (!of (the | this | that)) | not to) | what (more | else) (can | could) | so what $",
    "what (can i say | could (go wrong | be better) | difference does | good is | was i thinking | were they thinking)",
    "why (bother | would (i | anyone | anybody | not i) | should i | on earth)",
    "how (can | could) (SUBJECT | anyone) (not | forget | ever | possibly | say that) | how could (you | he | she | they)",
    "how (should | would) i know | how (dare | am i supposed) | how QUALITY (is | was | would) that",
    "(can | could | would) you (believe | imagine) | are you (crazy | nuts | insane | out of your) | (do | are) not we all",
    "(is | was) not (that | it | he | she | this) DEGREE? (QUALITY | something | the truth) | guess what",
)
_POLITE_REQUEST = pattern(
    "(can | could) you (!believe | imagine | (ever | still) | (speak | swim | play | sing | drive | cook) _? $)",
    """(would | will) you (please | kindly | mind | be so | help | tell | show | give | let | bring | send | do me | pass
    | excuse | sign | fill | wait | come | take | call | get me | hold | marry)""",
    "(can | could | may | might) (i | we) (!help | be of | assist | (get | offer) you | do (for | anything))",
    "(can | could) (someone | somebody | anyone | anybody) | shall we | do you mind | do you think (you | i) could",
    "why do not (you | we) (!like | want | have (a | any) | know | think | believe | care) | why not VERB",
    "(how | what) about (we | i | if | _ing (OBJECT | DETERMINER | PREPOSITION | PARTICLE)) | what do you say (we | to)",
)
_OR_NOT = pattern("or (not | no) (yet | ADDRESS | then)? $", "or AUXILIARY (not SUBJECT | SUBJECT not) $")
_CHOICE = pattern(
    """or (!something | anything | so | what $ | whatever | two | more | less | other | someone | anyone | somewhere
    | any | even | $)"""
)
_NO_REAL_CHOICE = pattern("(have you | AUXILIARY (you (have | know | seen) | there)? (any | ever)) (!... or AUXILIARY)")

_QUESTION_STARTS = AUXILIARY | WH | words("you any anyone anybody anything want ever in to for at from with on")
_TAG_ENDS = SUBJECT | words("there huh eh think agree though")
# After these, an auxiliary or a question word goes on with the same clause.
_CONTINUES = (SUBJECT | WH | AUXILIARY) - {"it", "you"} | words(
    "to not neither nor so as only never that there this thing problem know wonder sure of"
)


def question_function(sentence: Sentence) -> str | None:
    """Name the sentence's kind of question, or the request that it makes in the form of one."""
    marked = sentence.mark == "?"
    text = sentence.text
    if not text:
        return "question.backchannel" if marked else None
    if _is_backchannel(sentence):
        return "question.backchannel"
    if _has_tag(sentence):
        return "question.tag"
    if _hands_over(sentence):
        return "question.open"
    question = _question_clause(sentence)
    if question is None and not marked:
        return None
    return _kind(question or text, sentence)


def _kind(question: str, sentence: Sentence) -> str:
    has_or = "or" in sentence.vocabulary
    if has_or and _OR_NOT.search(sentence.text):
        return "question.a-not-a"
    if _RHETORICAL.match(question) or (question == "why not " and sentence.opener.endswith(("sure ", "yeah "))):
        return "question.rhetorical"
    if has_or and _CHOICE.search(question) and not _NO_REAL_CHOICE.match(question):
        return "question.alternative"
    if _POLITE_REQUEST.match(question):
        return "imperative.request"
    if _OPEN.match(question):
        return "question.open"
    if _WH_FIRST.match(question) and not _TIME_CLAUSE.match(question):
        return "question.wh"
    if "please" in sentence.vocabulary or question.startswith("let us "):
        return "imperative.request"
    if _WH_IN_PLACE.search(question) and not _UNMARKED_QUESTION.match(question):
        return "question.wh"
    return "question.yes-no"


def _is_backchannel(sentence: Sentence) -> bool:
    if len(sentence.words) > 5:
        return False
    if sentence.mark == "?":
        return bool(_BACKCHANNEL.match(sentence.text) or _MARKED_BACKCHANNEL.match(sentence.text))
    return (
        bool(_BACKCHANNEL.match(sentence.text)) and not _agrees(sentence.text, sentence) and sentence.text != "do it "
    )


def _agrees(clause: str, sentence: Sentence) -> bool:
    """Tell "so do I", whose "so" was taken for a filler, from "do I"."""
    return sentence.opener.endswith("so ") and bool(_ECHO_AGREEMENT.match(clause) or len(sentence.words) == 2)


def _has_tag(sentence: Sentence) -> bool:
    marked = sentence.mark == "?"
    if len(sentence.words) < 3 or not (marked or sentence.words[-1] in _TAG_ENDS):
        return False
    last = sentence.clauses[-1]
    if _UNMARKED_QUESTION.match(sentence.text):
        return False
    if len(sentence.clauses) > 1 and _TAG_CLAUSE.match(last):
        # "I like it, do you?" asks about someone else.
        return (marked or last.split()[0] in AUXILIARY or last in ("huh ", "eh ")) and not (
            last.endswith(" you ") and "you" not in sentence.words[:-1] and sentence.words[0] == "i"
        )
    ending = " ".join(sentence.words[1:][-5:]) + " "
    return bool(_TAG_ENDING.search(ending) or (marked and _MARKED_TAG_ENDING.search(ending)))


def _hands_over(sentence: Sentence) -> bool:
    if sentence.mark == "?":
        return bool(_HANDOVER.match(sentence.clauses[-1]) or _HANDOVER_ENDING.search(sentence.text))
    return sentence.text in ("you ", "yours ", "yourself ") and sentence.opener.endswith("and ")


def _question_clause(sentence: Sentence) -> str | None:
    """Return the sentence from where its question starts, if anything in its wording asks."""
    marked = sentence.mark == "?"
    clauses = sentence.clauses
    for at, clause in enumerate(clauses):
        if clause.partition(" ")[0] not in _QUESTION_STARTS:
            continue
        rest = "".join(clauses[at:]) if at else sentence.text
        if marked and (at == 0 or len(clauses) > 1) and _WH_FIRST.match(rest) and not _TIME_CLAUSE.match(rest):
            return rest
        if _UNMARKED_QUESTION.match(rest) or _OPEN.match(rest):
            if marked or not (_agrees(rest, sentence) or (at and not _SURE_RUN_ON.match(rest))):
                return rest
        elif marked and rest.partition(" ")[0] in AUXILIARY:
            return rest
    if not sentence.mark and _BARE_QUESTION.match(sentence.text):
        return sentence.text
    return _run_on_question(sentence) if marked or not sentence.mark or "you" in sentence.vocabulary else None


def _run_on_question(sentence: Sentence) -> str | None:
    """Find a question that follows another clause with nothing between them: "i love it do you"."""
    tokens = sentence.words
    for at in range(1, len(tokens) - 1):
        word, before = tokens[at], tokens[at - 1]
        if (word not in WH and word not in AUXILIARY) or before in _CONTINUES:
            continue
        ahead = " ".join(tokens[at : at + 10]) + " "
        after_noun = before not in GRAMMATICAL and before not in VERB and before not in INFLECTED
        if _RUN_ON_QUESTION.match(ahead) and (_SURE_RUN_ON.match(ahead) or (sentence.mark == "?" and after_noun)):
            return " ".join(tokens[at:]) + " "
    return None
