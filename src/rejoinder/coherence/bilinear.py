"""Co-bi, r = h(X)ᵀ W h(G) with h a GRU, and the discriminator of Adver-REGS, which is built on it."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

from rejoinder.coherence.matcher import Matcher
from rejoinder.coherence.scorer import TokenScorer
from rejoinder.corpus.batches import Batch, Sequences
from rejoinder.corpus.pairs import Pair
from rejoinder.models.backbone import Scores
from rejoinder.models.model import Codec

_UNITS = 128
_INPUT_GAIN = 6.0  # the word vectors are at most 1 long, and a GRU expects entries near 1
_PAIRS_AT_ONCE = 256


class Bilinear(Matcher):
    def __init__(self, vectors: Tensor) -> None:
        super().__init__(vectors)
        self.gru = nn.GRU(vectors.size(1), _UNITS, batch_first=True)
        self.bilinear = nn.Parameter(torch.eye(_UNITS) / 2)
        with torch.no_grad():  # the update gate starts nearly shut, so the last state holds the whole text
            self.gru.get_parameter("bias_hh_l0")[_UNITS : 2 * _UNITS] = 2.0

    def forward(self, batch: Batch, columns: Tensor) -> Tensor:
        return (self.read(batch.posts)[1] @ self.bilinear @ self.read(batch.replies)[1].T).gather(1, columns)

    def read(self, texts: Sequences) -> tuple[nn.utils.rnn.PackedSequence, Tensor]:
        """The state after every token, and each text's last."""
        vectors, lengths = self.padded(texts)
        states, last = self.gru(pack_padded_sequence(vectors * _INPUT_GAIN, lengths, True, enforce_sorted=False))
        return states, last[0]


class Discriminator(Bilinear):
    """The log-odds that a person wrote the reply, from each of its prefixes: (Wᵀ h(X) + v)ᵀ h(G up to t) + b."""

    def __init__(self, vectors: Tensor) -> None:
        super().__init__(vectors)
        self.alone = nn.Linear(_UNITS, 1)

    def prefix_logits(self, batch: Batch) -> Tensor:
        """One for each of `batch.replies.tokens`."""
        replies = batch.replies
        states = pad_packed_sequence(self.read(replies)[0], batch_first=True)[0][replies.owners, replies.places]
        queries = (self.read(batch.posts)[1] @ self.bilinear)[replies.owners]
        return (queries * states).sum(dim=1) + self.alone(states)[:, 0]


@dataclass(frozen=True)
class DiscriminatorScorer(TokenScorer):
    codec: Codec
    discriminator: Discriminator

    @torch.no_grad()
    def by_token(self, batch: Batch) -> Scores:
        return self.discriminator.prefix_logits(batch).double().sigmoid().numpy()

    def score(self, batch: Batch) -> Scores:
        return self.by_token(batch)[batch.replies.lasts]

    def prefixes(self, pairs: Sequence[Pair]) -> list[Scores]:
        found = []
        for start in range(0, len(pairs), _PAIRS_AT_ONCE):
            batch, _ = self.codec.batch(pairs[start : start + _PAIRS_AT_ONCE])
            scores = self.by_token(batch)
            found += [scores[first:end] for first, end in pairwise(batch.replies.offsets)]
        return found
