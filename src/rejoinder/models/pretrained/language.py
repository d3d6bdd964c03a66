"""A pretrained language model's log-probabilities for texts that follow other texts."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray

from rejoinder.models.pretrained.hub import open_pretrained

_MOST_TOKENS = 256  # read from a context's end, and from a continuation's start
_TOKENS_AT_ONCE = 320


class Scored(NamedTuple):
    log_probs: NDArray[np.float64]  # (tokens,)
    spans: list[tuple[int, int]]  # each token's characters in the continuation


class _Tree(NamedTuple):
    context: list[int]
    branches: dict[int, list[int]]  # a request's number to its tokens


class LanguageModel:
    def __init__(self, name: str, device: str = "auto") -> None:
        self.tokenizer, self.model = open_pretrained(name, "AutoModelForCausalLM", device)

    def score(self, requests: Sequence[tuple[str, str]]) -> list[Scored]:
        """Score each (context, continuation). A context is read once for all that follow it, and nothing is padded."""
        distinct = {request: number for number, request in enumerate(dict.fromkeys(requests))}
        encoded = self.tokenizer([text for _, text in distinct], add_special_tokens=False, return_offsets_mapping=True)
        followers: dict[str, dict[int, list[int]]] = defaultdict(dict)
        for (context, _), number in distinct.items():
            followers[context][number] = encoded["input_ids"][number][:_MOST_TOKENS]
        contexts = self.tokenizer(list(followers), add_special_tokens=False)["input_ids"]
        trees = [_Tree(tokens[-_MOST_TOKENS:], rest) for tokens, rest in zip(contexts, followers.values(), strict=True)]
        log_probs = {number: values for row in _rows(trees) for number, values in self._read(row)}
        numbers = [distinct[request] for request in requests]
        return [Scored(log_probs[number], encoded["offset_mapping"][number][:_MOST_TOKENS]) for number in numbers]

    @torch.inference_mode()
    def _read(self, trees: list[_Tree]) -> Iterator[tuple[int, NDArray[np.float64]]]:
        """Lay the trees out in one row. A token attends to its own context, and to its own branch so far."""
        cells: list[tuple[int, int, int, int]] = []  # token, position, tree, branch
        predictors, targets, lengths = [], [], {}
        for tree, (context, branches) in enumerate(trees):
            cells += [(token, position, tree, -1) for position, token in enumerate(context)]
            root = len(cells) - 1
            for branch, tokens in branches.items():
                predictors += [root, *range(len(cells), len(cells) + len(tokens))][: len(tokens)]
                cells += [(token, len(context) + place, tree, branch) for place, token in enumerate(tokens[:-1])]
                targets += tokens
                lengths[branch] = len(tokens)
        inputs, positions, tree_of, branch_of = torch.tensor(cells, device=self.model.device).T
        visible = ((tree_of[:, None] == tree_of) & ((branch_of[:, None] == branch_of) | (branch_of == -1))).tril()
        logits = self.model(
            input_ids=inputs[None],
            position_ids=positions[None],
            attention_mask=visible.float().log()[None, None],
            logits_to_keep=inputs.new_tensor(predictors),
            use_cache=False,
        ).logits[0]
        picked = -torch.nn.functional.cross_entropy(logits, inputs.new_tensor(targets), reduction="none")
        return zip(lengths, (part.numpy() for part in picked.double().cpu().split([*lengths.values()])), strict=True)


def _rows(trees: list[_Tree]) -> Iterator[list[_Tree]]:
    """Rows of a bounded length, since attention is quadratic in it. A large tree is divided among several."""
    row: list[_Tree] = []
    size = 0
    for context, branches in trees:
        for number, tokens in branches.items():
            if size >= _TOKENS_AT_ONCE:
                yield row
                row, size = [], 0
            if not row or row[-1].context is not context:
                row.append(_Tree(context, {}))
                size += len(context)
            row[-1].branches[number] = tokens
            size += len(tokens)
    yield row
