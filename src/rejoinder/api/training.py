"""The verbs that make a model."""

from __future__ import annotations

import os
import time
from dataclasses import replace
from functools import partial
from typing import Unpack

from rejoinder.api.data import CorpusSource, as_corpus
from rejoinder.api.loading import as_bot
from rejoinder.bot import Bot
from rejoinder.corpus.readers import Rows
from rejoinder.corpus.reading import Reading
from rejoinder.corpus.splits import Corpus
from rejoinder.corpus.summary import summary_lines
from rejoinder.errors import RejoinderError
from rejoinder.extras import check_extra
from rejoinder.files import PathName
from rejoinder.functions.examples import Lesson
from rejoinder.models.backbone import Origin
from rejoinder.models.kinds import kind_of
from rejoinder.settings import (
    MAX_SEED,
    METHODS,
    PRETRAINED_SCORERS,
    Config,
    Settings,
    check_choice,
    check_number,
    check_rewards,
)
from rejoinder.training.advice import small_corpus_warning
from rejoinder.training.budget import Budget
from rejoinder.training.order import Order
from rejoinder.training.ranks import ALONE
from rejoinder.training.session import session


def train(
    corpus: CorpusSource,
    *,
    out: PathName | None = None,
    minutes: float | None = None,
    steps: int | None = None,
    seed: int = 0,
    functions: str = "auto",
    backbone: PathName = "lstm",
    method: str = "mle",
    reward: str = "auto",
    mask: bool = True,
    config: Config = None,
    device: str = "auto",
    force: bool = False,
    quiet: bool = False,
    started: float | None = None,
    **reading: Unpack[Reading],
) -> Bot:
    """Train on a file of pairs or a folder of splits, and save to `out` if it is given.

    `minutes` bounds the whole call, and is 10 when neither it nor `steps` is given. It counts from `started`,
    a reading of `time.monotonic`, or else from now. `reward` is "auto" for a model with scorers, "none" for
    likelihood alone, or a reward to go on to reinforce the model with. `backbone` is "lstm", or the name or folder
    of a pretrained language model. A call that was interrupted goes on when it is made again with the same `out`.
    """
    budget = Budget.checked(minutes, steps, started or time.monotonic())
    seed = check_number("seed", seed, 0, MAX_SEED, whole=True)
    use_functions = check_choice("functions", functions, ("auto", "none")) == "auto"
    method = check_choice("method", method, METHODS)
    base = os.fspath(backbone) if isinstance(backbone, os.PathLike) else backbone
    kind = kind_of(Origin(base))
    rewards, settings = _rewards(reward, alone=["auto", "none"]), kind.settings(config)
    if not mask:
        settings = replace(settings, text=replace(settings.text, mask=False))
    order = Order(settings, budget, seed, rewards, method, use_functions)
    with session(out, force, quiet) as running:
        pairs, reporter = _trainable(corpus, reading, settings), running.reporter
        if warning := small_corpus_warning(kind, pairs, str(out or "bot"), reading):
            reporter.note(warning)
        reporter.note("\n".join(summary_lines(pairs.counts())))

        from rejoinder.models.hardware import choose_device
        from rejoinder.training.recipe import train_model

        identity = {"--backbone": base, "the corpus": pairs.fingerprint, **order.identity()}
        model = running.complete(identity, partial(train_model, kind, pairs, order, choose_device(device), reporter))
    reporter.note(
        f"Kept step {model.summary['kept_step']:,}: validation perplexity {model.summary['valid_perplexity']:.1f}."
    )
    return Bot(model, str(out or "model"))


def reinforce(
    model: Bot | PathName,
    corpus: CorpusSource,
    *,
    out: PathName | None = None,
    minutes: float | None = None,
    steps: int | None = None,
    reward: str = "coherence",
    seed: int = 0,
    config: Config = None,
    device: str = "auto",
    force: bool = False,
    quiet: bool = False,
    started: float | None = None,
    **reading: Unpack[Reading],
) -> Bot:
    """Train a copy of a model on a reward, after learning any scorer that it lacks. The budget is as in `train`."""
    budget = Budget.checked(minutes, steps, started or time.monotonic())
    seed = check_number("seed", seed, 0, MAX_SEED, whole=True)
    rewards = _rewards(reward, alone=["none"])
    with session(out, force, quiet) as running:
        start = as_bot(model, device).model.in_pytorch()
        settings = Settings.load(config, start.settings)
        if any(getattr(settings, part) != getattr(start.settings, part) for part in ("text", "model", "lora")):
            raise RejoinderError("A trained model keeps its [text], [model] and [lora] settings. Leave them out.")
        pairs, order = _trainable(corpus, reading, settings), Order(settings, budget, seed, rewards)
        running.reporter.note("\n".join(summary_lines(pairs.counts())))

        from rejoinder.training.recipe import reinforce_model
        from rejoinder.training.trees import model_fingerprint

        identity = {"the model": model_fingerprint(start), "the corpus": pairs.fingerprint, **order.identity()}
        reinforced = running.complete(identity, partial(reinforce_model, start, pairs, order, running.reporter))
    return Bot(reinforced, str(out or "model"))


def adapt(
    model: Bot | PathName,
    examples: Rows,
    *,
    function: str,
    out: PathName | None = None,
    data: PathName | Corpus | None = None,
    steps: int | None = None,
    seed: int = 0,
    config: Config = None,
    device: str = "auto",
    force: bool = False,
    **reading: Unpack[Reading],
) -> Bot:
    """`Bot.adapt`, on a bot or a model folder, saved to `out` if it is given."""
    with session(out, force, quiet=False) as running:
        lesson = Lesson.checked(examples, function, data, steps, seed, reading)
        start = as_bot(model, device).model.in_pytorch()

        from rejoinder.training.adapting import adapt_model, adaptation_settings, lesson_identity

        settings = adaptation_settings(start, config)
        running.reporter.note(f"Teaching {function!r}.")
        alone = running._replace(ranks=ALONE)  # its steps are too small to share
        adapted = alone.complete(
            lesson_identity(start, lesson, settings), partial(adapt_model, start, lesson, settings)
        )
    return Bot(adapted, str(out or "model"))


def _trainable(source: CorpusSource, reading: Reading, settings: Settings) -> Corpus:
    corpus = as_corpus(source, reading, settings.text.mask)
    corpus.check_trainable()
    return corpus


def _rewards(reward: str, alone: list[str]) -> tuple[str, ...]:
    rewards = check_rewards(reward, alone)
    if set(rewards) & set(PRETRAINED_SCORERS):
        check_extra("pretrained")
    return rewards
