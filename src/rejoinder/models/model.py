"""A backbone together with what turns text into its inputs."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from rejoinder.corpus.batches import Batch, Sequences
from rejoinder.corpus.pairs import Pair
from rejoinder.corpus.tokenizer import END, LONGEST_TOKEN, Tokenizer
from rejoinder.functions.classifier import Classifier
from rejoinder.functions.inventory import Inventory
from rejoinder.models.backbone import Backbone, Sizes
from rejoinder.settings import Settings, TextSettings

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

    def posts(self, texts: Sequence[str]) -> Sequences:
        """A post keeps its end. An empty one is read as END alone."""
        return self._posts(texts)[0]

    def batch(self, pairs: Sequence[Pair], whole_replies: bool = False) -> tuple[Batch, dict[str, int]]:
        """Also count the turns that were cut. A reply keeps its start, and has no END if it was cut."""
        posts, cut_posts = self._posts([pair.post for pair in pairs])
        window = None if whole_replies else self.text.reply_window
        reach = None if whole_replies else (self.text.reply_window + 1) * LONGEST_TOKEN
        replies = Sequences.join(
            [
                Sequences.of([[*tokens, END][:window] for tokens in chunk])
                for chunk in self._encode([pair.reply[:reach] for pair in pairs])
            ]
        )
        batch = Batch(
            posts,
            replies,
            np.array([self.post_functions.number(pair.post_function) for pair in pairs], dtype=np.int64),
            np.array([self.reply_functions.number(pair.reply_function) for pair in pairs], dtype=np.int64),
        )
        return batch, {"posts": cut_posts, "replies": int((replies.tokens[replies.offsets[1:] - 1] != END).sum())}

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
    log: list[dict[str, float]] = field(default_factory=list)
