"""E-mail addresses and phone, card and account numbers, which a model must neither learn nor say."""

import re

EMAIL, NUMBER = "[email]", "[number]"

_LETTER = r"[^\W\u0e00-\u0eff\u2e80-\u9fff\uac00-\ud7af]"  # not of a script that runs on without a space
_LABEL = rf"{_LETTER}(?:{_LETTER}|-){{0,62}}+"
_SPELLED_AT, _SPELLED_DOT = (rf" ?[\[(]{word}[\])] ?" for word in ("at", "dot"))
# It matches every word, with a domain or without: going back into a word to try again would take quadratic time.
_WORD_OR_EMAIL = re.compile(
    rf"{_LETTER}(?:{_LETTER}|[.+%'-])*+(?P<domain>"
    rf"(?:[@＠]|{_SPELLED_AT})(?:{_LABEL}(?:[.．]|{_SPELLED_DOT})){{1,8}}(?!\d){_LETTER}{{2,24}}"
    rf"|(?: ?[@＠] ?(?:{_LABEL} ?\. ?){{1,4}}| at (?:{_LABEL} dot ){{1,4}})"  # tokenized, or spelled out
    r"(?:com|org|net|edu|gov|cn|uk|de|fr|io)(?![a-z]))?",
    re.IGNORECASE,
)
_AT = re.compile(r"[@＠]|[\[(]at[\])]| dot ", re.IGNORECASE)

_YEAR, _DAY, _MONTH = r"(?:19|20)\d\d", r"(?:0?[1-9]|[12]\d|3[01])", r"(?:0?[1-9]|1[0-2])"
_CLOCK = r"(?:[01]?\d|2[0-4])"
_LAST_GROUP = r"(?! \d+(?![\d:]))"  # no further group of digits follows, unless it is a time
_DATES = [
    rf"{_YEAR}(?:-{_MONTH}-|/{_MONTH}/|\.{_MONTH}\.){_DAY}",
    *(rf"(?:{_DAY}{gap}{_MONTH}|{_MONTH}{gap}{_DAY}){gap}(?:{_YEAR}|\d\d)" for gap in ("-", "/", r"\.")),
    rf"(?<![a-z])(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{{0,6}}\.?,? (?:{_DAY},? )?{_YEAR}",
    rf"{_DAY}[./]{_MONTH}(?=\.? ?[-–])",  # the start of a range
]
_DATE = rf"(?:{'|'.join(_DATES)})"
_TIME = rf"{_CLOCK}[:：][0-5]\d(?:[:：][0-5]\d(?:\.\d+)?)?"
_HOURS = rf"{_CLOCK}\.[0-5][05] ?[-–] ?{_CLOCK}\.[0-5][05]"
# These could as well be the end of a longer number, so they count only where they stand alone.
_LOOSE_DATES = [
    rf"{_DAY} {_DAY} {_YEAR}|{_YEAR} {_MONTH} {_DAY}",
    rf"{_YEAR}(?:0[1-9]|1[0-2])(?:0[1-9]|[12]\d|3[01])",
    rf"{_YEAR}(?:(?: ?[-–/] ?| ){_YEAR}){{1,30}}",
    r"[01]\d[03]0 ?[-–] ?[012]\d[03]0",
]
_AMOUNT = r"\d{1,3}(?:[,.' \xa0\u202f]\d{3}){1,4}(?:[.,]\d\d?)?(?! ?\d)|\d{1,9}(?:[.,]\d{1,4})?"
_AMOUNTS = rf"(?:{_AMOUNT})(?:[-–/](?:{_AMOUNT})){{0,9}}"
_SIGNS, _CODES = "$€£¥￥₹₩₽₺₫₪₦₱", "usd|eur|gbp|cny|rmb|jpy|inr|krw|chf|cad|aud|sek|nok|dkk|pln|rub|idr|vnd|rs|rp|kr"
_MONEY = "dollars?|euros?|pounds|yen|yuan|rupees|pesos|ro?ubles|bucks|zł"
_PRICES = [
    rf"(?:[{_SIGNS}]|(?<![a-z])(?:{_CODES})\.?) ?{_AMOUNTS}",
    rf"{_AMOUNTS}(?= ?(?:(?:[{_SIGNS}]|(?:{_CODES})\b)(?! ?\d)|(?:{_MONEY})\b|[美欧日港]?[元块円원]))",
    r"\d{1,3}(?:,\d{3}){1,4}(?:\.\d+)?|\d{1,8}\.\d\d(?:[-–/]\d{1,8}\.\d\d)?",
]
_PLAINLY_STAYS = rf"(?:{_DATE}(?: ?[-–] ?{_DATE})?|{_HOURS}|{'|'.join(_PRICES)})(?![-./]?\d)|{_TIME}"
_STAYS = rf"{_PLAINLY_STAYS}|(?:{'|'.join(_LOOSE_DATES)})(?![-./]?\d){_LAST_GROUP}"

