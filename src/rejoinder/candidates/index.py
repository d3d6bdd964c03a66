"""Approved replies as arrays, which are all that choosing needs and all that the cache keeps."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from rejoinder.cache import Arrays, as_bytes
from rejoinder.corpus.batches import Integers, Sequences
from rejoinder.corpus.pairs import Pair
from rejoinder.models.model import Codec


@dataclass(frozen=True)
class Index:
    texts: list[str]  # each different reply once
    labels: list[str | None]  # the function that the file gives it
    replies: Sequences
    posts: Sequences  # those that the file pairs with a reply
    answers: Integers  # the reply of each of those

    @classmethod
    def build(cls, pairs: Sequence[Pair], codec: Codec) -> Self:
        labels: dict[str, str | None] = {}
        for pair in pairs:
            labels[pair.reply] = labels.get(pair.reply) or pair.reply_function
        numbers = {text: number for number, text in enumerate(labels)}
        paired = [pair for pair in pairs if pair.post]
        answers = np.array([numbers[pair.reply] for pair in paired], dtype=np.int64)
        posts = codec.posts([pair.post for pair in paired])
        return cls(list(labels), list(labels.values()), codec.replies(list(labels)), posts, answers)

    def to_arrays(self) -> Arrays:
        return {
            "texts": as_bytes(json.dumps([self.texts, self.labels]).encode()),
            "reply_tokens": self.replies.tokens,
            "reply_offsets": self.replies.offsets,
            "post_tokens": self.posts.tokens,
            "post_offsets": self.posts.offsets,
            "answers": self.answers,
        }

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        texts, labels = json.loads(arrays["texts"].tobytes())
        replies, posts = (Sequences(arrays[f"{side}_tokens"], arrays[f"{side}_offsets"]) for side in ("reply", "post"))
        return cls(texts, labels, replies, posts, arrays["answers"])
