"""Telling English and Chinese from the languages that the rules do not know."""

import re
from collections.abc import Sequence
from typing import Literal

from rejoinder.corpus.batches import spread

# "plain" is unaccented Latin letters or signs with no telling word, as in "Two tickets."
Verdict = Literal["english", "chinese", "plain", "other"]

_HAN = re.compile("[\u3400-\u4dbf\u4e00-\u9fff]")
_KANA = re.compile("[\u3041-\u3096\u30a1-\u30fa]")
_WORD = re.compile(r"[^\W\d_]+")
_ASCII_WORD = re.compile("[a-z]+")
_SAMPLE = 2000
_FEWEST_TELLING = 5
_KNOWN_SHARE = 0.25

# Each list leaves out what is also a common word on the other side, such as "was", "die", "me", "on" and "no".
_ENGLISH = frozenset(
    """the you and that it what this with are not your have they there here how why when where who which would could
    should can does did doesn didn isn aren dont cant yes yeah thanks thank please sorry just know think like love
    about from were been our their his she them some very really good great going get got one any more than
    then because but out up much many need see said say make time today well right sure hello""".split()  # noqa: SIM905
)
_OTHER = frozenset(
    """je tu elle nous vous est suis pas que qui les des une avec pour oui mais bonjour merci moi toi ce ne
    ich du ist nicht und das der ein eine wie nein ja sie wir mit auch danke habe bist geht gut
    el una por para como pero muy hola gracias esta estoy tengo eso bien donde quiero
    che sono ciao grazie anche cosa questo sei di eu voce nao sim uma obrigado tudo bem
    ik het een niet hoe dat jij zijn heb jag inte och det har ikke jeg og vad hva hvad
    nie tak jest czy jak bir bu evet yok saya aku kamu tidak yang apa ini itu ang ako ikaw
    hai kya nahi aap hoon""".split()  # noqa: SIM905
)


def language_of(text: str) -> Verdict:
    words = (_ASCII_WORD if text.isascii() else _WORD).findall(text.lower())
    if not text.isascii() and (verdict := _by_script(text, words)):
        return verdict
    english = len(_ENGLISH.intersection(words))
    # One foreign word in a longer line is a name or a loan, as in "las vegas".
    if len(_OTHER.intersection(words)) > english + (len(words) > 4):
        return "other"
    if english:
        return "english"
    return "plain" if 2 * sum(map(str.isascii, words)) >= len(words) else "other"


def _by_script(text: str, words: list[str]) -> Verdict | None:
    """Chinese chat borrows の and draws faces with kana, so a few do not make it Japanese."""
    han, kana = len(_HAN.findall(text)), len(_KANA.findall(text))
    if 3 * kana > han:
        return "other"
    return "chinese" if han and 2 * han > sum(map(str.isascii, words)) else None


def is_known(texts: Sequence[str]) -> bool:
    """Whether a corpus is English or Chinese. One line seldom tells, but in English many have a telling word."""
    verdicts = [(language_of(text[:1000]), text) for text in spread(texts, _SAMPLE)]
    telling = [verdict for verdict, text in verdicts if verdict != "plain" or len(text.split(maxsplit=3)) > 2]
    known = telling.count("english") + telling.count("chinese")
    if len(telling) < _FEWEST_TELLING:
        return known > 0 or "other" not in telling
    return known >= _KNOWN_SHARE * len(telling)