_GAP = rf"(?:[ \xa0\u202f]?[-‐‑–−－])?[ \xa0\u202f]{{1,2}}(?!{_PLAINLY_STAYS})| ?[-‐‑–−－](?!{_TIME})|[./]"
_GROUP = r"(?:\d+|[(（] ?\+?\d{1,5} ?[)）])"
_DIGITS = rf"(?:[+＋] ?)?{_GROUP}(?:(?:{_GAP}|(?<=[)）])|(?=[(（])){_GROUP})*"
_IBAN = r"(?<![a-z\d])[a-z]{2}\d\d(?:(?-i:(?: ?[A-Z\d]{4}){3,7})|[a-z]{0,4}\d{8}[a-z\d]{0,20})(?: ?\d{1,3})?(?!\d)"
_NUMBERS = re.compile(rf"(?P<iban>{_IBAN})|{_STAYS}|(?P<digits>{_DIGITS})(?:(?<=\d{{17}})x)?", re.IGNORECASE)

# What makes a short number, or one that looks like a date or a sum, private all the same.
_NAMED = re.compile(
    r"(?:(?:\b(?:account|acct?|a/c|card|iban|sort code|routing|phone|tel|mobile|cell|fax)\b\.?"
    r"(?: (?:number|num|no|nr|id)\b\.?)?|账[号户]|帐[号户]|卡号|电话|手机号?|qq号?)"
    r"(?: is| was|是|为)?[ :：#]{0,3}(?:[a-z]{1,4}-?)?"
    r"|(?P<last>\b(?:card|account|number|one) (?:that )?end(?:s|ing)(?: in| with)?|\blast (?:four|4)(?: digits)?"
    r"(?: are| is)?|尾号[是为]?|[*•x]{4}-?)[ :：]{0,2})$",
    re.IGNORECASE,
)
_PLAIN_NUMBER = re.compile(
    r"[1-9]\d{0,2}0{4,7}|[1-9]\d?(?:\.\d{3}){2,3}|[1-9]\d{0,2}(?:[ .]\d{3})?[ .]000"  # round, or in thousands
    r"|\d{1,8}\.\d\d?|\d{1,2}\.\d+|\d+\.\d\.\d+(?:\.\d+)?"  # with decimals; a version
    r"|[1-9]\d{0,4}00 ?[-–] ?[1-9]\d{0,4}00|23{6,}|6{7,9}"  # a round range; laughter and praise in Chinese
)
_EIGHT_DIGITS = re.compile(r"\d{8}")  # they may have passed for a date
_FEWEST_DIGITS, _FEWEST_NAMED, _FEWEST_LAST = 7, 5, 4
_NAME_REACH = 40  # characters

# An at sign or four digits. Opening with one set of characters makes the search several times quicker.
_SUSPECT = re.compile(r"[@＠\[(\d](?:(?<=[@＠])|(?i:at)[\])]|(?<=\d)(?:\D{0,3}\d){3})")


def masked(text: str) -> str:
    """Prices, dates and times stay."""
    if not _SUSPECT.search(text) and " dot " not in text:
        return text
    if _AT.search(text):
        text = _WORD_OR_EMAIL.sub(lambda found: EMAIL if found["domain"] else found[0], text)
    return _NUMBERS.sub(_judged, text)


def _judged(found: re.Match[str]) -> str:
    text = found[0]
    digits = sum(map(str.isdecimal, text))
    if found["iban"]:
        return NUMBER if digits >= 10 else text
    if digits < _FEWEST_LAST or not (found["digits"] or _EIGHT_DIGITS.fullmatch(text)):
        return text
    if found["digits"] and digits >= _FEWEST_DIGITS and not _PLAIN_NUMBER.fullmatch(text):
        return NUMBER
    named = _NAMED.search(found.string, max(found.start() - _NAME_REACH, 0), found.start())
    return NUMBER if named and (named["last"] or digits >= _FEWEST_NAMED) and "." not in text[-3:] else text
