"""The verbs that make a model."""

from __future__ import annotations

import os
import time
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

from rejoinder.api.data import as_corpus
from rejoinder.api.loading import as_bot
from rejoinder.bot import Bot, PathName
from rejoinder.corpus.reading import Reading
from rejoinder.corpus.splits import Corpus
from rejoinder.errors import RejoinderError
from rejoinder.functions.examples import Examples, Lesson
from rejoinder.models.backbone import Origin
from rejoinder.models.kinds import kind_of
from rejoinder.models.model import Model
from rejoinder.models.pretrained.hub import check_installed
from rejoinder.progress import Reporter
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
from rejoinder.storage import MODEL_FOLDER
from rejoinder.training.advice import small_corpus_warning
from rejoinder.training.budget import Budget

if TYPE_CHECKING:
    pass


def train(
    corpus: PathName | Corpus,
    *,
    out: PathName | None = None,
    minutes: float | None = None,
    steps: int | None = None,
    seed: int = 0,
    functions: str = "auto",
    backbone: PathName = "lstm",
    method: str = "mle",
    reward: str = "auto",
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
    of a pretrained language model.
    """
    budget = Budget.checked(minutes, steps, started or time.monotonic())
    seed = check_number("seed", seed, 0, MAX_SEED, whole=True)
    use_functions = check_choice("functions", functions, ("auto", "none")) == "auto"
    method = check_choice("method", method, METHODS)
    kind = kind_of(Origin(os.fspath(backbone) if isinstance(backbone, os.PathLike) else backbone))
    rewards, settings = _rewards(reward, alone=["auto", "none"]), kind.settings(config)
    if out is not None:
        MODEL_FOLDER.check_destination(Path(out), force)
    pairs, reporter = as_corpus(corpus, reading), Reporter(quiet)
    pairs.check_trainable()
    if warning := small_corpus_warning(kind, pairs, str(out or "bot"), reading):
        reporter.note(warning)

    from rejoinder.models.hardware import choose_device
    from rejoinder.training.recipe import train_model

    target = choose_device(device)
    model = train_model(kind, pairs, settings, method, rewards, budget, seed, use_functions, target, reporter)
    reporter.note(
        f"Kept step {model.summary['kept_step']:,}: validation perplexity {model.summary['valid_perplexity']:.1f}."
    )
    return _saved(model, out, force)


def reinforce(
    model: Bot | PathName,
    corpus: PathName | Corpus,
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
    if out is not None:
        MODEL_FOLDER.check_destination(Path(out), force)
    start = as_bot(model, device).model
    settings = Settings.load(config, start.settings)
    if any(getattr(settings, part) != getattr(start.settings, part) for part in ("text", "model", "lora")):
        raise RejoinderError("A trained model keeps its [text], [model] and [lora] settings. Leave them out.")
    pairs = as_corpus(corpus, reading)
    pairs.check_trainable()

    from rejoinder.training.recipe import reinforce_model

    return _saved(reinforce_model(start, pairs, settings, rewards, budget, seed, Reporter(quiet)), out, force)


def adapt(
    model: Bot | PathName,
    examples: Examples,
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
    if out is not None:
        MODEL_FOLDER.check_destination(Path(out), force)
    lesson = Lesson.checked(examples, function, data, steps, seed, reading)
    return _saved(as_bot(model, device).learn(lesson, config).model, out, force)


def _rewards(reward: str, alone: list[str]) -> tuple[str, ...]:
    rewards = check_rewards(reward, alone)
    if set(rewards) & set(PRETRAINED_SCORERS):
        check_installed()
    return rewards


def _saved(model: Model, out: PathName | None, force: bool) -> Bot:
    return Bot(model) if out is None else Bot(model, str(out)).save(out, force=force)
