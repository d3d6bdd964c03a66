"""The eight kinds of English question, and the requests that are worded as one."""

from rejoinder.functions.rules.english_asking import WORDED_AS_QUESTION, agrees, opens_with_wh, question_clause
from rejoinder.functions.rules.english_patterns import pattern
from rejoinder.functions.rules.english_rhetorical import is_rhetorical
from rejoinder.functions.rules.english_text import Sentence
from rejoinder.functions.rules.english_words import ACTION, AUXILIARY, POINTER, SUBJECT, words

_BACKCHANNEL = pattern(
    "wait? (really | seriously | for real | i know right) ADDRESS? $",
    "((is | was) that (so | right | true | a fact) | are you (serious | for real)) ADDRESS? $",
    "AUXILIARY not? (SUBJECT | there) (really | now)? $",
)
_MARKED_BACKCHANNEL = pattern(
    "really? (SUBJECT AUXILIARY not? | right | huh | no (way | kidding) | you think so? | that so)? $",
    "you are (kidding | joking) $",
)
_NO_BACKCHANNEL = pattern("... do not? it now? $ | (yeah | yes | no | but | i mean)+ (really | seriously | for real)")
_ECHO = pattern("oh you (DO | BE | HAVE | can) not? $")
_BACKCHANNEL_STARTS = AUXILIARY | words("really seriously for i wait")

_TAG_CLAUSE = pattern(
    "(AUXILIARY not? (SUBJECT | there) not? ADDRESS? | (do | would) not you (think | agree | say) | huh | eh) $"
)
_MARKED_TAG_CLAUSE = pattern(
    "(right | correct | agreed | remember | you know | you? see | is not that (right | so) | am i right) $"
)
_NEGATIVE_TAG = pattern("(AUXILIARY not SUBJECT | do not you (think | agree) | huh | eh) (ADDRESS | though)? $")
_ECHOING_TAG = pattern("AUXILIARY (SUBJECT | not? there) $")
# After "is", "feeling" and the like, "right" and "okay" are adjectives.
_NO_LINKING_WORD = "(!BE | be | or | not | DEGREE | the | all | _ing | feel | look | sound | sounds | everything) _"
_CHECK_WORD = pattern(f"{_NO_LINKING_WORD} (right | okay | correct | yeah | yes | no | alright) $ | (!DO) _ you know $")
_UNMARKED_CHECK_WORD = pattern(f"(!it | turn | DETERMINER | ADVERB) {_NO_LINKING_WORD} right $")
_CHECKED_SUBJECTS = SUBJECT - {"i"} | POINTER
_TAG_ENDS = SUBJECT | words("there huh eh think agree though right")

_OPEN = pattern(
    "(what | how) (about | bout)",
    "what (do | did) you (think | say | reckon) $ | what BE (yours | your (thoughts | opinion | take | view)) $",
    "(any | your) (thoughts | ideas | suggestions | opinion | take) $",
)
_HANDOVER = pattern("(you | yourself | yours | thoughts) $")
_HANDOVER_ENDING = pattern("and for? (you | yourself | yours | your _) $")
# "Can you swim" asks about a skill, and "can I help you" offers.
_POLITE_REQUEST = pattern(
    "(can | could) you (!remember | see | hear | ever | still | (speak | swim | play | sing | drive | cook) _? $)",
    """(would | will) you (please | kindly | mind | be so | help | tell | show | give | let | bring | send | do me
    | pass | excuse | sign | fill | wait | come | take | call | get me | hold | marry)""",
    """(can | could | may | might) (i | we)
    (!help | be of | assist | pay | return | find | still | expect | (get | offer) you | do (for | anything))""",
    "would it be possible (to | for)",
    "(can | could) (someone | somebody | anyone | anybody) | shall we | do you mind | do you think (you | i) could",
    "why do not (you | we) (!like | want | have (a | any) | know | think | believe | care) | why not VERB",
    "(how | what) about (ONLY_SUBJECT | if | you ACTION | _ing (OBJECT | DETERMINER | PREPOSITION | PARTICLE))",
    "how about (DETERMINER _ (go | come | take | do | get) | (going | having | getting | taking | meeting | trying))",
    "what do you say (we | to) | let us",
)
_OR_NOT = pattern(
    "or (not | no) (yet | ADDRESS | then | really | so much)? $",
    "or AUXILIARY (not SUBJECT | SUBJECT not)",
    "yes or no $",
)
# "Or something" and "one or two" are vague, and offer nothing.
_CHOICE = pattern(
    "or (!INDEFINITE | so | what $ | whatever | two | three | more | less | not | other | any | her | she | stuff | $)"
)
_ANY_OF = pattern(
    "(have you | AUXILIARY (you (have | know) | there)? (any | ever | a favorite) | do you know WH) (!... or AUXILIARY)"
)
_COMPARISON = pattern("which | who | prefer | rather | better | best | more | favorite | worse | or AUXILIARY")
_WH_IN_PLACE = pattern(
    "(!know | remember | tell | see | sure | mean | me | idea | or) _ (WH | how (many | much | long)) $",
    "(PREPOSITION | like | a | the | did | is) WH _ $",
)


