"""Measuring models."""

from __future__ import annotations

import os
import time
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

from rejoinder.api.data import as_corpus
from rejoinder.api.loading import as_bot
from rejoinder.api.training import train
from rejoinder.bot import Bot, PathName
from rejoinder.corpus.batches import spread
from rejoinder.corpus.pairs import Pair
from rejoinder.corpus.reading import Reading
from rejoinder.corpus.splits import Corpus
from rejoinder.decoding.options import Options
from rejoinder.errors import RejoinderError
from rejoinder.evaluation.heat_map import check_picture_destination
from rejoinder.models.pretrained.hub import check_installed
from rejoinder.progress import Reporter
from rejoinder.settings import (
    check_choice,
    check_number,
)

if TYPE_CHECKING:
    from rejoinder.evaluation.comparison import System
    from rejoinder.evaluation.intervals import Row


def evaluate(
    models: Bot | PathName | Sequence[Bot | PathName],
    *,
    data: PathName | Corpus,
    split: str | None = None,
    limit: int | None = None,
    decoding: str | None = None,
    seed: int = 0,
    candidates: PathName | Sequence[str | Pair] | None = None,
    hits: bool = True,
    steering: bool = True,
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
    """
    Options.checked(decoding=decoding, seed=seed, choosing=candidates is not None)
    given = [models] if isinstance(models, Bot | str | os.PathLike) else models
    if not given:
        raise RejoinderError("Name at least one model to measure.")
    if judge:
        check_installed()
    if heat_map is not None:
        check_picture_destination(Path(heat_map), force)
    corpus = as_corpus(data, reading)
    split = check_choice("split", split or ("test" if corpus.test else "valid"), ("test", "valid"))
    pairs = corpus.test if split == "test" else corpus.valid
    if not pairs:
        raise RejoinderError(f"{corpus.source}: no {split} pairs to measure on. Add pairs with other posts.")
    chosen = spread(pairs, len(pairs) if limit is None else check_number("limit", limit, 1, 10**9, whole=True))
    bots = [as_bot(model, device) for model in given]
    if heat_map is not None:
        bots[0].draw_attention(heat_map, force=force)
    reporter = Reporter(quiet)
    reporter.note(f"Measuring on {len(chosen):,} of the {len(pairs):,} {split} pairs of {corpus.source}.")

    from rejoinder.evaluation.comparison import compare
    from rejoinder.evaluation.judges import choose_judge

    name = None if isinstance(judge, bool) else str(judge)
    involved = [used for bot in bots for used in bot.model.relies_on]
    chosen_judge = choose_judge([pair.reply for pair in chosen], name, device, involved) if judge else None
    if chosen_judge:
        reporter.note(f"The judge is {chosen_judge.name}.")
    options = {"decoding": decoding, "seed": seed, "candidates": candidates}
    systems = [_system(bot.name, bot, reporter, steering and candidates is None, **options) for bot in bots]
    return compare(systems, corpus.train, chosen, hits, chosen_judge)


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
    return bot, compare(systems, corpus.train, spread(corpus.test, 1000), hits=False, judge=None)


def _system(name: str, bot: Bot, reporter: Reporter, steering: bool = False, **options: Any) -> System:
    from rejoinder.evaluation.comparison import System

    def answer(posts: Sequence[Pair], n: int, function: str | None = None) -> list[list[str]]:
        parts = reporter.in_parts(posts, bot.model.backbone.most_rows // (4 * n) + 1, "Replying")
        replies = (found for part in parts for found in bot.reply_many(part, n=n, function=function, **options))
        return [[reply.text for reply in found] for found in replies]

    def steer(posts: Sequence[Pair], function: str) -> list[str]:
        return [found[0] if found else "" for found in answer(posts, 1, function)]

    return System(name, bot.model, answer, steer if steering else None)
