"""Results on standard output, for people and as JSON."""

from __future__ import annotations

import json
import re
import shlex
from typing import Any

from rejoinder.bot import Bot
from rejoinder.corpus.pairs import Pair
from rejoinder.corpus.summary import summary_lines
from rejoinder.decoding.selection import Reply

_ENCODER = json.JSONEncoder(ensure_ascii=False)
_UNSAFE_IN_JSON = re.compile("[\x7f-\x9f\u2028\u2029]")  # some of these end a line


def printable(text: str) -> str:
    """One line, with nothing that a terminal would obey."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]", " ", text)


def show_counts(counts: dict[str, Any], as_json: bool) -> None:
    if as_json:
        print_json(counts)
        return
    for line in summary_lines(counts):
        print(printable(line))


def show_trained(bot: Bot, as_json: bool) -> None:
    if as_json:
        print_json({"model": bot.name, "functions": bot.functions, **bot.model.summary})
    else:
        print(printable(f'Saved the model. Try: rejoinder reply {shlex.quote(bot.name)} "How are you?" -n 3'))


def show_replies(posts: list[Pair], replies: list[list[Reply]], as_json: bool, spaced: bool) -> None:
    for pair, found in zip(posts, replies, strict=True):
        if as_json:
            print_json({"post": pair.post, "replies": [vars(reply) for reply in found]})
        else:
            print("\n".join(printable(reply.text) for reply in found), end="\n\n" if spaced else "\n")
    print(end="", flush=True)


def show_scores(pairs: list[Pair], scores: list[float], as_json: bool) -> None:
    for pair, score in zip(pairs, scores, strict=True):
        if as_json:
            print_json({"post": pair.post, "reply": pair.reply, "score": score})
        else:
            print(f"{score:8.3f}  {printable(pair.post)}  ->  {printable(pair.reply)}")


def print_json(record: dict[str, Any]) -> None:
    print(_UNSAFE_IN_JSON.sub(lambda found: f"\\u{ord(found[0]):04x}", _ENCODER.encode(record)))
