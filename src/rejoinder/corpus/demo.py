"""The demo corpus: the BYU Chit-Chat Challenge (Myers, Etchart and Fulda 2020; MIT licence)."""

import json
from importlib.resources import files
from itertools import pairwise
from typing import Any

from rejoinder.corpus.pairs import Pair, clean
from rejoinder.corpus.splits import Corpus


def conversations() -> dict[str, Any]:
    return json.loads(files("chitchat_dataset").joinpath("dataset.json").read_bytes())


def demo_corpus() -> Corpus:
    """Adjacent turns."""
    pairs = []
    for name, conversation in conversations().items():
        turns = [clean(" ".join(message["text"] for message in turn)) for turn in conversation["messages"]]
        pairs += [Pair(post, reply, conversation=name) for post, reply in pairwise(turns) if post and reply]
    return Corpus.from_pairs("the Chit-Chat corpus", pairs)
