"""English greetings and outbursts."""

from rejoinder.functions.rules.english_patterns import pattern
from rejoinder.functions.rules.english_text import Sentence
from rejoinder.functions.rules.english_words import INTERJECTION, LAUGHTER, QUALITY, STRONG, SUBJECT, words

_IT_WAS = "(it (is | was | has | been)+)?"
_GREETING = pattern(
    "hi | hello | greetings | welcome | good (morning | afternoon | evening | night | day $)",
    "(morning | evening | night) ADDRESS? $ | how do you do $ | long time no see",
    f"{_IT_WAS} DEGREE? (QUALITY | glad | pleased | a? pleasure) (to (meet | see) | meeting | seeing) you",
    f"{_IT_WAS} DEGREE? (QUALITY | a? pleasure) (talking | chatting | to (talk | chat)) ((to | with) you | $)",
    "(i | we)? have? ADVERB? enjoyed (talking | chatting | speaking | (our | the) (chat | talk | conversation))",
    "(until | till) next time | (see | catch) you ADDRESS | hope to (see | talk to) you",
    "bye | farewell | take care (!of) | sweet dreams | sleep (well | tight) | safe travels",
    "(i will)? (see | catch | talk to) you (later | soon | then | tomorrow | around | next | there | again | at | $)",
    "(no | why | i | many)? (thanks (!to _ _) | thank you) | cheers | my pleasure | you are DEGREE? welcome (!to)",
    "(happy | merry) _? (HOLIDAY | year | day) | congratulations | good luck | best (wishes | of luck)",
    "(i? hope)? you? have (a | an) DEGREE? (QUALITY | safe | happy | pleasant) (OCCASION | HOLIDAY)",
    "have fun | enjoy (your | $) | get well soon | god? bless you | all the best $ | same to you",
    "(much | i | we)? really? (appreciated | appreciate (it | your (help | time))) $",
    "(kind | best | warm)? regards $",
    "(i | we)? wish you (!were | would | had | could)",
)
_GREETING_CUES = words(
    """hi hello greetings bye farewell cheers congratulations welcome thanks thank morning afternoon evening night luck
    happy merry have enjoy meet meeting see seeing talk talking chat chatting catch pleasure care best dreams sleep
    soon enjoyed next bless wish travels same how appreciate appreciated regards"""
)
_CLOSING = pattern("(thanks | thank you) (again | a lot | (so | very) much | though | anyway)? $ | bye $ | good luck $")
_SALUTATION = pattern("(hi | hello | good (morning | afternoon | evening))")
_EXCLAMATIVE = pattern(
    "what (a | an) (!... AUXILIARY (you | i) _) | what (QUALITY | luck) (!... AUXILIARY SUBJECT)",
    "how very? QUALITY ($ | of | SUBJECT | to | DETERMINER)",
    "how (_ing | _ful | _ous | unlucky | unfair) $ | how time flies",
    "how (fast | big | tall | well | hot | cold) SUBJECT _ $ | such (a | an) QUALITY",
)
_EXCLAMATIVE_CUES = words("what how such")
_OATH = pattern(
    "(my (god | lord | word)? | god | lord | lordy | man | boy | dear | holy _ | shoot | shit | crap) $",
    "(good (grief | lord) | uh oh | thank (god | goodness | heavens) | jesus christ? | good gracious) $",
)
_OUTBURST = pattern(
    "no way $ | well? done $ | good (job | for you) | too bad",
    "i can not (believe | wait) | you are kidding",
)
_INTENSIFIED = pattern("(so | such a) (!SUBJECT | that | the | AUXILIARY | WH | far | $) | (very | really) QUALITY $")
_MILD = words("oh ah man boy")
_SIGHS = ("oh man ", "oh boy ", "ah man ", "man ", "boy ")
_ASSENT = ("yeah ", "yes ", "well ", "okay ", "yeah man ")
_ACKNOWLEDGEMENTS = words("okay yeah yes well right")
_FEELING = INTERJECTION | LAUGHTER | words("man boy god")
_JUDGEMENT = STRONG | QUALITY - words("true pretty kind")
_LONGEST_OUTBURST = 8


