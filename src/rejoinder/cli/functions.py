"""What `label` and `adapt` print."""

import sys
from collections import Counter
from typing import TextIO

from rejoinder.bot import Bot
from rejoinder.cli.output import how_to_talk, print_json, printable, remark, say
from rejoinder.functions.completion import UNKNOWN_LANGUAGE
from rejoinder.functions.labels import Label

_BAR = 30  # characters, for the commonest function
_NONE = "(none)"
_DOUBTFUL_ACCURACY = 0.6


def show_labels(labels: list[Label], as_json: bool, written: bool) -> None:
    """The counts are the result where the labels went to a file, and a remark otherwise."""
    for label in labels if as_json or not written else ():
        if as_json:
            print_json(label._asdict() if label.side else {"text": label.text, "function": label.function})
        else:
            print(f"{printable(label.function or _NONE)}\t{printable(label.text)}")
    sys.stdout.flush()
    for side in dict.fromkeys(label.side for label in labels):
        counts = Counter(label.function for label in labels if label.side == side)
        _show_counts(
            f"{side} functions" if side else "functions", counts, sys.stderr if as_json or not written else sys.stdout
        )
    if not any(label.function for label in labels):
        remark(f"{UNKNOWN_LANGUAGE}. Label some pairs yourself, and it learns the rest from those.")


def _show_counts(title: str, counts: Counter[str | None], stream: TextIO) -> None:
    total, most = counts.total(), max(counts.values())
    width = max(len(name or _NONE) for name in counts)
    print(f"\n{title.capitalize()} of {total:,} texts:", file=stream)
    for name, count in counts.most_common():
        bar = "█" * round(_BAR * count / most)
        print(f"  {printable(name or _NONE):{width}} {count:>9,} {count / total:6.1%} {bar}".rstrip(), file=stream)


def show_taught(bot: Bot, function: str, as_json: bool) -> None:
    (taught,) = bot.model.taught_as(function)
    report = taught.report
    if as_json:
        print_json({"model": bot.name, "function": taught.name, **report, "functions": bot.functions})
        return
    posts = "posts of --data" if report["posts_from"] == "data" else "held-out examples' posts"
    say(
        f'Taught "{taught.name}" from {report["examples"]:,} examples in {report["steps"]:,} steps. '
        f"On {report['posts']} {posts}:",
        f"  {report['accuracy']:4.0%} of replies have the function, by the estimate of {report['judge']}",
        f"  {report['example_copies']:4.0%} copy an example "
        f"({report['examples_repeated']:.0%} of the examples repeat another)",
    )
    if report["accuracy"] < _DOUBTFUL_ACCURACY:
        say("That is low. More examples help, above all ones that open or end alike.")
    say(f"Saved the model. {how_to_talk(bot.name, '--function', taught.name)}")
