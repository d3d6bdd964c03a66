"""Whether an English sentence tells someone to do a thing, or not to, and how bluntly."""

from rejoinder.functions.rules.english_patterns import pattern
from rejoinder.functions.rules.english_statements import has_verb
from rejoinder.functions.rules.english_text import Sentence
from rejoinder.functions.rules.english_words import ACTION, NOUN_LIKE, SUBORDINATOR, words

_PROHIBITION = pattern(
    "you (must | shall) (not | never) (!have | know | like | be (a | able) | believe | remember | want)",
    "you (can | may) not (park | smoke | enter | bring | stay | sit | stand | use | touch | leave | swim)",
    "you (can | may) not ((come | go) in | take (photos | pictures) | (do | say) (that | this) | ... here $)",
    "you may not (!be | have | STATE | even | get | find | remember) _ _",
    "do not (you dare | you ever | ever) | never ever | you are not (to | supposed to)",
    "no (smoking | parking | talking | entry | cheating | running | peeking) | no more? _ allowed",
    "(nobody | no one) (may | is to) (!have | be | know) | no _s please | keep (off | out $)",
    "(i | we) (forbid | prohibit | (do | will | can) not (allow | permit))",
)
_PROHIBITION_CUES = words("allowed permitted forbidden prohibited banned")
_RULE = pattern(
    "(is | are) (not ADVERB? (allowed | permitted) | strictly? (forbidden | prohibited))",
    "(no | nobody) _? _? (is | are) (allowed | permitted)",
)
_REFUSAL = pattern(
    "... (sorry | afraid | sir | madam) but? you can not (!be | make | come | see | find | say)",
)
# "Don't know" has lost its "I", and advises nothing.
_DISSUASION = pattern(
    "please? just? do not (!SUBJECT | really | have | mind $ | even? MENTAL)",
    "you ADVERB? (should | ought) ADVERB? (not | never) (!have) | (you (would | had)?)? better not",
    "please? (stop | quit | avoid) _ing | never (mind | do | (!come | hit | put | quit | read | run | set) ACTION)",
    "no (need to | worries) | there is no need to | you need not | (let us | try) not",
    "i do not think you should (!not) | i would not (worry | bother | do that | recommend | click | risk | count on)",
    "we (should | (had | would) better) not (!have)",
)
_REQUEST = pattern(
    "please | kindly | just? let (us | me) | (excuse | pardon | forgive | allow) me | feel free | pardon $",
    "(maybe | perhaps | i think)? (you | we) ADVERB? (should | ought to) (!have | be (able | _ing) | know | $)",
    "(maybe | perhaps) (you | we) (can | could) | (you | we) (would | had)? better | you (might | may) want to",
    "you ADVERB? (have? got | have | need) to (see | watch | try | check | listen | hear | come | read)",
    "i would? (strongly | highly)? (suggest | recommend | advise) (you | that (you | we) | we | _ing)",
    "i (need | want | would like) you to",
    "(i | we) would (appreciate it | be grateful) if you",
    "i (wonder | was wondering) if (you | i) could | just? (a | one) (moment | minute | second) $",
)
_ORDER = pattern(
    "you must (!be | have | of | not | feel | love | get | ADVERB | MENTAL)",
    "have (a (seat | look | try) | some | another) | think (about | of)",
    "just? (give | tell | call | show | send | trust) (me | us) | just (ask | try) | take your time",
    "believe me | see (if | for yourself) | you (go | come | wait | stay | sit) PARTICLE $",
)
_SOFTENER = pattern("(just | double | always | simply | maybe | do (!(!ACTION)))+")
_COMPLEMENT = pattern("_ (OBJECT | DETERMINER | PARTICLE | INDEFINITE | hard | well | with | to)")
# A verb at the head that orders nothing: it belongs to the subject, as in a title, or its subject was dropped.
_NO_ORDER = pattern(
    "_ (of | AUXILIARY | 's | ONLY_SUBJECT) | _ (!SUBJECT | WH | sure | me) _ (BE | has)",
    "_ _ _? (is | was | sounded | sounds) (a | the | my | like | one)",
    "look (like | forward) | do (not | too | so $ | $) | let (you | guys) | come to think | shoot",
    "wait (yeah | yes | no) $ | (say | mix | put | draw | pick) $",
)
# Forms that are imperative wherever they stand, as in chat that runs its clauses together.
_RUN_ON_REQUEST = pattern(
    "please (ACTION | have) | let (us (go | do | get | see | try | watch | talk | meet | play) | me know)",
    "you should (!have | be) ADVERB? VERB",
)
_RUN_ON_DISSUASION = pattern("please do not | (!SUBJECT | ADVERB | who | that | people) _ do not (worry | forget | be)")
_RUN_ON_CUES = words("please let should worry forget")
_STARTS = ACTION | words(
    """you we i do no never please kindly just always simply maybe perhaps better there pardon feel have think guess
    believe see double a one nobody"""
)
_ADVICE_CUES = words("you should suggest recommend advise better forbid prohibit allow permit would wonder could can")


def imperative_function(sentence: Sentence) -> str | None:
    vocabulary = sentence.vocabulary
    if not vocabulary.isdisjoint(_PROHIBITION_CUES) and _RULE.search(sentence.text):
        return "imperative.forbid"
    if "not" in vocabulary and "can" in vocabulary and _REFUSAL.match(sentence.opener + sentence.text):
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
    return None if vocabulary.isdisjoint(_RUN_ON_CUES) else _run_on_function(sentence)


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


def _run_on_function(sentence: Sentence) -> str | None:
    if sentence.words[-1] == "please" and not has_verb(sentence.words):
        return "imperative.request"
    if _RUN_ON_DISSUASION.search(sentence.text):
        return "imperative.dissuade"
    return "imperative.request" if _RUN_ON_REQUEST.search(sentence.text) else None
