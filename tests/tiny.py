"""Random models small enough to check exactly."""

import numpy as np
import torch

from rejoinder.corpus.batches import Batch, Sequences
from rejoinder.corpus.tokenizer import END
from rejoinder.models.backbone import Bans, Sizes
from rejoinder.models.lstm.backbone import Lstm
from rejoinder.models.shapes import lstm_shapes
from rejoinder.settings import ModelSettings

NOTHING = np.empty(0, dtype=np.int64)
NO_BANS = Bans(NOTHING, NOTHING, NOTHING)
SHAPES = {
    "seq2seq": {"context": "first", "tied": False, "decoder": 4},
    "rnn-encdec": {"context": "every", "tied": False, "decoder": 4},
    "seq2seq-att": {"context": "additive", "tied": False, "decoder": 4},
    "two-layer-att": {"context": "additive", "layers": 2},
    "default": {},
}


def tiny_lstm(vocabulary=7, dtype=torch.float32, seed=0, scale=0.7, **shape):
    settings = ModelSettings(**{"embedding": 3, "encoder": 4, "decoder": 5, "function_embedding": 2, **shape})
    sizes, generator = Sizes(vocabulary, 2, 3), torch.Generator().manual_seed(seed)
    shapes = lstm_shapes(settings, sizes)
    weights = {name: scale * torch.randn(size, generator=generator, dtype=dtype) for name, size in shapes.items()}
    return Lstm(settings, sizes, weights)


def random_batch(count=6, vocabulary=7, seed=0):
    chance = np.random.default_rng(seed)
    posts = [chance.integers(1, vocabulary, chance.integers(1, 7)).tolist() for _ in range(count)]
    replies = [[*chance.integers(1, vocabulary, chance.integers(0, 6)).tolist(), END] for _ in range(count)]
    return Batch(Sequences.of(posts), Sequences.of(replies), chance.integers(0, 3, count), chance.integers(0, 4, count))


def first_state(backbone, batch, rows=None):
    rows = np.arange(len(batch)) if rows is None else rows
    return backbone.start(backbone.encode(batch.posts, batch.post_functions)[0], rows, batch.reply_functions[rows])


def reply_log_probs(backbone, batch, row, replies):
    """By teacher forcing, with no decoding code."""
    same = batch.select(np.full(len(replies), row))
    scored = Batch(same.posts, Sequences.of(replies), same.post_functions, same.reply_functions)
    return np.add.reduceat(backbone.likelihood(scored).tokens.double().numpy(), scored.replies.offsets[:-1])
