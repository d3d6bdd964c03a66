"""The public verbs. Each checks what it can before it imports PyTorch, so that a mistake is refused at once."""

from __future__ import annotations

import os
import time
from collections.abc import Iterable, Sequence
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rejoinder.bot import Bot, PathName
from rejoinder.corpus.batches import spread
from rejoinder.corpus.pairs import Pair, as_pairs
from rejoinder.corpus.readers import read_rows, read_texts
from rejoinder.corpus.splits import Corpus, split_files
from rejoinder.corpus.writers import check_file_destination, write_records
from rejoinder.decoding.options import Options
from rejoinder.errors import RejoinderError
from rejoinder.evaluation.heat_map import check_picture_destination
from rejoinder.functions.examples import Examples, Lesson
from rejoinder.functions.labels import Label, as_records, label_rows
from rejoinder.models.backbone import Origin
from rejoinder.models.kinds import kind_of
from rejoinder.models.model import Model
from rejoinder.models.pretrained.hub import check_installed
from rejoinder.progress import Reporter
from rejoinder.settings import (
    MAX_SEED,
    METHODS,
    PRETRAINED_SCORERS,
    SCORERS,
    CoherenceSettings,
    Config,
    Settings,
    check_choice,
    check_number,
    check_rewards,
)
from rejoinder.storage import CORPUS_FOLDER, MODEL_FOLDER
from rejoinder.training.advice import small_corpus_warning
from rejoinder.training.budget import Budget

if TYPE_CHECKING:
    from rejoinder.coherence.scorer import Scorer
    from rejoinder.evaluation.comparison import System
    from rejoinder.evaluation.intervals import Row


def prepare(
    files: PathName | Sequence[PathName], *, out: PathName, format: str | None = None, force: bool = False
) -> dict[str, Any]:
    """Read, clean and split pairs, write them to the folder `out`, and return the counts."""
    CORPUS_FOLDER.check_destination(Path(out), force)
    corpus = _corpus(files, format)
    corpus.save(Path(out), force)
    return corpus.counts()


def label(
    texts: PathName | Iterable[str | Pair],
    *,
    out: PathName | None = None,
    builtin: bool = False,
    format: str | None = None,
    force: bool = False,
) -> list[Label]:
    """The function of each text, or of each side of each pair, in a file or a list, just as `train` would give it.

    Labels that pairs carry are kept and learned from, unless `builtin` asks for the built-in labeller's alone.
    """
    source = Path(texts) if isinstance(texts, str | os.PathLike) else None
    if out is not None:
        check_file_destination(Path(out), force, source)
    if isinstance(texts, str | os.PathLike):
        rows = read_texts(split_files(Path(texts))["train"] if Path(texts).is_dir() else Path(texts), format)
    else:
        rows = as_pairs(("", text) if isinstance(text, str) else text for text in texts)
    labels = label_rows(rows, keep=not builtin)
    if out is not None:
        write_records(Path(out), as_records(rows, labels))
    return labels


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
    format: str | None = None,
    device: str = "auto",
    force: bool = False,
    quiet: bool = False,
    started: float | None = None,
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
    pairs, reporter = _corpus(corpus, format), Reporter(quiet)
    pairs.check_trainable()
    if warning := small_corpus_warning(kind, pairs, str(out or "bot"), format):
        reporter.note(warning)

    from rejoinder.models.hardware import choose_device
    from rejoinder.training.recipe import train_model

    target = choose_device(device)
    model = train_model(kind, pairs, settings, method, rewards, budget, seed, use_functions, target, reporter)
    reporter.note(
        f"Kept step {model.summary['kept_step']:,}: validation perplexity {model.summary['valid_perplexity']:.1f}."
    )
    return _saved(model, out, force)


