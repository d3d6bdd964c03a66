"""Results on standard output, for people and as JSON, and remarks on standard error."""

from __future__ import annotations

import json
import re
import shlex
import sys
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rejoinder.corpus.summary import summary_lines

if TYPE_CHECKING:
    from rejoinder import Bot, Pair, Reply
    from rejoinder.api.exporting import Export

_ENCODER = json.JSONEncoder(ensure_ascii=False)
_UNSAFE_IN_JSON = re.compile("[\x7f-\x9f\u2028\u2029]")  # some of these end a line


def printable(text: str) -> str:
    """One line, with nothing that a terminal would obey."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]", " ", text)


def say(*lines: str) -> None:
    for line in lines:
        print(printable(line))


def remark(line: str) -> None:
    print(printable(line), file=sys.stderr)


def how_to_talk(model: str, *options: str) -> str:
    """It names no post, since the model may know any language."""
    return f"Talk to it: {shlex.join(['rejoinder', 'reply', model, '-n', '3', *options])}"


def show_counts(counts: dict[str, Any], as_json: bool) -> None:
    if as_json:
        print_json(counts)
    else:
        say(*summary_lines(counts))


def show_trained(bot: Bot, as_json: bool) -> None:
    if as_json:
        print_json({"model": bot.name, "functions": bot.functions, **bot.model.summary})
    else:
        say(f"Saved the model. {how_to_talk(bot.name)}")


def show_export(export: Export, as_json: bool) -> None:
    if as_json:
        print_json(asdict(export))
        return
    is_onnx = export.format == "onnx"
    say(f"Exported {export.bytes / 1e6:,.1f} MB to {export.folder}.")
    if export.lacks:
        say(f"It lacks {', '.join(export.lacks)}.{' Replying does not need them.' if is_onnx else ''}")
    say(how_to_talk(export.folder) if is_onnx else "Load it with AutoModelForCausalLM, and use its chat template.")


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
            say(f"{score:8.3f}  {pair.post}  ->  {pair.reply}")


def show_claims(claims: list[dict[str, Any]], folder: Path, as_json: bool) -> None:
    for claim in claims:
        if as_json:
            print_json(claim)
        else:
            say(f"{claim['verdict']:13}{claim['claim']}, by {claim['measure'].replace('_', ' ')}")
    if not as_json:
        say(f"The tables are in {folder / 'results.md'} and {folder / 'report.html'}.")


def print_json(record: dict[str, Any]) -> None:
    print(_UNSAFE_IN_JSON.sub(lambda found: f"\\u{ord(found[0]):04x}", _ENCODER.encode(record)))
