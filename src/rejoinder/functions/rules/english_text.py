"""From an English chat turn to sentences of plainly spelt words."""

import re
from functools import lru_cache

from rejoinder.functions.rules.english_patterns import pattern
from rejoinder.functions.rules.english_words import (
    ABBREVIATIONS,
    ADDRESS,
    ANSWER,
    CLITICS,
    FILLER,
    INTERJECTION,
    LAUGHTER,
    POINTER,
    SPELLINGS,
    SUBJECT,
    WH,
    words,
)

_SIGNS = str.maketrans("’‘`´？！，。…—–", "''''?!,..,,")
_SPACED_CLITIC = re.compile(r" (?=n't\b)| ?' (?=(?:s|t|m|d|re|ve|ll)\b)| '(?=(?:s|t|m|d|re|ve|ll)\b)")
_NO_WORDS = re.compile(r"https?://|www\.|[:;=][-']?[dpo3()/]+$|xd+$|<3+$|[@#]\w")
_TOKEN = re.compile(
    r"\d+(?:[.,:]\d+)+|(?:[a-z]\.){2,}|\w+(?:['-]\w+|\.(?:com|org|net)\b)*|[.?!]+|[,;:\U0001f300-\U0001faff]|^-+$|--"
)
_STRETCHED = re.compile(r"([a-z])\1\1+")
_LAUGH = re.compile(r"[ab]?(?:h++[ae]++){2,}h*|l(?:o++l)+")
_SENTENCE = re.compile(r"([^.?!]+)(?:([.?!]) (?:[.,] )*(?:([?!]) )?)?")
_HESITATION = re.compile(r"(?:, )?(?<!\S)uh (?:, )?(?=\w)(?!huh|oh)")
_TAKES_IS = SUBJECT | POINTER | WH | {"here", "everything", "everyone", "nothing", "something"}

# What comes before a clause without being part of it.
_OPENER = pattern(
    """( , | FILLER | INTERJECTION | LAUGHTER | (!no) ANSWER (!or) | (!miss) ADDRESS (&, | SUBJECT | WH | that)
    | no (&, | $ | no | not | but | SUBJECT | POINTER | DETERMINER | WH | AUXILIARY | please | just | actually | let)
    | (you know | you see | i see | i know | look | listen | say | see | wait | sure | right | like | huh | why) , (!$)
    | (i am)? sorry (, | but) (!$) | (excuse | pardon) me (!$) | i mean (!it | $) | of course | by the way | all right
    | my (god | gosh | goodness) | in that case | in fact | what is more ,
    | (like | wait | sorry | sure | true | exactly) (&WH | SUBJECT | AUXILIARY (SUBJECT | not | POINTER)) )*"""
)
_FILLERS_ONLY = pattern("(uh | hmm | FILLER | LAUGHTER | you know | i mean | like | etc)+ $")
# The first words of `_OPENER`. Most clauses start otherwise, and need not be searched.
_OPENER_STARTS = (FILLER | INTERJECTION | LAUGHTER | ANSWER | ADDRESS) | words(
    ", you i look listen say see wait sure right like huh why sorry excuse pardon of by all my in true exactly what"
)
_OPENERS_WITH_I = ("i see ", "i know ", "i mean ", "i am sorry ")
# An apostrophe left out can make another word, which only what follows tells apart.
_ID_FOR_I_WOULD = re.compile(r"id (?<!\Sid )(?=like|love|say|rather|be |have|go |prefer|recommend|probably)")
_YOUR_FOR_YOU_ARE = re.compile(r"your (?=(?:an?|the|not|so|welcome|going|right(?= [.,!]| $)) )")


class Sentence:
    """A sentence, whose strings all have a space after every word."""

    __slots__ = ("clauses", "mark", "opener", "text", "vocabulary", "words")

    def __init__(self, spelt: str, mark: str) -> None:
        body = _without_opener(spelt)
        self.mark = mark
        self.opener = spelt[: len(spelt) - len(body)].replace(", ", "") if len(body) < len(spelt) else ""
        if "," in body:
            parts = _without_stutters(body.split(", "))
            self.clauses = [parts[0], *filter(None, map(_without_opener, parts[1:]))]
            self.text = "".join(parts)
        else:
            self.clauses = [body]
            self.text = body
        self.words = self.text.split()
        self.vocabulary = set(self.words)

    def is_filler(self) -> bool:
        """Whether the sentence only holds the floor or laughs: "Uh.", "and, you know,", "lol"."""
        return len(self.words) < 4 and self.mark != "?" and bool(_FILLERS_ONLY.match(self.opener + self.text))


