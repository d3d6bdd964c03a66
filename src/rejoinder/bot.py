"""A trained model, as users hold it."""

from __future__ import annotations

import os
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Self

from rejoinder.corpus.pairs import Pair, clean
from rejoinder.decoding.options import MAX_POST_CHARACTERS, Options
from rejoinder.decoding.replier import Replier
from rejoinder.decoding.selection import Reply
from rejoinder.errors import RejoinderError
from rejoinder.models.model import HOW_TO_ADD, Model
from rejoinder.settings import SCORERS, check_choice

if TYPE_CHECKING:
    from rejoinder.candidates.source import Choosers
    from rejoinder.decoding.advisers import Advisers

Candidates = str | os.PathLike[str] | Iterable[str | Pair]


class Bot:
    """Get one from `rejoinder.train` or `rejoinder.load`. Threads may share it."""

    def __init__(self, model: Model, name: str = "model") -> None:
        self.model, self.name = model, name

    def __repr__(self) -> str:
        return f"Bot({self.name!r}, functions={self.functions})"

    @property
    def functions(self) -> list[str]:
        """The functions that a reply can be asked to have, commonest first."""
        return list(self.model.codec.reply_functions.names)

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
        if min_score is not None and "coherence" not in self.model.scorers:
            raise RejoinderError(f"--min-score needs calibrated scores, and this model has no scorers. {HOW_TO_ADD}")
        if options.decoding == "mmi" and "backward" not in self.model.scorers:
            raise RejoinderError(f"mmi needs a backward model, and this model has none. {HOW_TO_ADD}")
        if post_function is not None:
            post_function = self.model.codec.post_functions.one(post_function)
        pairs = [post if isinstance(post, Pair) else Pair(post, "") for post in posts]
        check_posts(pairs)
        texts, functions = [clean(pair.post) for pair in pairs], [post_function or pair.post_function for pair in pairs]
        if candidates is not None:
            return self._choosers(candidates)(texts, functions, options, function)
        return Replier(self.model, self._advisers, options, function)(texts, functions)

    def score(self, pairs: Iterable[Pair | tuple[str, str]], *, scorer: str = "coherence") -> list[float]:
        """How well each reply fits its post. Higher is better."""
        from rejoinder.coherence.catalogue import open_scorer

        judge, given = open_scorer(self.model, check_choice("scorer", scorer, SCORERS)), list(pairs)
        for number, pair in enumerate(given, start=1):
            if not isinstance(pair, tuple | list) or [isinstance(text, str) for text in pair[:2]] != [True, True]:
                raise RejoinderError(f"Pair {number} is not a post and a reply. Give a list of such pairs of texts.")
        rows = [pair if isinstance(pair, Pair) else Pair(*pair[:2]) for pair in given]
        return judge([pair._replace(post=clean(pair.post), reply=clean(pair.reply)) for pair in rows]).tolist()

    @cached_property
    def _advisers(self) -> Advisers:
        from rejoinder.coherence.catalogue import advisers

        return advisers(self.model)

    @cached_property
    def _choosers(self) -> Choosers:
        from rejoinder.candidates.source import Choosers

        return Choosers(self.model)

    def save(self, out: str | os.PathLike[str], *, force: bool = False) -> Self:
        """Write the model folder. An existing model is replaced only with `force`, and any other folder never."""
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
