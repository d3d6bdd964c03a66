"""Log-probabilities of texts that follow other texts, in a base's own token ids."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from rejoinder.models.pretrained.base import Base
from rejoinder.models.pretrained.call import Adapter
from rejoinder.models.pretrained.reader import Reader, log_softmax
from rejoinder.models.pretrained.tree import ROOT

_NODES_AT_ONCE = 700


class Request(NamedTuple):
    context: list[int]
    tasks: tuple[int, int]  # of the context's last token, which opens the continuation, and of those that follow
    tokens: list[int]


class _Piece(NamedTuple):
    request: Request
    number: int
    start: int  # among the tokens of all the requests


def score_continuations(
    base: Base, adapter: Adapter, requests: Sequence[Request], shifts: Tensor | None = None
) -> tuple[Tensor, Tensor]:
    """Every token's log-probability, end to end, and each request's last state before its task is known."""
    log_probs, states, numbers = [], [], []
    places: list[int] = []
    pieces = sorted(_pieces(requests, base.positions), reverse=True)
    while pieces:
        reader, predictors, targets, ends = Reader(base.model, adapter), [], [], []
        while pieces and len(reader.tree) < _NODES_AT_ONCE:
            (context, tasks, tokens), number, start = pieces.pop()
            ends.append([ROOT, *reader.tree.grow(ROOT, context[:-1])][-1])
            (opening,) = reader.tree.grow(ends[-1], context[-1:], tasks[0])
            predictors += [opening, *reader.tree.grow(opening, tokens[:-1], tasks[1])][: len(tokens)]
            targets += tokens
            places += range(start, start + len(tokens))
            numbers.append(number)
        wanted, rows = np.unique(np.array(predictors, dtype=np.int64), return_inverse=True)
        reading = reader.read(wanted, shifts)
        log_probs.append(log_softmax(reading.logits)[rows, targets])
        states.append(reading.states[ends])
    return torch.cat(log_probs)[np.argsort(places)], torch.cat(states)[np.unique(numbers, return_index=True)[1]]


def _pieces(requests: Sequence[Request], positions: int) -> Iterator[_Piece]:
    """A continuation too long for the model starts again from its context."""
    start = 0
    for number, request in enumerate(requests):
        context = request.context[1 - positions :]
        room = positions - len(context)
        for first in range(0, max(len(request.tokens), 1), room):
            yield _Piece(Request(context, request.tasks, request.tokens[first : first + room]), number, start + first)
        start += len(request.tokens)