def load(folder: PathName, *, device: str = "auto") -> Bot:
    """Open a model folder, wherever it was trained."""
    MODEL_FOLDER.open(Path(folder))

    from rejoinder.models.folder import load_model

    return Bot(load_model(Path(folder), device), str(folder))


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
    format: str | None = None,
    device: str = "auto",
    force: bool = False,
    quiet: bool = False,
    started: float | None = None,
) -> Bot:
    """Train a copy of a model on a reward, after learning any scorer that it lacks. The budget is as in `train`."""
    budget = Budget.checked(minutes, steps, started or time.monotonic())
    seed = check_number("seed", seed, 0, MAX_SEED, whole=True)
    rewards = _rewards(reward, alone=["none"])
    if out is not None:
        MODEL_FOLDER.check_destination(Path(out), force)
    start = _bot(model, device).model
    settings = Settings.load(config, start.settings)
    if any(getattr(settings, part) != getattr(start.settings, part) for part in ("text", "model", "lora")):
        raise RejoinderError("A trained model keeps its [text], [model] and [lora] settings. Leave them out.")
    pairs = _corpus(corpus, format)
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
    format: str | None = None,
    device: str = "auto",
    force: bool = False,
) -> Bot:
    """`Bot.adapt`, on a bot or a model folder, saved to `out` if it is given."""
    if out is not None:
        MODEL_FOLDER.check_destination(Path(out), force)
    lesson = Lesson.checked(examples, function, data, steps, seed, format)
    return _saved(_bot(model, device).learn(lesson, config).model, out, force)


def score(
    pairs: PathName | Iterable[Pair | tuple[str, str]],
    *,
    model: Bot | PathName | None = None,
    scorer: str | None = None,
    encoder: PathName | None = None,
    language_model: PathName | None = None,
    format: str | None = None,
    device: str = "auto",
) -> list[float]:
    """How well each reply fits its post, for every row of a file or a list. Higher is better.

    The scorer is the model's "coherence" or, with no model, "relevance". `encoder` and `language_model` name other
    pretrained models for the scorers that use one.
    """
    name = check_choice("scorer", scorer or ("relevance" if model is None else "coherence"), SCORERS)
    given = {"encoder": encoder, "language_model": language_model}
    chosen = {key: os.fspath(value) for key, value in given.items() if value is not None}
    rows = read_rows(Path(pairs), format) if isinstance(pairs, str | os.PathLike) else as_pairs(pairs)
    if name in PRETRAINED_SCORERS:
        return _pretrained_scorer(name, Settings.load({"coherence": chosen}).coherence, device)(rows).tolist()
    if model is None or chosen:
        raise RejoinderError(
            f"The {name} scorer is learned with a model. Give it --model, and no pretrained one, "
            f"or choose from {', '.join(PRETRAINED_SCORERS)}."
        )
    return _bot(model, device).score(rows, scorer=name)


@lru_cache(maxsize=2)
def _pretrained_scorer(name: str, settings: CoherenceSettings, device: str) -> Scorer:
    """Kept, since opening its models takes seconds."""
    check_installed()

    from rejoinder.coherence.catalogue import pretrained_scorer

    return pretrained_scorer(name, settings, device)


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
    format: str | None = None,
    device: str = "auto",
    force: bool = False,
    quiet: bool = False,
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
    corpus = _corpus(data, format)
    split = check_choice("split", split or ("test" if corpus.test else "valid"), ("test", "valid"))
    pairs = corpus.test if split == "test" else corpus.valid
    if not pairs:
        raise RejoinderError(f"{corpus.source}: no {split} pairs to measure on. Add pairs with other posts.")
    chosen = spread(pairs, len(pairs) if limit is None else check_number("limit", limit, 1, 10**9, whole=True))
    bots = [_bot(model, device) for model in given]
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


def _rewards(reward: str, alone: list[str]) -> tuple[str, ...]:
    rewards = check_rewards(reward, alone)
    if set(rewards) & set(PRETRAINED_SCORERS):
        check_installed()
    return rewards


def _bot(model: Bot | PathName, device: str) -> Bot:
    return model if isinstance(model, Bot) else load(model, device=device)


def _saved(model: Model, out: PathName | None, force: bool) -> Bot:
    return Bot(model) if out is None else Bot(model, str(out)).save(out, force=force)


def _corpus(source: Corpus | PathName | Sequence[PathName], format: str | None) -> Corpus:
    if isinstance(source, Corpus):
        return source
    paths = [source] if isinstance(source, str | os.PathLike) else source
    if not paths:
        raise RejoinderError("Name at least one file of pairs.")
    return Corpus.read([Path(path) for path in paths], format)