def _without_stutters(parts: list[str]) -> list[str]:
    """Drop what speech repeats or pads with: "do you, do you drive", "it is not, you know, not far"."""
    kept = parts[:1]
    for at, part in enumerate(parts[1:], 2):
        if not part or (part == "you know " and at < len(parts)):
            continue
        first_word = part[: part.index(" ") + 1]
        if part.startswith(kept[-1]):
            kept[-1] = part
        elif kept[-1].endswith(" " + first_word) and first_word != "it ":
            kept[-1] += part[len(first_word) :]
        else:
            kept.append(part)
    return kept


def _without_opener(text: str) -> str:
    head = text.partition(" ")[0]
    if head not in _OPENER_STARTS or (head == "i" and not text.startswith(_OPENERS_WITH_I)):
        return text
    opener = _OPENER.match(text)
    return text[opener.end() :] if opener else text


def split_sentences(turn: str) -> list[Sentence]:
    turn = turn.lower()
    if not turn.isascii():
        turn = turn.translate(_SIGNS)
    if "'" in turn and (" '" in turn or "' " in turn or " n't" in turn):
        turn = _SPACED_CLITIC.sub(lambda gap: gap[0].strip(), turn)
    spelt = "".join(map(_spell_chunk, turn.split()))
    if "uh " in spelt:
        spelt = _HESITATION.sub("", spelt)
    if "id " in spelt:
        spelt = _ID_FOR_I_WOULD.sub("i would ", spelt)
    if "your " in spelt:
        spelt = _YOUR_FOR_YOU_ARE.sub("you are ", spelt)
    sentences = []
    for body, mark, second_mark in _cut_at_marks(spelt):
        if body.strip(", "):
            sentences.append(Sentence(body.lstrip(), "?" if mark == "?" else second_mark or mark))
    return sentences


def _cut_at_marks(spelt: str) -> list[tuple[str, str, str]]:
    """Return each sentence with up to two marks after it. Most turns are one sentence, and need no search."""
    body = spelt[:-2]
    if "." in body or "?" in body or "!" in body:
        return _SENTENCE.findall(spelt)
    mark = spelt[-2:-1]
    return [(body, mark, "") if mark in ".?!" else (spelt, "", "")]


@lru_cache(maxsize=1 << 16)
def _spell_chunk(chunk: str) -> str:
    """Spell what stands between two spaces. Links and emoticons have no words, but do part clauses."""
    if chunk.isalpha():
        return _spell_word(chunk) + " "
    word, sign = chunk[:-1], chunk[-1]
    if sign in ".,?!" and word.isalpha():
        return word + " " if sign == "." and word in ABBREVIATIONS else f"{_spell_chunk(word)}{sign} "
    if _NO_WORDS.match(chunk):
        return ", "
    return "".join([_spell_token(token) + " " for token in _TOKEN.findall(chunk)])


def _spell_token(token: str) -> str:
    if token[0] in ".?!":
        return "?" if "?" in token else "!" if "!" in token else "," if len(token) > 1 else "."
    if not token[0].isalnum():
        return ","
    return _spell_word(token.replace(".", "").replace(",", ""))


def _spell_word(word: str) -> str:
    if word in SPELLINGS:
        return SPELLINGS[word]
    if "'" in word:
        stem, _, clitic = word.rpartition("'")
        if clitic == "s" and stem not in _TAKES_IS:
            return f"{stem} 's"  # "is", or a possessive
        return f"{SPELLINGS.get(stem, stem)} {CLITICS[clitic]}" if clitic in CLITICS else word
    if _LAUGH.fullmatch(word):
        return "haha"
    if _STRETCHED.search(word):
        word = _STRETCHED.sub(r"\1", word)
    return SPELLINGS.get(word, word)
