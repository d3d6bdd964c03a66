"""Measuring several ways of replying in one pass of the judge, which is the slow part."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path

from rejoinder import Bot, Pair
from rejoinder.evaluation.intervals import Row, bootstrap
from rejoinder.evaluation.judges import choose_judge, judged_measures
from rejoinder.evaluation.measures import reply_measures


def answers(bot: Bot, pairs: list[Pair], **options: object) -> list[str]:
    return [found[0].text for found in bot.reply_many(pairs, **options)]


def judged(
    pairs: list[Pair], replies: Mapping[str, list[str]], record: Path, involved: Sequence[str] = ()
) -> dict[str, Row]:
    """The figures of `evaluate --judge`, with differences from the first row. `record` gets the replies, to read."""
    posts = [pair.post for pair in pairs]
    lines = [{"post": post} | {name: texts[row] for name, texts in replies.items()} for row, post in enumerate(posts)]
    record.write_text("".join(json.dumps(line, ensure_ascii=False) + "\n" for line in lines), "utf-8")
    judge = choose_judge([pair.reply for pair in pairs], None, "auto", involved)
    verdicts = zip(replies.items(), judged_measures(judge, posts, list(replies.values())), strict=True)
    systems = [(name, reply_measures(pairs, texts) | more) for (name, texts), more in verdicts]
    rows = bootstrap(systems, len(pairs))
    for row in rows:
        print(json.dumps(vars(row)), flush=True)
    return {row.name: row for row in rows}
