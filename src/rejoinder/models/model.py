"""A backbone together with what turns text into its inputs."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from rejoinder.corpus.batches import Batch, Sequences
from rejoinder.corpus.pairs import Pair
from rejoinder.corpus.stems import Stems
from rejoinder.corpus.tokenizer import END, LONGEST_TOKEN, Tokenizer
from rejoinder.functions.classifier import Classifier
from rejoinder.functions.inventory import Inventory
from rejoinder.models.backbone import Backbone, Sizes
from rejoinder.settings import Settings, TextSettings

if TYPE_CHECKING:
    from torch import Tensor

HOW_TO_ADD = "To add scorers: rejoinder reinforce MODEL CORPUS --out NEW"

_TEXTS_AT_ONCE = 8192


@dataclass(frozen=True)
class Codec:
    """Text and function names to numbers, within the model's windows."""

    tokenizer: Tokenizer
    post_functions: Inventory
    reply_functions: Inventory
    text: TextSettings

    @property
    def sizes(self) -> Sizes:
        return Sizes(len(self.tokenizer), len(self.post_functions), len(self.reply_functions))

    @cached_property
    def stems(self) -> Stems:
        return Stems(self.tokenizer.texts)

    def pairs(self, batch: Batch) -> list[Pair]:
        """Back to text."""
        columns = (
            (self.tokenizer.decode(tokens.tolist()).strip() for tokens in batch.posts),
            (self.tokenizer.decode(tokens.tolist()).strip() for tokens in batch.replies),
            map(self.post_functions.name, batch.post_functions),
            map(self.reply_functions.name, batch.reply_functions),
        )
        return [Pair(*fields) for fields in zip(*columns, strict=True)]

    def posts(self, texts: Sequence[str]) -> Sequences:
        """A post keeps its end. An empty one is read as END alone."""
        return self._posts(texts)[0]

    def replies(self, texts: Sequence[str], whole: bool = False) -> Sequences:
        """A reply keeps its start, and has no END if it was cut."""
        window = None if whole else self.text.reply_window
        reach = None if whole else (self.text.reply_window + 1) * LONGEST_TOKEN
        chunks = self._encode([text[:reach] for text in texts])
        return Sequences.join([Sequences.of([[*tokens, END][:window] for tokens in chunk]) for chunk in chunks])

    def batch(self, pairs: Sequence[Pair], whole_replies: bool = False) -> tuple[Batch, dict[str, int]]:
        """Also count the turns that were cut."""
        posts, cut_posts = self._posts([pair.post for pair in pairs])
        replies = self.replies([pair.reply for pair in pairs], whole_replies)
        batch = Batch(
            posts,
            replies,
            np.array([self.post_functions.number(pair.post_function) for pair in pairs], dtype=np.int64),
            np.array([self.reply_functions.number(pair.reply_function) for pair in pairs], dtype=np.int64),
        )
        return batch, {"posts": cut_posts, "replies": int((replies.tokens[replies.lasts] != END).sum())}

    def _posts(self, texts: Sequence[str]) -> tuple[Sequences, int]:
        parts, cut = [], 0
        for chunk in self._encode([text[-(self.text.post_window + 1) * LONGEST_TOKEN :] for text in texts]):
            parts.append(Sequences.of([tokens[-self.text.post_window :] or [END] for tokens in chunk]))
            cut += sum(len(tokens) > self.text.post_window for tokens in chunk)
        return Sequences.join(parts), cut

    def _encode(self, texts: Sequence[str]) -> Iterator[list[list[int]]]:
        for start in range(0, len(texts), _TEXTS_AT_ONCE):
            yield self.tokenizer.encode(texts[start : start + _TEXTS_AT_ONCE])


@dataclass(frozen=True)
class Model:
    codec: Codec
    backbone: Backbone
    classifier: Classifier
    settings: Settings
    summary: dict[str, Any] = field(default_factory=dict)  # counts and measures of its training, for the card
    log: list[dict[str, Any]] = field(default_factory=list)
    scorers: dict[str, dict[str, Tensor]] = field(default_factory=dict)  # the weights of those learned with it

    @property
    def token_loss(self) -> float:
        """Nats for a token of people's held-out replies."""
        return math.log(self.summary["valid_perplexity"])
