"""Scorers that need no training: a sentence encoder's cosine, and a language model's mutual information."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from rejoinder.coherence.scorer import in_chunks
from rejoinder.corpus.pairs import Pair
from rejoinder.functions.rules.language import language_of
from rejoinder.models.backbone import Scores

if TYPE_CHECKING:
    from rejoinder.models.pretrained.language import Scored
    from rejoinder.models.pretrained.sentences import SentenceEncoder

LANGUAGE_MODEL = "HuggingFaceTB/SmolLM2-135M"
ENGLISH_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


def as_exchange(post: str, reply: str) -> tuple[str, str]:
    """What a language model is given, and what it scores after that."""
    return f"A: {post}\nB:", f" {reply}"


class PretrainedScorer(ABC):
    @property
    @abstractmethod
    def used(self) -> list[str]:
        """The models that it has opened, none of which may then judge what it rewarded."""

    @abstractmethod
    def score(self, pairs: Sequence[Pair]) -> Scores: ...

    def __call__(self, pairs: Sequence[Pair]) -> Scores:
        return in_chunks(self.score, pairs)


class EmbeddingScorer(PretrainedScorer):
    """The cosine of the two sentence embeddings. A pair with an empty side scores 0."""

    def __init__(self, name: str, device: str) -> None:
        self.name, self.device = name, device
        self._encoders: dict[str, SentenceEncoder] = {}

    @property
    def used(self) -> list[str]:
        return list(self._encoders)

    def score(self, pairs: Sequence[Pair]) -> Scores:
        from rejoinder.models.pretrained.sentences import SentenceEncoder

        names = np.array([self._encoder_for(pair.post) if pair.post and pair.reply else "" for pair in pairs])
        scores = np.zeros(len(pairs))
        for name in filter(None, dict.fromkeys(names.tolist())):
            if name not in self._encoders:
                self._encoders[name] = SentenceEncoder(name, self.device)
            rows = (names == name).nonzero()[0]
            vectors = self._encoders[name]([text for row in rows for text in pairs[row][:2]])
            scores[rows] = np.einsum("pd,pd->p", vectors[::2], vectors[1::2])
        return scores

    def _encoder_for(self, post: str) -> str:
        """By the post alone, so that all its replies are on one scale."""
        if self.name != "auto":
            return self.name
        return ENGLISH_ENCODER if language_of(post[-1000:]) in ("english", "plain") else MULTILINGUAL_ENCODER


class PmiScorer(PretrainedScorer):
    """The mean, over the reply's tokens, of log P(token | post) − log P(token | no post). An empty reply scores 0."""

    def __init__(self, name: str, device: str) -> None:
        from rejoinder.models.pretrained.language import LanguageModel

        self.name = LANGUAGE_MODEL if name == "auto" else name
        self.model = LanguageModel(self.name, device, precision="auto")

    @property
    def used(self) -> list[str]:
        return [self.name]

    def score(self, pairs: Sequence[Pair]) -> Scores:
        both = zip(pairs, *self.with_and_without_post(pairs), strict=True)
        return np.array(
            [(given.log_probs - alone.log_probs).mean() if pair.reply else 0 for pair, given, alone in both]
        )

    def with_and_without_post(self, pairs: Sequence[Pair]) -> tuple[list[Scored], list[Scored]]:
        given = [as_exchange(pair.post, pair.reply) for pair in pairs]
        scored = self.model.score([*given, *(("B:", reply) for _, reply in given)])
        return scored[: len(pairs)], scored[len(pairs) :]
