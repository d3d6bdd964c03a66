"""The public verbs. Each checks what it can before it imports PyTorch, so that a mistake is refused at once."""

from __future__ import annotations

import os
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rejoinder.bot import Bot
from rejoinder.corpus.splits import Corpus
from rejoinder.decoding.options import Options
from rejoinder.errors import RejoinderError
from rejoinder.progress import Reporter
from rejoinder.settings import MAX_SEED, Settings, check_choice, check_number
from rejoinder.storage import CORPUS_FOLDER, MODEL_FOLDER
from rejoinder.training.budget import Budget

if TYPE_CHECKING:
    from rejoinder.evaluation.intervals import Row

PathName = str | os.PathLike[str]


def prepare(
    files: PathName | Sequence[PathName], *, out: PathName, format: str | None = None, force: bool = False
) -> dict[str, Any]:
    """Read, clean and split pairs, write them to the folder `out`, and return the counts."""
    CORPUS_FOLDER.check_destination(Path(out), force)
    corpus = _corpus(files, format)
    corpus.save(Path(out), force)
    return corpus.counts()


def train(
    corpus: PathName | Corpus,
    *,
    out: PathName | None = None,
    minutes: float | None = None,
    steps: int | None = None,
    seed: int = 0,
    functions: str = "auto",
    config: PathName | Mapping[str, Any] | None = None,
    format: str | None = None,
    device: str = "auto",
    force: bool = False,
    quiet: bool = False,
    started: float | None = None,
) -> Bot:
    """Train on a file of pairs or a folder of splits, and save to `out` if it is given.

    `minutes` bounds the whole call, and is 10 when neither it nor `steps` is given. It counts from `started`,
    a reading of `time.monotonic`, or else from now.
    """
    budget = Budget.checked(minutes, steps, started or time.monotonic())
    seed = check_number("seed", seed, 0, MAX_SEED, whole=True)
    use_functions = check_choice("functions", functions, ("auto", "none")) == "auto"
    settings = Settings.load(config if config is None or isinstance(config, Mapping) else Path(config))
    if out is not None:
        MODEL_FOLDER.check_destination(Path(out), force)
    pairs, reporter = _corpus(corpus, format), Reporter(quiet)
    pairs.check_trainable()

    from rejoinder.models.hardware import choose_device
    from rejoinder.training.recipe import train_model

    model = train_model(pairs, settings, budget, seed, use_functions, choose_device(device), reporter)
    reporter.note(
        f"Kept step {model.summary['kept_step']:,}: validation perplexity {model.summary['valid_perplexity']:.1f}."
    )
    return Bot(model) if out is None else Bot(model, str(out)).save(out, force=force)


def load(folder: PathName, *, device: str = "auto") -> Bot:
    """Open a model folder, wherever it was trained."""
    MODEL_FOLDER.open(Path(folder))

    from rejoinder.models.folder import load_model

    return Bot(load_model(Path(folder), device), str(folder))


def evaluate(
    models: Bot | PathName | Sequence[Bot | PathName],
    *,
    data: PathName | Corpus,
    split: str | None = None,
    limit: int | None = None,
    decoding: str | None = None,
    seed: int = 0,
    format: str | None = None,
    device: str = "auto",
    quiet: bool = False,
) -> list[Row]:
    """Measure models beside four baselines, on the test split of `data`, or on `limit` pairs spread evenly over it.

    A file is split just as `train` splits it. Without a test split, the validation split is used.
    """
    options = Options.checked(1, decoding, seed, None, None)
    given = [models] if isinstance(models, Bot | str | os.PathLike) else models
    if not given:
        raise RejoinderError("Name at least one model to measure.")
    corpus = _corpus(data, format)
    split = check_choice("split", split or ("test" if corpus.test else "valid"), ("test", "valid"))
    pairs = corpus.test if split == "test" else corpus.valid
    if not pairs:
        raise RejoinderError(f"{corpus.source}: no {split} pairs to measure on. Add pairs with other posts.")
    count = len(pairs) if limit is None else min(len(pairs), check_number("limit", limit, 1, 10**9, whole=True))
    bots = [model if isinstance(model, Bot) else load(model, device=device) for model in given]
    Reporter(quiet).note(f"Measuring on {count:,} of the {len(pairs):,} {split} pairs of {corpus.source}.")

    from rejoinder.evaluation.comparison import compare

    chosen = [pairs[place * len(pairs) // count] for place in range(count)]
    return compare([(bot.name, bot.model) for bot in bots], corpus.train, chosen, options)


def demo(
    *, out: PathName | None = None, minutes: float = 3.0, force: bool = False, quiet: bool = False
) -> tuple[Bot, list[Row]]:
    """Train on a public corpus of real chats, and measure the model on 1,000 of its test pairs."""
    from rejoinder.corpus.demo import demo_corpus

    started = time.monotonic()
    corpus = demo_corpus()
    bot = train(corpus, out=out, minutes=minutes, force=force, quiet=quiet, started=started)
    return bot, evaluate(bot, data=corpus, limit=1000, quiet=quiet)


def _corpus(source: Corpus | PathName | Sequence[PathName], format: str | None) -> Corpus:
    if isinstance(source, Corpus):
        return source
    paths = [source] if isinstance(source, str | os.PathLike) else source
    if not paths:
        raise RejoinderError("Name at least one file of pairs.")
    return Corpus.read([Path(path) for path in paths], format)