def question_function(sentence: Sentence) -> str | None:
    """Name the sentence's kind of question, or the request that it makes in the form of one."""
    marked = sentence.mark == "?"
    if not sentence.words:
        return "question.backchannel" if marked else None
    if len(sentence.words) <= 5 and _is_backchannel(sentence):
        return "question.backchannel"
    if (marked or sentence.words[-1] in _TAG_ENDS) and _has_tag(sentence):
        return "question.tag"
    if (marked or len(sentence.words) == 1) and _hands_over(sentence):
        return "question.open"
    question = question_clause(sentence)
    return _kind(question or sentence.text, sentence) if question or marked else None


def is_lone_tag(sentence: Sentence) -> bool:
    """Whether the sentence is all tag, so that it checks a statement just before it: "It's far. Isn't it?"."""
    return bool(_TAG_CLAUSE.match(sentence.text) and "not" in sentence.vocabulary) or sentence.text == "right "


def _kind(question: str, sentence: Sentence) -> str:
    has_or = "or" in sentence.vocabulary
    if has_or and _OR_NOT.search(question):
        return "question.a-not-a"
    if is_rhetorical(question, sentence):
        return "question.rhetorical"
    if has_or and _offers_choice(question, sentence):
        return "question.alternative"
    if _POLITE_REQUEST.match(question):
        return "imperative.request"
    if _OPEN.match(question):
        return "question.open"
    if opens_with_wh(question):
        return "question.wh"
    if "please" in sentence.vocabulary:
        return "imperative.request"
    if _WH_IN_PLACE.search(question) and not WORDED_AS_QUESTION.match(question):
        return "question.wh"
    return "question.yes-no"


def _offers_choice(question: str, sentence: Sentence) -> bool:
    """Tell "tea or coffee" from the "or" of "have you been to Rome or Paris" and "why do cats or dogs run"."""
    if not _CHOICE.search(question) or _ANY_OF.match(question):
        return False
    return len(sentence.clauses) > 1 or not opens_with_wh(question) or bool(_COMPARISON.search(question))


def _is_backchannel(sentence: Sentence) -> bool:
    text = sentence.text
    if sentence.mark == "?":
        return bool(_BACKCHANNEL.match(text) or _MARKED_BACKCHANNEL.match(text))
    if sentence.opener and _ECHO.match(sentence.opener + text):
        return True
    if sentence.words[0] not in _BACKCHANNEL_STARTS or not _BACKCHANNEL.match(text):
        return False
    return not agrees(sentence) and not _NO_BACKCHANNEL.match(sentence.opener + text)


def _has_tag(sentence: Sentence) -> bool:
    tokens, last, marked = sentence.words, sentence.clauses[-1], sentence.mark == "?"
    if len(tokens) < (2 if len(sentence.clauses) > 1 else 3) or WORDED_AS_QUESTION.match(sentence.text):
        return False
    if marked and tokens[0] in ACTION and tokens[-1] in ("okay", "alright"):
        return True
    if len(sentence.clauses) > 1:
        if _TAG_CLAUSE.match(last) or (marked and _MARKED_TAG_CLAUSE.match(last)):
            # "I like it, do you?" asks about someone else.
            return not (tokens[0] == "i" and tokens[-1] == "you" and tokens.count("you") == 1)
        if WORDED_AS_QUESTION.match(last):
            return False
    ending = " ".join(tokens[1:][-5:]) + " "
    if _NEGATIVE_TAG.search(ending):
        return True
    if _ECHOING_TAG.search(ending):
        subject = "it" if tokens[0] in ("this", "that") else tokens[0]
        return subject == tokens[-1] and (marked or "not" in sentence.vocabulary)
    if marked:
        return bool(_CHECK_WORD.search(ending))
    return not sentence.mark and tokens[0] in _CHECKED_SUBJECTS and bool(_UNMARKED_CHECK_WORD.search(ending))


def _hands_over(sentence: Sentence) -> bool:
    if sentence.mark == "?":
        return bool(_HANDOVER.match(sentence.clauses[-1]) or _HANDOVER_ENDING.search(sentence.opener + sentence.text))
    return sentence.opener.endswith("and ") and bool(_HANDOVER.match(sentence.text))
