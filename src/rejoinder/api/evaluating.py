"""Measuring models."""

from __future__ import annotations

import os
import time
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

from rejoinder.api.data import CorpusSource, as_corpus
from rejoinder.api.loading import as_bot
from rejoinder.api.training import train
from rejoinder.bot import Bot
from rejoinder.corpus.batches import spread
from rejoinder.corpus.pairs import Pair
from rejoinder.corpus.reading import Reading
from rejoinder.corpus.splits import Corpus
from rejoinder.corpus.summary import overlap_lines
from rejoinder.decoding.options import Options
from rejoinder.errors import RejoinderError
from rejoinder.evaluation.heat_map import check_picture_destination
from rejoinder.evaluation.report.document import check_report_destination, write_report
from rejoinder.extras import check_extra
from rejoinder.files import PathName
from rejoinder.progress import Reporter
from rejoinder.settings import (
    check_choice,
    check_number,
)

if TYPE_CHECKING:
    from rejoinder.evaluation.comparison import System
    from rejoinder.evaluation.intervals import Row

Models = Bot | PathName | Sequence[Bot | PathName]


def evaluate(
    models: Models,
    *,
    data: CorpusSource,
    split: str | None = None,
    limit: int | None = None,
    decoding: str | None = None,
    seed: int = 0,
    candidates: PathName | Sequence[str | Pair] | None = None,
    hits: bool = True,
    steering: bool = True,
    report: PathName | None = None,
    heat_map: PathName | None = None,
    judge: bool | str = False,
    device: str = "auto",
    force: bool = False,
    quiet: bool = False,
    **reading: Unpack[Reading],
) -> list[Row]:
    """Measure models beside four baselines, on the test split of `data`, or on `limit` pairs spread evenly over it.

    A file is split just as `train` splits it. Without a test split, the validation split is used.
    `judge` adds lift and fluency: True for the usual pretrained judge, or the name or folder of another.
    `steering` adds function accuracy, and `heat_map` names a picture to draw the first model's task attention in.
    `report` names an HTML file to write the measures to, with training curves and replies.
    """
    checked = Options.checked(decoding=decoding, seed=seed, choosing=candidates is not None)
    if not (given := listed(models)):
        raise RejoinderError("Name at least one model to measure.")
    if judge:
        check_extra("pretrained")
    if heat_map is not None:
        check_picture_destination(Path(heat_map), force)
    if report is not None:
        check_report_destination(Path(report), force)
    corpus = as_corpus(data, reading)
    split, pairs = held_out(corpus, split)
    most = len(pairs) if limit is None else check_number("limit", limit, 1, 10**9, whole=True)
    bots = [as_bot(model, device) for model in given]
    if corpus.masked and not any(bot.model.settings.text.mask for bot in bots):  # they have never seen a mask
        corpus = as_corpus(data, reading, mask=False)
        pairs = held_out(corpus, split)[1]
    chosen = spread(pairs, most)
    if heat_map is not None:
        bots[0].draw_attention(heat_map, force=force)
    reporter = Reporter(quiet)
    whole = f"{corpus.source}, which has {corpus.counts()['kept']:,} in all"
    reporter.note(f"Measuring on {len(chosen):,} of the {len(pairs):,} {split} pairs of {whole}.")
    overlap = list(overlap_lines({name: count for name, count in corpus.overlap.items() if name == split}))
    for line in overlap:
        reporter.note(line)

    from rejoinder.evaluation.comparison import compare
    from rejoinder.evaluation.judges import choose_judge

    name = None if isinstance(judge, bool) else str(judge)
    involved = [used for bot in bots for used in bot.model.relies_on]
    chosen_judge = choose_judge([pair.reply for pair in chosen], name, device, involved) if judge else None
    if chosen_judge:
        reporter.note(f"The judge is {chosen_judge.name}.")
    options = {"decoding": decoding, "seed": seed, "candidates": candidates}
    systems = [_system(bot.name, bot, reporter, steering and candidates is None, **options) for bot in bots]
    comparison = compare(systems, corpus.train, chosen, hits * len(chosen), chosen_judge)
    if report is not None:
        from rejoinder.evaluation.report.comparison import comparison_sections

        facts = {
            "Corpus": corpus.name,
            "Measured on": f"{len(chosen):,} of {len(pairs):,} {split} pairs",
            **({"Caution": overlap[0]} if overlap else {}),
            "Decoding": checked.decoding if candidates is None else "chosen from candidates",
            **({"Seed": str(seed)} if checked.decoding == "sample" else {}),
            **({"Judge": Path(chosen_judge.name).name} if chosen_judge else {}),
            "BLEU signature": comparison.rows[0].bleu_signature,
        }
        write_report(Path(report), "Evaluation report", facts, comparison_sections(comparison), force)
        reporter.note(f"Wrote the report to {report}.")
    return comparison.rows


def demo(
    *, out: PathName | None = None, minutes: float = 3.0, force: bool = False, quiet: bool = False
) -> tuple[Bot, list[Row]]:
    """Train on a public corpus of real chats, and measure the model on 1,000 of its test pairs.

    The second row is the same model before coherence: its likeliest replies, by beam search.
    """
    from rejoinder.corpus.demo import demo_corpus

    started = time.monotonic()
    corpus = demo_corpus()
    bot = train(corpus, out=out, minutes=minutes, force=force, quiet=quiet, started=started)

    from rejoinder.evaluation.comparison import compare

    systems = [
        _system(bot.name, bot, Reporter(quiet)),
        _system("likelihood alone", bot, Reporter(quiet), decoding="beam"),
    ]
    return bot, compare(systems, corpus.train, spread(corpus.test, 1000), hit_posts=0, judge=None).rows


def listed(models: Models) -> Sequence[Bot | PathName]:
    return [models] if isinstance(models, Bot | str | os.PathLike) else models


def held_out(corpus: Corpus, split: str | None) -> tuple[str, Sequence[Pair]]:
    """The split's name and pairs. By default the test split, or without one the validation split."""
    split = check_choice("split", split or ("test" if corpus.test else "valid"), ("test", "valid"))
    if not (pairs := corpus.test if split == "test" else corpus.valid):
        raise RejoinderError(f"{corpus.source}: no {split} pairs to measure on. Add pairs with other posts.")
    return split, pairs


def best_replies(bot: Bot, posts: Sequence[Pair], reporter: Reporter, **options: Any) -> list[str]:
    """Empty where the model has none."""
    return [found[0] if found else "" for found in replies_in_parts(bot, posts, 1, reporter, **options)]


def replies_in_parts(bot: Bot, posts: Sequence[Pair], n: int, reporter: Reporter, **options: Any) -> list[list[str]]:
    parts = reporter.in_parts(posts, bot.model.backbone.most_rows // (4 * n) + 1, "Replying")
    return [[reply.text for reply in found] for part in parts for found in bot.reply_many(part, n=n, **options)]


def _system(name: str, bot: Bot, reporter: Reporter, steering: bool = False, **options: Any) -> System:
    from rejoinder.evaluation.comparison import System

    def steer(posts: Sequence[Pair], function: str) -> list[str]:
        return best_replies(bot, posts, reporter, function=function, **options)

    return System(
        name, bot.model, partial(replies_in_parts, bot, reporter=reporter, **options), steer if steering else None
    )
