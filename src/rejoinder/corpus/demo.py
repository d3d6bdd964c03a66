"""The demo corpus: the BYU Chit-Chat Challenge (Myers, Etchart and Fulda 2020; MIT licence)."""

from itertools import pairwise

import chitchat_dataset

from rejoinder.corpus.pairs import Pair, clean
from rejoinder.corpus.splits import Corpus


def demo_corpus() -> Corpus:
    """Adjacent turns. A reply's function is read off its last character, so that there is something to steer by."""
    pairs = []
    for name, conversation in chitchat_dataset.Dataset().items():
        turns = [clean(" ".join(message["text"] for message in turn)) for turn in conversation["messages"]]
        pairs += [
            Pair(post, reply, None, _function(reply), conversation=name)
            for post, reply in pairwise(turns)
            if post and reply
        ]
    return Corpus.from_pairs("the Chit-Chat corpus", pairs)


def _function(text: str) -> str | None:
    if "?" in text:
        return "question" if text.endswith("?") else None
    return "exclamation" if text.endswith("!") else "statement"
