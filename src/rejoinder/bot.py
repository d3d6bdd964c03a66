"""A trained model, as users hold it."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, Unpack

from rejoinder.corpus.pairs import Pair, as_pairs, clean
from rejoinder.decoding.options import MAX_POST_CHARACTERS, Options
from rejoinder.decoding.replier import Replier
from rejoinder.decoding.selection import Reply, interleaved
from rejoinder.decoding.voice import voices
from rejoinder.errors import RejoinderError
from rejoinder.files import PathName
from rejoinder.models.compiled.model import for_replying
from rejoinder.models.exported.model import check_not_exported
from rejoinder.models.model import HOW_TO_ADD, Model
from rejoinder.settings import SCORERS, Config, check_choice

if TYPE_CHECKING:
    from rejoinder.candidates.source import Choosers
    from rejoinder.coherence.scorer import Scorer
    from rejoinder.corpus.readers import Rows
    from rejoinder.corpus.reading import Reading
    from rejoinder.corpus.splits import Corpus
    from rejoinder.decoding.advisers import Advisers
    from rejoinder.decoding.sharing import Wish

Candidates = PathName | Iterable[str | Pair]


class Bot:
    """Get one from `rejoinder.train` or `rejoinder.load`. Threads may share it."""

    def __init__(self, model: Model, name: str = "model") -> None:
        self.model, self.name = for_replying(model), name
        self._scorers: dict[str, Scorer] = {}

    def __repr__(self) -> str:
        return f"Bot({self.name!r}, functions={self.functions})"

    @property
    def functions(self) -> list[str]:
        """The functions that a reply can be asked to have, commonest first, then those that were taught."""
        return list(self.model.functions.names)

    @property
    def taught(self) -> dict[str, dict[str, Any]]:
        """For each function that `adapt` taught: its examples, steps, estimated accuracy and copying."""
        return {name: dict(adaptation.report) for name, adaptation in self.model.adaptations.items()}

    def reply(
        self,
        post: str,
        *,
        function: str | None = None,
        post_function: str | None = None,
        n: int = 1,
        decoding: str | None = None,
        seed: int | None = None,
        temperature: float | None = None,
        top_p: float | None = None,
        candidates: Candidates | None = None,
        min_score: float | None = None,
    ) -> list[Reply]:
        """Give `n` replies that differ, best first.

        `decoding` is "best" (the default), "beam", "greedy", "sample" or "mmi". A `temperature` or `top_p` implies
        "sample", which alone uses `seed`. With no `function`, the model chooses those that suit the post.
        With `candidates`, a file or a list, the replies are chosen from those. None scores under `min_score`.
        """
        if not isinstance(post, str):
            raise RejoinderError("reply takes one post, as a string. For several, use reply_many.")
        check_not_empty(post)
        return self.reply_many(
            [post],
            function=function,
            post_function=post_function,
            n=n,
            decoding=decoding,
            seed=seed,
            temperature=temperature,
            top_p=top_p,
            candidates=candidates,
            min_score=min_score,
        )[0]

    def reply_many(
        self,
        posts: Iterable[str | Pair],
        *,
        function: str | None = None,
        post_function: str | None = None,
        n: int = 1,
        decoding: str | None = None,
        seed: int | None = None,
        temperature: float | None = None,
        top_p: float | None = None,
        candidates: Candidates | None = None,
        min_score: float | None = None,
    ) -> list[list[Reply]]:
        """`reply` for each post, in batches. A `Pair` brings its own post function, unless `post_function` is given."""
        if isinstance(posts, str):
            raise RejoinderError("reply_many takes a list of posts. For one, use reply.")
        options = Options.checked(n, decoding, seed, temperature, top_p, min_score, candidates is not None)
        if post_function is not None:
            post_function = self.model.codec.post_functions.one(post_function)
        pairs = [post if isinstance(post, Pair) else Pair(post, "") for post in posts]
        check_posts(pairs)
        pairs = [Pair(clean(pair.post), "", post_function or pair.post_function) for pair in pairs]
        return self.answer(pairs, options, function, candidates)

    def answer(
        self,
        pairs: Sequence[Pair],
        options: Options,
        function: str | None = None,
        candidates: Candidates | None = None,
        wishes: Sequence[Wish] = (),
    ) -> list[list[Reply]]:
        """`reply_many`, for posts that have been checked already. A wish gives a post its own seed and functions."""
        if options.min_score > -math.inf and "coherence" not in self.model.scorers:
            raise RejoinderError(f"--min-score needs calibrated scores, and this model has no scorers. {HOW_TO_ADD}")
        if options.decoding == "mmi" and "backward" not in self.model.scorers:
            raise RejoinderError(f"mmi needs a backward model, and this model has none. {HOW_TO_ADD}")
        texts = [pair.post for pair in pairs]
        functions = [pair.post_function for pair in self.model.labelled(pairs, "post")]
        if candidates is not None:
            return self._choosers(candidates)(texts, functions, options, function)
        first, *more = (
            Replier(voice, self._advisers, options)(texts, functions, wishes) for voice in voices(self.model, function)
        )
        return [interleaved(lists, options.n) for lists in zip(first, *more, strict=True)] if more else first

    def functions_among(self, candidates: Candidates) -> list[str]:
        """The functions that a reply can be asked to have when it is chosen from these."""
        chooser, found = self._choosers(candidates), []
        for function in chooser.inventory.names:
            with suppress(RejoinderError):  # no candidate has it
                chooser([], [], Options(), function)
                found.append(function)
        return found

    def score(self, pairs: Iterable[Pair | tuple[str, str]], *, scorer: str = "coherence") -> list[float]:
        """How well each reply fits its post. Higher is better."""
        from rejoinder.coherence.catalogue import open_scorer

        if (name := check_choice("scorer", scorer, SCORERS)) not in self._scorers:
            self._scorers[name] = open_scorer(self.model, name)
        return self._scorers[name](self.model.labelled(as_pairs(pairs), "post")).tolist()

    def adapt(
        self,
        examples: Rows,
        *,
        function: str,
        data: PathName | Corpus | None = None,
        steps: int | None = None,
        seed: int = 0,
        config: Config = None,
        **reading: Unpack[Reading],
    ) -> Bot:
        """A new bot that also has `function`, from a file or a list of pairs whose replies have it.

        `data` lends the posts of a corpus. The new bot's `taught[function]` says how well it went.
        """
        from rejoinder.functions.examples import Lesson

        lesson, start = Lesson.checked(examples, function, data, steps, seed, reading), self.model.in_pytorch()

        from rejoinder.training.adapting import adapt_model, adaptation_settings

        return Bot(adapt_model(start, lesson, adaptation_settings(start, config)))

    def draw_attention(self, out: PathName, *, force: bool = False) -> None:
        """Write the heat map of attention among tasks, as PNG, SVG or PDF."""
        from rejoinder.evaluation.heat_map import check_picture_destination, draw_heat_map

        check_picture_destination(Path(out), force)
        draw_heat_map(self.model, Path(out))

    @cached_property
    def _advisers(self) -> Advisers:
        from rejoinder.coherence.catalogue import advisers

        return advisers(self.model)

    @cached_property
    def _choosers(self) -> Choosers:
        from rejoinder.candidates.source import Choosers

        return Choosers(self.model)

    def save(self, out: PathName, *, force: bool = False) -> Self:
        """Write the model folder. An existing model is replaced only with `force`, and any other folder never."""
        check_not_exported(self.model)

        from rejoinder.models.folder import save_model

        save_model(self.model, Path(out), force)
        return self


def check_not_empty(post: str) -> None:
    """For a post given alone. In a batch, an empty one is answered like any other row."""
    if not post.strip():
        raise RejoinderError("The post is empty. Give some text to reply to.")


def check_posts(pairs: list[Pair], source: str = "") -> None:
    for number, pair in enumerate(pairs, start=1):
        if not isinstance(pair.post, str):
            raise RejoinderError(f"{source}Post {number} is {type(pair.post).__name__}, not text.")
        if len(pair.post) > MAX_POST_CHARACTERS:
            raise RejoinderError(
                f"{source}Post {number} is longer than {MAX_POST_CHARACTERS:,} characters, the limit. "
                "The model reads only a post's end, so give it that."
            )
