"""Whether an English sentence tells someone to do a thing, or not to, and how bluntly."""

from rejoinder.functions.rules.english_patterns import pattern
from rejoinder.functions.rules.english_statements import has_verb
from rejoinder.functions.rules.english_text import Sentence
from rejoinder.functions.rules.english_words import ACTION, NOUN_LIKE, SUBORDINATOR, words

_PROHIBITION = pattern(
    "you (must | may | shall) (not | never) (!have | know | like | be (a | able) | believe | remember | want | agree)",
    """you can not (park | smoke | enter | bring | stay | sit | stand | come in | go in | use | touch | leave | swim
    | take (photos | pictures) | do (that | this) | ... (here | in here) $)""",
    "do not (you dare | you ever | ever) | never ever | no (smoking | parking | talking | entry | cheating | running)",
    "no (_ | more _ing) allowed | (i | we) (forbid | prohibit | (do | will | can) not (allow | permit)) | you are not to",
)
_PROHIBITION_CUES = words("allowed permitted forbidden prohibited banned")
_RULE = pattern(
    "(is | are) (not (allowed | permitted) | strictly? (forbidden | prohibited))",
    "(no | nobody) _? _? (is | are) (allowed | permitted)",
)
_DISSUASION = pattern(
    "please? just? do not (!SUBJECT | know | think | like | care | really | have | mind $ | see | remember | want | need)",
    "you (should | ought) ADVERB? (not | never) (!have) | you ADVERB should not | (you (would | had)?)? better not",
    "please? (stop | quit) _ing | never (mind | do | give | say | trust | forget | let | go | be | tell | use | leave)",
    "no (need to | worries) | (let us | try) not | you need not | there is no need to | i do not think you should",
    "i would not (worry | bother | do that | recommend) | we (should | had better | would better) not (!have)",
)
_REQUEST = pattern(
    "please | kindly | just? let (us | me) | (excuse | pardon | forgive | allow) me | feel free | pardon $",
    "(maybe | perhaps | i think)? (you | we) ADVERB? (should | ought to) (!have | be (able | _ing) | know | not | $)",
    "(maybe | perhaps) (you | we) (can | could) | (you | we) (would | had) better | you (might | may) want to",
    "i (suggest | recommend | advise) (you | that | we | _ing) | i (need | want | would like) you to",
    "i (wonder | was wondering) if (you | i) could | (just)? (a | one) (moment | minute | second) please",
)
_ORDER = pattern(
    "you must (!be | have | not | feel | know | ADVERB | like | love) | have a (seat | look | try) | think (about | of)",
    "guess $ | believe me | see (if | for yourself) | you (go | come | wait | stay | sit) PARTICLE $",
)
_SOFTENER = pattern("(just | always | simply | maybe | do (!(!ACTION)))+")
_COMPLEMENT = pattern("_ (OBJECT | DETERMINER | PARTICLE | INDEFINITE | hard | well | with | to)")
# A verb at the head that orders nothing: it is part of the subject, or its subject was dropped.
_NO_ORDER = pattern(
    "_ (of | AUXILIARY | 's | i | he | she | we | they) | _ (!SUBJECT | WH | sure | me) _ (is | was | are | were | has)",
    "(look | looking) (like | forward) | do (not | too | so $ | $) | read (it | that) (in | somewhere) | come to think",
    "(get | let | take) _ _? (is | was) | (say | mix | beat | hit | set | put | cut | draw | fly | pick) $",
)
_STARTS = ACTION | words(
    """you we i do no never please kindly just always simply maybe perhaps better there pardon feel have think guess
    believe see a one"""
)
_ADVICE_CUES = words("you should suggest recommend advise better forbid prohibit allow permit would wonder could can")


def imperative_function(sentence: Sentence) -> str | None:
    vocabulary = sentence.vocabulary
    if not vocabulary.isdisjoint(_PROHIBITION_CUES) and _RULE.search(sentence.text):
        return "imperative.forbid"
    bare_verb_orders = True
    for clause in sentence.clauses:
        head = clause.partition(" ")[0]
        if head in _STARTS and not (head == "i" and vocabulary.isdisjoint(_ADVICE_CUES)):
            function = _clause_function(clause, bare_verb_orders)
            if function == "imperative.command" and "please" in vocabulary:
                return "imperative.request"
            if function and (clause != "please " or bare_verb_orders):
                return function
        # After a full clause, a bare verb more often goes on with a list: "we eat, watch a film, go home".
        if bare_verb_orders and len(sentence.clauses) > 1:
            bare_verb_orders = head in SUBORDINATOR or not has_verb(clause.split())
    return _run_on_request(sentence) if "please" in vocabulary or "let" in vocabulary else None


def _clause_function(clause: str, bare_verb_orders: bool) -> str | None:
    if _PROHIBITION.match(clause):
        return "imperative.forbid"
    if _DISSUASION.match(clause):
        return "imperative.dissuade"
    if _REQUEST.match(clause):
        return "imperative.request"
    if _ORDER.match(clause) or (bare_verb_orders and _opens_with_order(clause)):
        return "imperative.command"
    return None


def _opens_with_order(clause: str) -> bool:
    if softener := _SOFTENER.match(clause):
        clause = clause[softener.end() :]
    verb = clause.partition(" ")[0]
    if verb not in ACTION or _NO_ORDER.match(clause):
        return False
    return verb not in NOUN_LIKE or bool(_COMPLEMENT.match(clause))


_RUN_ON_REQUEST = pattern("please (ACTION | have) | let (us (go | do | get | see) | me know)")


def _run_on_request(sentence: Sentence) -> str | None:
    if sentence.words[-1] == "please" and not has_verb(sentence.words):
        return "imperative.request"
    if "please do not " in sentence.text:
        return "imperative.dissuade"
    return "imperative.request" if _RUN_ON_REQUEST.search(sentence.text) else None
