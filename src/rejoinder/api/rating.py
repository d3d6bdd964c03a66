"""Having people rate replies."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Unpack

from rejoinder.api.data import CorpusSource, as_corpus
from rejoinder.api.evaluating import Models, best_replies, held_out, listed
from rejoinder.api.loading import as_bot
from rejoinder.bot import Bot
from rejoinder.corpus.batches import spread
from rejoinder.corpus.pairs import Pair
from rejoinder.corpus.reading import Reading
from rejoinder.decoding.options import Options
from rejoinder.errors import RejoinderError
from rejoinder.evaluation.ratings.file import RatingsFile, sole_writer
from rejoinder.evaluation.ratings.origin import check_same, data_mark, models_marks
from rejoinder.evaluation.ratings.rubrics import check_rubric, questions
from rejoinder.evaluation.ratings.study import HUMAN, Study, check_rater, shuffled_items
from rejoinder.extras import check_extra
from rejoinder.files import PathName, check_writable
from rejoinder.progress import Reporter
from rejoinder.serving.address import Address, checked_key, is_loopback
from rejoinder.settings import check_choice, check_number

if TYPE_CHECKING:
    from rejoinder.evaluation.ratings.summary import Rated

MOST_POSTS = 10_000
_DEFAULTS: dict[str, Any] = {"rubric": "overall", "function": None, "limit": 100, "decoding": "best", "seed": 0}


def rate(
    models: Models = (),
    *,
    data: CorpusSource | None = None,
    out: PathName,
    rubric: str | None = None,
    function: str | None = None,
    limit: int | None = None,
    split: str | None = None,
    decoding: str | None = None,
    seed: int | None = None,
    rater: str | None = None,
    summary: bool = False,
    host: str = "127.0.0.1",
    port: int = 8001,
    api_key: str | None = None,
    device: str = "auto",
    **reading: Unpack[Reading],
) -> list[Rated]:
    """Serve a blind rating page until Ctrl-C or SIGTERM, then return a row for each model and for people's replies.

    A new `out` needs `models` and `data`. One that exists is resumed and needs neither, but whatever is given must
    be what it was made with. `summary` returns the rows at once, with no page.
    """
    path, asked = Path(out), _checked(rubric, function, limit, split, decoding, seed)
    rater = "" if rater is None else check_rater(rater)
    sources = _Sources(listed(models), data, reading, device)
    if summary:
        return _summary(sources.for_reading(path, asked))
    address = Address.of(host, port)
    api_key = checked_key(api_key, address)
    check_extra("serve")
    check_writable(path, force=True)

    with address.bind() as listener, sources.for_writing(path, asked) as ratings:
        from rejoinder.serving.rating import rating_app
        from rejoinder.serving.runner import Runner

        def announce(url: str) -> None:
            size = f"{len(ratings.study.items):,} replies to {len(ratings.study.posts):,} posts"
            Reporter().note(f"Rate {size} at {url}\nEvery answer is saved to {path}. Ctrl-C stops, and sums them up.")

        app = rating_app(ratings, rater=rater, on_loopback=is_loopback(address.host), api_key=api_key)
        Runner(app, listener, announce).run_until_stopped()
    return _summary(ratings)


def _checked(
    rubric: str | None,
    function: str | None,
    limit: int | None,
    split: str | None,
    decoding: str | None,
    seed: int | None,
) -> dict[str, Any]:
    """The options that were given."""
    options = Options.checked(decoding=decoding, seed=seed)
    asked = {
        "rubric": None if rubric is None else check_rubric(rubric),
        "function": function,
        "limit": None if limit is None else check_number("limit", limit, 1, MOST_POSTS, whole=True),
        "split": None if split is None else check_choice("split", split, ("test", "valid")),
        "decoding": None if decoding is None else options.decoding,
        "seed": options.seed,
    }
    return {name: value for name, value in asked.items() if value is not None}


class _Sources(NamedTuple):
    """What a new study is made from, and one that exists is checked against."""

    models: Sequence[Bot | PathName]
    data: CorpusSource | None
    reading: Reading
    device: str

    @contextmanager
    def for_writing(self, path: Path, asked: dict[str, Any]) -> Iterator[RatingsFile]:
        """Every mistake is found before the lock is taken, so that none leaves a file behind."""
        if self.models and self.data is not None and not path.exists():
            study = self._new_study(asked)
            with sole_writer(path):
                yield RatingsFile.create(path, study)
        else:
            self.for_reading(path, asked)
            with sole_writer(path):
                yield RatingsFile(path)  # read again, as the last writer may only now have ended

    def for_reading(self, path: Path, asked: dict[str, Any]) -> RatingsFile:
        ratings = RatingsFile(path)
        made_with = ratings.study.made_with
        check_same(path, made_with, asked)
        *_, marks = self._read(made_with.get("split"))
        check_same(path, made_with, marks)
        return ratings

    def _new_study(self, asked: dict[str, Any]) -> Study:
        bots, pairs, marks = self._read(asked.get("split"))
        made_with = _DEFAULTS | asked | marks
        pairs = spread(list({pair.post: pair for pair in pairs}.values()), made_with["limit"])
        options, replies = {name: made_with[name] for name in ("function", "decoding", "seed")}, []
        for bot in bots:
            try:
                replies.append(best_replies(bot, pairs, Reporter(), **options))
            except RejoinderError as error:
                raise RejoinderError(f"{bot.name}: {error}") from error
        items = shuffled_items([pair.post for pair in pairs], [*replies, [pair.reply for pair in pairs]])
        names = [*(bot.name for bot in bots), HUMAN]
        return Study(made_with, names, questions(made_with["rubric"], made_with["function"]), items)

    def _read(self, split: str | None) -> tuple[list[Bot], Sequence[Pair], dict[str, Any]]:
        """Whichever were given, and their marks."""
        marks: dict[str, Any] = {}
        pairs: Sequence[Pair] = ()
        if self.data is not None:
            marks["split"], pairs = held_out(as_corpus(self.data, self.reading), split)
            marks["data"] = data_mark(pairs)
        if bots := [as_bot(model, self.device) for model in self.models]:
            marks["models"] = models_marks([(bot.name, bot.model) for bot in bots])
        return bots, pairs, marks


def _summary(ratings: RatingsFile) -> list[Rated]:
    from rejoinder.evaluation.ratings.summary import summarise

    return summarise(ratings.study, ratings.grades)
