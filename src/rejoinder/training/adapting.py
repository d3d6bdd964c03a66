"""From a model and some examples to a model that also has their function, with an estimate of how well."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from functools import partial

import numpy as np

from rejoinder.coherence.catalogue import advisers
from rejoinder.corpus.batches import Batch, spread
from rejoinder.corpus.pairs import Pair
from rejoinder.corpus.words import words
from rejoinder.decoding.options import Options
from rejoinder.decoding.replier import Replier
from rejoinder.decoding.voice import taught_voice
from rejoinder.errors import RejoinderError
from rejoinder.evaluation.function_judges import examples_judge
from rejoinder.functions.examples import Lesson
from rejoinder.functions.inventory import MAX_FUNCTIONS
from rejoinder.models.adaptation import Adaptation, changed
from rejoinder.models.backbone import device_of
from rejoinder.models.model import Model
from rejoinder.settings import AdaptationSettings, Config, Settings
from rejoinder.training.journal import Journal
from rejoinder.training.teaching import Teacher, other_replies
from rejoinder.training.trees import copied, fingerprint, model_fingerprint

_OTHERS = 8  # replies with other functions, for each post that this one is tried on
_MOST_JUDGED_EXAMPLES = 500


def adaptation_settings(model: Model, config: Config) -> AdaptationSettings:
    own = model.settings
    settings = Settings.load(config, own)
    if replace(settings, adaptation=own.adaptation) != own:
        raise RejoinderError("adapt takes only [adaptation] settings. Leave the others out of the config.")
    if model.structure and settings.adaptation.weights != own.adaptation.weights:
        raise RejoinderError("SML's gate fits the weights that it was trained for. Leave out adaptation.weights.")
    return settings.adaptation


def lesson_identity(model: Model, lesson: Lesson, settings: AdaptationSettings) -> dict[str, object]:
    """A checkpoint is resumed only for the same."""
    return {
        "the model": model_fingerprint(model),
        "the examples": fingerprint(lesson.examples),
        "--data": fingerprint(_lent_sample(lesson.lent, settings)),
        "--function": lesson.function,
        "--steps": lesson.steps,
        "--seed": lesson.seed,
        "adaptation": asdict(settings),
    }


def adapt_model(start: Model, lesson: Lesson, settings: AdaptationSettings, journal: Journal | None = None) -> Model:
    """Teaching a function again replaces what was taught before."""
    name, examples, lent, steps, seed = lesson
    model, journal = replace(start, settings=replace(start.settings, adaptation=settings)), journal or Journal()
    name = model.functions.name(model.functions.number(name)) or name
    examples = model.labelled(examples, "post")
    batch = model.codec.batch(examples)[0]
    _check(model, name, batch)
    own = {pair.post for pair in examples}
    posts = {pair.post: pair for pair in _lent_sample(lent, settings) if pair.post not in own}
    borrowed = model.labelled(list(posts.values()), "post")
    unseen, borrowed = spread(borrowed[::2], settings.posts), borrowed[1::2]

    teacher = _teacher(model, name, [*examples[: _OTHERS * settings.posts], *borrowed], borrowed, seed, journal)
    taught, steps = journal.once("taught", partial(teacher.teach, batch, steps))
    taught = replace(taught, changes=copied(dict(taught.changes), device_of(model.backbone.weights)))
    if unseen:
        replies, recited = _tried(model, taught, unseen, examples)
    else:
        replies, recited = _cross_validated(teacher, examples, batch, steps)
    others = [pair.reply for pair in model.codec.pairs(teacher.others)]
    judge, judge_name = examples_judge(name, [pair.reply for pair in spread(examples, _MOST_JUDGED_EXAMPLES)], others)
    report = {
        "examples": len(examples),
        "steps": steps,
        "accuracy": float(judge(replies).mean()),
        "judge": judge_name,
        "example_copies": float(np.mean(recited)),
        "examples_repeated": taught.repeated_share,
        "posts": len(replies),
        "posts_from": "data" if unseen else "held-out examples",
    }
    return replace(start, adaptations=start.adaptations | {name: replace(taught, report=report)})


def _lent_sample(lent: Sequence[Pair], settings: AdaptationSettings) -> list[Pair]:
    return spread(lent, 2 * (_OTHERS + 1) * settings.posts)


def _check(model: Model, name: str, examples: Batch) -> None:
    if name not in model.adaptations and len(model.adaptations) >= MAX_FUNCTIONS:
        raise RejoinderError(f"The model has been taught {MAX_FUNCTIONS} functions, which is the limit.")
    if np.isin(examples.replies.tokens, model.codec.tokenizer.unwritable).mean() > 0.5:
        raise RejoinderError(
            "The examples' replies are mostly in characters that the model never saw, and so cannot write. "
            "Give examples in the language that it was trained on."
        )


def _teacher(
    model: Model, name: str, posts: Sequence[Pair], borrowed: Sequence[Pair], seed: int, journal: Journal
) -> Teacher:
    """An example's own post would draw its own reply, so without enough borrowed ones the model writes some."""
    count = model.settings.adaptation.posts
    asked = model.codec.batch(spread(posts, _OTHERS * count))[0]
    asked = asked.select(np.arange(_OTHERS * count) % len(asked))
    others = journal.once("others", partial(other_replies, model, name, asked, np.random.default_rng(seed)))
    written = [Pair(pair.reply, "") for pair in model.codec.pairs(others.select(np.arange(count)))]
    trials = model.labelled([*spread(borrowed, count), *written][:count], "post")
    return Teacher(model, name, others, model.codec.batch(trials)[0], seed, journal)


def _cross_validated(
    teacher: Teacher, examples: Sequence[Pair], batch: Batch, steps: int
) -> tuple[list[str], list[bool]]:
    """Replies to the examples' posts, each from a model that was taught without that example."""
    replies: list[str] = []
    recited: list[bool] = []
    settings = teacher.model.settings.adaptation
    folds = np.arange(len(examples)) % min(settings.folds, len(examples))

    def without(fold: int) -> tuple[list[str], list[bool]]:
        kept, held = (folds != fold).nonzero()[0], (folds == fold).nonzero()[0][: settings.posts]
        taught = teacher.teach(batch.select(kept), steps, attempt=1 + fold)[0]
        return _tried(teacher.model, taught, [examples[row] for row in held], [examples[row] for row in kept])

    for fold in np.unique(folds).tolist():
        if len(replies) < settings.posts:
            found = teacher.journal.once(f"fold-{fold}", partial(without, fold))
            replies += found[0]
            recited += found[1]
    return replies, recited


def _tried(
    model: Model, taught: Adaptation, posts: Sequence[Pair], examples: Sequence[Pair]
) -> tuple[list[str], list[bool]]:
    """The default reply to each post, and whether it has just the words of an example's."""
    replier = Replier(taught_voice(model, taught, changed(model.backbone, taught.changes)), advisers(model), Options())
    found = replier([pair.post for pair in posts], [pair.post_function for pair in posts])
    replies, said = [first[0].text if first else "" for first in found], {tuple(words(pair.reply)) for pair in examples}
    return replies, [tuple(words(reply)) in said for reply in replies]
