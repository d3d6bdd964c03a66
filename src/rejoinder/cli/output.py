"""Results on standard output, for people and as JSON."""

from __future__ import annotations

import json
import re
import shlex
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rich import box
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from rejoinder.bot import Bot
from rejoinder.corpus.pairs import Pair
from rejoinder.corpus.summary import summary_lines
from rejoinder.decoding.selection import Reply

if TYPE_CHECKING:
    from rejoinder.evaluation.intervals import Row

_ENCODER = json.JSONEncoder(ensure_ascii=False)
_UNSAFE_IN_JSON = re.compile("[\x7f-\x9f\u2028\u2029]")  # some of these end a line
_DEMO_POSTS = ["Hey, how are you?", "I just got back from Lisbon", "What do you do for fun?", "I have a final tomorrow"]
_DEMO_FUNCTIONS = ["question.wh", "statement.negative", "exclamation"]
_COLUMNS = {  # a measure's heading and format
    "perplexity": ("perplexity", ".1f"),
    "perplexity_given_function": ("perplexity\ngiven function", ".1f"),
    "bits_per_character": ("bits per\ncharacter", ".3f"),
    "bleu": ("BLEU", ".2f"),
    "distinct_1": ("distinct-1", ".3f"),
    "distinct_2": ("distinct-2", ".3f"),
    "top_10_share": ("top-10 share", ".1%"),
    "copy_rate": ("copy rate", ".1%"),
    "repetition": ("repetition", ".1%"),
    "length": ("length", ".1f"),
    "lift": ("lift", ".3f"),
    "fluency": ("fluency", ".2f"),
    "function_accuracy": ("function\naccuracy", ".1%"),
    "hit_rate": ("hit rate", ".2%"),
    "hit_probability": ("hit\nprobability", ".2%"),
    "soft_hit_rate": ("soft hit rate", ".2%"),
    "soft_hit_probability": ("soft hit\nprobability", ".2%"),
}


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


def show_measures(rows: list[Row], as_json: bool) -> None:
    if as_json:
        for row in rows:
            print_json(asdict(row))
        return
    # Tables of a few columns each, so that no figure is cut on a narrow terminal.
    console, measures = Console(), [name for name in _COLUMNS if any(name in row.measures for row in rows)]
    fit = max(1, (console.width - max(len(row.name) for row in rows) - 3) // 16)
    for start in range(0, len(measures), fit):
        names = measures[start : start + fit]
        table = Table("", *(_COLUMNS[name][0] for name in names), box=box.SIMPLE_HEAD, pad_edge=False)
        for row in rows:
            table.add_row(Text(printable(row.name)), *(_cell(row, name) for name in names))
        console.print(table)
    _show_by_function(console, rows)
    print(f"{rows[0].count:,} replies a row, with 95% intervals. * differs from the first row (paired bootstrap).")
    print(f"BLEU: {rows[0].bleu_signature}")


def _show_by_function(console: Console, rows: list[Row]) -> None:
    measures = list(dict.fromkeys(name for row in rows for name in row.measures if ":" in name))
    if shown := [row for row in rows if any(name in row.measures for name in measures)]:
        names = (Column(Text(printable(row.name))) for row in shown)
        table = Table("function accuracy", *names, box=box.SIMPLE_HEAD, pad_edge=False)
        for name in measures:
            table.add_row(Text(printable(name.partition(":")[2])), *(_cell(row, name, " ") for row in shown))
        console.print(table)


def show_demo(bot: Bot, rows: list[Row], out: Path | None) -> None:
    show_measures(rows, as_json=False)
    for post in _DEMO_POSTS:
        print(f"\n> {post}")
        asked = [(f"--function {name}", bot.reply(post, function=name)[0]) for name in _DEMO_FUNCTIONS]
        before = ("before: likelihood alone", bot.reply(post, decoding="beam")[0])
        for label, reply in [before, *(("after: -n 3", reply) for reply in bot.reply(post, n=3)), *asked]:
            print(f"  {label:33}{printable(reply.text)}")
    if out:
        print(f"\nTalk to it: rejoinder reply {shlex.quote(str(out))} -n 3")


def _cell(row: Row, measure: str, gap: str = "\n") -> Text:
    if measure not in row.measures:
        return Text("–", "dim")
    style = _COLUMNS[measure.partition(":")[0]][1]
    low, high = row.differences.get(measure, (0, 0))
    interval = (" to " if row.intervals[measure][0] < 0 else "–").join(
        format(end, style) for end in row.intervals[measure]
    )
    return Text.assemble(
        format(row.measures[measure], style), "*" if low > 0 or high < 0 else "", (gap + interval, "dim")
    )


def print_json(record: dict[str, Any]) -> None:
    print(_UNSAFE_IN_JSON.sub(lambda found: f"\\u{ord(found[0]):04x}", _ENCODER.encode(record)))
