"""From an English chat turn to sentences of plainly spelt words."""

import re
from functools import lru_cache

from rejoinder.functions.rules.english_patterns import pattern
from rejoinder.functions.rules.english_words import ABBREVIATIONS, CLITICS, POINTER, SPELLINGS, SUBJECT, WH

_SIGNS = str.maketrans("’‘`´？！，。…—–", "''''?!,..,,")
_SPACED_CLITIC = re.compile(r" (?=n't\b)| ?' (?=(?:s|t|m|d|re|ve|ll)\b)| '(?=(?:s|t|m|d|re|ve|ll)\b)")
_NO_WORDS = re.compile(r"https?://|www\.|[:;=][-']?[dpo3()/]+$|x+d+$|<3+$|[@#]\w")
_TOKEN = re.compile(r"\d+(?:[.,:]\d+)+|(?:[a-z]\.){2,}|\w+(?:['-]\w+|\.(?:com|org|net)\b)*|[.?!]+|[,;:]|^-+$|--")
_STRETCHED = re.compile(r"([a-z])\1{2,}")
_LAUGH = re.compile(r"[ab]?(?:h+[ae]+){2,}h*|l(?:o+l)+")
_SENTENCE_END = re.compile(r"([.?!]) (?:[.,] )*(?:([?!]) )?")
_STUTTER = re.compile(r"(?<!\S)((?:[^ ,]+ ){1,3}), (?=\1)")
_TAKES_IS = SUBJECT | POINTER | WH | {"here", "everything", "everyone", "nothing", "something"}

# What comes before a clause without being part of it.
_OPENER = pattern(
    """( , | FILLER | INTERJECTION | LAUGHTER | no (, | $ | no | (!one | _ing) (!(!SUBJECT | not | that | but | the)))
    | (!no) ANSWER | ADDRESS (, | (!(!SUBJECT | WH | that)))
    | (you know | you see | i see | i know | look | listen | say | see | wait | sure | right | like | huh | why) ,
    | (i am)? sorry (, | but) | (excuse | pardon) me (!$) | i mean (!it | $) | of course | by the way | all right
    | my (god | gosh | goodness) | in that case | in fact | (like | wait | sorry) (!(!WH | SUBJECT | AUXILIARY)) )*"""
)


class Sentence:
    """A sentence, whose strings all have a space after every word."""

    __slots__ = ("clauses", "mark", "opener", "text", "vocabulary", "words")

    def __init__(self, spelt: str, mark: str) -> None:
        body = without_opener(spelt)
        self.mark = mark
        self.opener = spelt[: len(spelt) - len(body)].replace(", ", "")
        if "," in body:
            body = _STUTTER.sub("", body)
            self.clauses = [clause for clause in map(without_opener, body.split(", ")) if clause] or [""]
            self.text = body.replace(", ", "")
        else:
            self.clauses = [body]
            self.text = body
        self.words = self.text.split()
        self.vocabulary = set(self.words)


def without_opener(text: str) -> str:
    opener = _OPENER.match(text)
    return text[opener.end() :] if opener else text


def split_sentences(turn: str) -> list[Sentence]:
    turn = turn.lower()
    if not turn.isascii():
        turn = turn.translate(_SIGNS)
    if " '" in turn or "' " in turn or " n't" in turn:
        turn = _SPACED_CLITIC.sub(lambda gap: gap[0].strip(), turn)
    spelt = "".join(map(_spell_chunk, turn.split()))
    if "uh " in spelt:
        spelt = re.sub(r"(?:, )?(?<!\S)uh (?:, )?(?=\w)(?!huh|oh)", "", spelt)
    parts = [*_SENTENCE_END.split(spelt), "", None]
    return [
        Sentence(parts[at], "?" if parts[at + 1] == "?" else parts[at + 2] or parts[at + 1])
        for at in range(0, len(parts), 3)
        if parts[at].strip(", .?!")
    ]


@lru_cache(maxsize=1 << 16)
def _spell_chunk(chunk: str) -> str:
    """Spell what stands between two spaces. Links and emoticons have no words."""
    if chunk.isalpha():
        return _spell_word(chunk) + " "
    if _NO_WORDS.match(chunk):
        return ""
    if chunk.endswith(".") and chunk[:-1] in ABBREVIATIONS:
        return chunk[:-1] + " "
    return "".join([_spell_token(token) + " " for token in _TOKEN.findall(chunk)])


def _spell_token(token: str) -> str:
    if token[0] in ".?!":
        return "?" if "?" in token else "!" if "!" in token else "," if len(token) > 1 else "."
    if token[0] in ",;:-":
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
    if len(word) < 20 and _LAUGH.fullmatch(word):
        return "haha"
    if _STRETCHED.search(word):
        word = _STRETCHED.sub(r"\1", word)
    return SPELLINGS.get(word, word)
