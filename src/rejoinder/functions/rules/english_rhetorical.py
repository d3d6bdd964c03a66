"""English questions that expect no answer."""

from rejoinder.functions.rules.english_patterns import pattern
from rejoinder.functions.rules.english_text import Sentence

# The answer is taken to be "nobody", "nothing" or "for no reason".
_EMPTY_ANSWER = pattern(
    "who (even | really)? (cares | knows | knew | needs | the (hell | heck) | (DO | MODAL | HAVE | is) not)",
    "who am i (to | kidding)",
    "who MODAL (ever | even | possibly | have | want | do | forget | resist | ask | blame | say | argue | think)",
    "who (would | could | can | does) $ | who is to say | who (said | says) (!that | it $) | who do you think you are",
    "who wants to (be | pay | live | work | spend | sit | wait | deal)",
    "what is (the (point | use | harm | big deal) (!of (the | this | that)) | not to | there not to | it to you)",
    "what is there to (say | lose | complain | worry)",
    "what (more | else) (can | could) _ (ask | want | say | expect) | what more | what else is new",
    "what (can (i | you) say | could (possibly | go wrong | be _er | be more) | difference does | good (is | does))",
    "what (BE SUBJECT thinking $ | does it matter | do (i | you) know $ | DO you expect $)",
    "what have (i | you) got to lose | what can you do $",
    "what are (friends | the odds | the chances) (for | $)",
    "why (even? bother | would (i | we | anyone | anybody | someone | not) | should (i | we | they) | on earth)",
    "why would (you (!like | choose | pick | rather) | SUBJECT (ever | even | want | do | say))",
    "why (waste | worry | pay | spend | fix | risk)",
    "(what | why) (do | should) i care | why (can | could) not (people | everyone | SUBJECT just) | why me $",
    "how (can | could | would | do) (SUBJECT | anyone) (not | forget | ever | possibly | say that | beat | resist)",
    "how (can | could | would) (anyone | anybody | someone | ... even) | how can (you | that | it) be",
    "how could (you | he | she | they) | how (should | would | do) i know $ | how (dare | BE (i | we) supposed)",
    "how (hard | difficult | bad) (can | could) (it | that) | how many times (do | must | have) i",
    "(why | how) (do | did | would | am) (i | we) (even | ever) | why (does | do | must) _ always (happen | have to)",
    "what (kind | sort) of _ (does | would do) (this | that) $ | how (can | could) (this | that) (be | happen) $",
    "since when | where (would (i | we) be | does the time go)",
)
# An exclamation or a reproach in the form of a question.
_OUTCRY = pattern(
    "how QUALITY (is | was | would) (that | it be) | what the (hell | heck) $ | (guess | you know) what $",
    "(is | was | are | were) not (SUBJECT | that | this) (just | so | DEGREE)? the? (QUALITY | something | _ how)",
    "would not (it | that)? be DEGREE? (QUALITY | something) | (can | could | would) you (believe | even? imagine)",
    "are you (kidding | joking | crazy $ | nuts | insane | blind | deaf | out of your) | you are (kidding | joking) me",
    "(do | are | have) not we all | do not i know it | is not that the truth | do i look like | do not you just",
    "is (this | that) (a | some kind of) joke | is (it | that) too much to ask | do you think i am (stupid | an idiot)",
    "can not you (read | see | tell | take) | do not you (know | realize | see) (that | ONLY_SUBJECT)",
    "can you blame | (does | did) it (really | even) matter | need i | have you lost your mind",
)
_SHRUG = pattern("so what $", "(sure | yeah | yes | okay | of course | well) why not $", "of course WH else $")
_BARE_CHALLENGE = pattern("(why not | (who | what | where) else) $", "why (not | would | should) _")


def is_rhetorical(question: str, sentence: Sentence) -> bool:
    return bool(_EMPTY_ANSWER.match(question) or _OUTCRY.match(question) or _SHRUG.match(sentence.opener + question))


def awaits_own_answer(sentence: Sentence) -> bool:
    """Whether the question is rhetorical once its asker talks on: "Why not? It costs nothing."."""
    return bool(_BARE_CHALLENGE.match(sentence.text))