def is_greeting(sentence: Sentence) -> bool:
    """Whether the sentence greets, wishes, takes leave or thanks, and does not go on to other business."""
    if sentence.vocabulary.isdisjoint(_GREETING_CUES):
        return "hey" in sentence.opener and sentence.text in ("", "there ", "guys ", "man ", "you ")
    last = sentence.clauses[-1]
    if _GREETING.match(last) and not (_SALUTATION.match(last) and _goes_on(last)):
        return True
    if len(sentence.clauses) > 1 and _GREETING.match(sentence.clauses[0]):
        return last == "you too " or (len(last.split()) <= 3 and not _goes_on(last))
    return len(sentence.words) <= 6 and bool(_CLOSING.search(sentence.text))


def _goes_on(clause: str) -> bool:
    return not SUBJECT.isdisjoint(clause.split()) or " is " in clause


def is_exclamative(sentence: Sentence) -> bool:
    """Whether a question word opens an outburst, as in "what a view", and not a question."""
    if sentence.mark == "?" or sentence.vocabulary.isdisjoint(_EXCLAMATIVE_CUES):
        return False
    return any(map(_EXCLAMATIVE.match, sentence.clauses))


def exclamation_function(sentence: Sentence) -> str | None:
    interjections = _FEELING.intersection(sentence.opener.split()) if sentence.opener else frozenset()
    if interjections or not sentence.vocabulary.isdisjoint(INTERJECTION):
        if _interjection_is_felt(sentence, interjections):
            return "exclamation.interjection"
    elif len(sentence.words) < 3 and _OATH.match(sentence.text):
        return "exclamation.interjection"
    if sentence.opener == "so " and len(sentence.words) == 1 and sentence.words[0] in _JUDGEMENT:
        return "exclamation.plain"
    if is_exclamative(sentence) or (sentence.mark == "!" and _is_emphatic(sentence)):
        return "exclamation.interjection" if interjections else "exclamation.plain"
    return None


def _interjection_is_felt(sentence: Sentence, interjections: frozenset[str]) -> bool:
    """Tell "oh, I love it" from "oh, I went there", where "oh" only takes the turn."""
    length = len(sentence.words)
    if not interjections:
        return length <= _LONGEST_OUTBURST and sentence.words[-1] in INTERJECTION
    if interjections - _MILD - LAUGHTER:
        return length <= 2 * _LONGEST_OUTBURST or sentence.mark == "!"
    if not length:
        return sentence.mark == "!" or _ACKNOWLEDGEMENTS.isdisjoint(sentence.opener.split())
    if _OATH.match(sentence.clauses[0]) or sentence.opener.startswith(_SIGHS):
        return True
    if sentence.opener.endswith(_ASSENT) and sentence.mark != "!":
        return False
    if length > _LONGEST_OUTBURST or "not" in sentence.vocabulary:
        return False
    if interjections <= LAUGHTER:
        return not sentence.vocabulary.isdisjoint(STRONG)
    return sentence.mark == "!" or not sentence.vocabulary.isdisjoint(_JUDGEMENT)


def _is_emphatic(sentence: Sentence) -> bool:
    """Chat puts "!" after anything, so the words must carry feeling too."""
    if len(sentence.words) > _LONGEST_OUTBURST or "why" in sentence.vocabulary:
        return False
    if _OUTBURST.match(sentence.text) or _INTENSIFIED.search(sentence.text):
        return True
    if "not" in sentence.vocabulary or (len(sentence.words) > 5 and sentence.words[0] == "i"):
        return False
    return not sentence.vocabulary.isdisjoint(_JUDGEMENT if len(sentence.words) <= 3 else STRONG)
