"""How functions enter and leave any backbone: the task embedding, and the choice of a reply's function."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from rejoinder.corpus.batches import Integers
from rejoinder.functions.inventory import UNKNOWN
from rejoinder.models.backbone import TASK_SHIFT, Sizes

TABLES = ("function.posts", "function.replies", "function.pairs")


def initial_function_weight(name: str, shape: tuple[int, ...]) -> Tensor:
    return torch.randn(shape) * 0.3 if name in TABLES else torch.zeros(shape)


class Conditioning(NamedTuple):
    weights: Mapping[str, Tensor]
    sizes: Sizes

    def task_embeddings(self, posts: Integers, replies: Integers, emphasis: float = 1.0) -> Tensor:
        """s_k of C-Seq2Seq: the sum of a part for each side's function or, as published, one for the pairing."""
        if "function.pairs" in self.weights:
            embeddings = self._rows("function.pairs", posts * (1 + self.sizes.reply_functions) + replies)
        else:
            embeddings = self._rows("function.posts", posts) + self._rows("function.replies", replies)
        if TASK_SHIFT in self.weights:
            embeddings = embeddings + self.weights[TASK_SHIFT]
        if emphasis == 1:
            return embeddings
        return self.task_embeddings(posts, np.full_like(replies, UNKNOWN)).lerp(embeddings, emphasis)

    def function_log_probs(self, evidence: Tensor, posts: Integers) -> Tensor:
        """log P(reply's function | post), (posts, functions)."""
        both = torch.cat([evidence, self._rows("function.posts", posts)], dim=1)
        return F.linear(both, self.weights["function.chooser"], self.weights["function.bias"]).log_softmax(dim=1)

    def _rows(self, name: str, rows: Integers) -> Tensor:
        table = self.weights[name]
        return table.index_select(0, torch.as_tensor(np.ascontiguousarray(rows), device=table.device))
