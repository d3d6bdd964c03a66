"""Which requests can be decoded side by side, and what each keeps of its own."""

from collections.abc import Hashable
from dataclasses import replace
from typing import NamedTuple

from rejoinder.corpus.batches import Integers
from rejoinder.decoding.options import Options
from rejoinder.decoding.voice import voices
from rejoinder.models.model import Model


class Wish(NamedTuple):
    seed: int | None
    functions: Integers | None = None  # those that the post's replies may have; None leaves them to the voice


def kind_and_wish(model: Model, options: Options, function: str | None, choosing: bool) -> tuple[Hashable, Wish]:
    """Requests of one kind can be answered with the options and function of any of them, and a wish for each.

    Seeds may differ within a kind, and so may functions of training. But a taught function has weights of its own,
    `best` drafts in another way when it is steered, and a function narrows the candidates for a whole call.
    """
    shared = replace(options, seed=None)
    if choosing or (voice := voices(model, function)[0]).taught:
        return (shared, function), Wish(options.seed)
    return (shared, voice.steered and options.decoding == "best"), Wish(options.seed, voice.functions)
