"""A trained model, as users hold it."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Self

from rejoinder.corpus.pairs import Pair, clean
from rejoinder.decoding.options import MAX_POST_CHARACTERS, Options
from rejoinder.decoding.replier import Replier
from rejoinder.decoding.selection import Reply
from rejoinder.errors import RejoinderError
from rejoinder.models.model import Model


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
    ) -> list[Reply]:
        """Give `n` replies that differ, best first.

        `decoding` is "best" (the default), "beam", "greedy" or "sample". A `temperature` or `top_p` implies "sample",
        which alone uses `seed`. With no `function`, the model chooses those that suit the post.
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
    ) -> list[list[Reply]]:
        """`reply` for each post, in batches. A `Pair` brings its own post function, unless `post_function` is given."""
        if isinstance(posts, str):
            raise RejoinderError("reply_many takes a list of posts. For one, use reply.")
        replier = Replier(self.model, Options.checked(n, decoding, seed, temperature, top_p), function)
        if post_function is not None:
            post_function = self.model.codec.post_functions.one(post_function)
        pairs = [post if isinstance(post, Pair) else Pair(post, "") for post in posts]
        check_posts(pairs)
        return replier([clean(pair.post) for pair in pairs], [post_function or pair.post_function for pair in pairs])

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
