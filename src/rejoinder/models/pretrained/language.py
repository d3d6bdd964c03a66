"""A pretrained language model as it is, scoring texts that follow other texts."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray

from rejoinder.models.hardware import choose_device, choose_dtype
from rejoinder.models.pretrained.base import open_base
from rejoinder.models.pretrained.call import Adapter
from rejoinder.models.pretrained.continuations import Request, score_continuations

_MOST_TOKENS = 256  # read from a context's end, and from a continuation's start
_MOST_CHARACTERS = 16 * _MOST_TOKENS


class Scored(NamedTuple):
    log_probs: NDArray[np.float64]  # (tokens,)
    spans: list[tuple[int, int]]  # each token's characters in the continuation


class LanguageModel:
    def __init__(self, name: str, device: str = "auto", precision: str = "fp32") -> None:
        target = choose_device(device)
        self.base = open_base(name, None, target, choose_dtype(precision, target))

    @torch.inference_mode()
    def score(self, requests: Sequence[tuple[str, str]]) -> list[Scored]:
        """Score each (context, continuation). No context is empty."""
        tokenize, most = self.base.tokenizer, min(_MOST_TOKENS, self.base.positions // 2)
        options = {"add_special_tokens": False, "verbose": False}
        contexts = tokenize([context[-_MOST_CHARACTERS:] for context, _ in requests], **options)["input_ids"]
        texts = tokenize([text[:_MOST_CHARACTERS] for _, text in requests], return_offsets_mapping=True, **options)
        asked = [Request(a[-most:], (0, 0), b[:most]) for a, b in zip(contexts, texts["input_ids"], strict=True)]
        log_probs = score_continuations(self.base, Adapter(), asked)[0].double().cpu()
        parts = log_probs.split([len(request.tokens) for request in asked])
        return [Scored(part.numpy(), spans[:most]) for part, spans in zip(parts, texts["offset_mapping"], strict=True)]
