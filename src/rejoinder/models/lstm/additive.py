"""The published attention, whose context enters the decoder's gates (Zhang et al. 2018, section 3)."""

from typing import NamedTuple

import torch
from torch import Tensor

from rejoinder.models.lstm.kernels import accumulate, as_operand, multiply


class AdditiveAttention(NamedTuple):
    """s_i = Σ_k α_ik h_k, with α_i = softmax_k(vᵀ tanh(W1 h'_{i-1} + W2 h_k))."""

    memory: Tensor  # (B, S, H) the encoder's states h_k
    keys: Tensor  # (B, S, H) W2 h_k
    padding: Tensor  # (B, S) 0 at a token and −inf after the post's end
    query_weight: Tensor  # (H, H) W1
    score_weight: Tensor  # (H,) v
    gate_weight: Tensor  # (4H, H) from s_i to the gates

    def select(self, rows: Tensor | slice) -> "AdditiveAttention":
        if isinstance(rows, slice):
            return self._replace(memory=self.memory[rows], keys=self.keys[rows], padding=self.padding[rows])
        memory, keys, padding = (values.index_select(0, rows) for values in self[:3])
        return self._replace(memory=memory, keys=keys, padding=padding)

    def gates(self, hidden: Tensor) -> Tensor:
        """The context's share (B, 4H) of the gates, given the decoder's last state (B, H)."""
        scores = (self.keys + (hidden @ self.query_weight.T)[:, None]).tanh() @ self.score_weight
        context = (scores + self.padding).softmax(dim=1)[:, None] @ self.memory
        return context[:, 0] @ self.gate_weight.T


class AdditiveTape:
    """`AdditiveAttention.gates` and its derivative, one time step at a time, for the fused recurrence.

    vᵀ tanh(z) = 2vᵀ σ(2z) − Σv, and softmax ignores the constant, so the cheaper sigmoid stands in for tanh.
    """

    def __init__(self, attention: AdditiveAttention, sizes: list[int]) -> None:
        self.sizes = sizes
        self.memory, self.padding = attention.memory, attention.padding
        self.keys = 2 * attention.keys.to(self.memory.dtype)
        self.score_weight = 2 * attention.score_weight
        self.query_weight = as_operand(2 * attention.query_weight)
        self.gate_weight = as_operand(attention.gate_weight)
        batch, length, _ = self.memory.shape
        self.weights = self.memory.new_zeros(batch, len(sizes), length)  # α
        self.contexts: list[Tensor] = []
        self.activations: list[Tensor] = []

    def forward(self, time: int, hidden: Tensor, gates: Tensor) -> None:
        size = self.sizes[time]
        activation = (self.keys[:size] + multiply(hidden, self.query_weight.T)[:, None]).sigmoid_()  # (B, S, H)
        scores = self.padding[:size].flatten().clone().addmv_(activation.flatten(0, 1), self.score_weight)
        weights = self.weights[:size, time] = scores.view(size, -1).softmax(dim=1)
        context = (weights[:, None] @ self.memory[:size])[:, 0].to(hidden.dtype)
        accumulate(gates, context, self.gate_weight.T)
        self.activations.append(activation)
        self.contexts.append(context)

    def backward(self, time: int, d_gates: Tensor, d_hidden: Tensor) -> None:
        """Call for each time step from the last. Adds the query's gradient to `d_hidden`."""
        size = self.sizes[time]
        if time == len(self.sizes) - 1:
            self.d_contexts = self.memory.new_zeros(len(self.memory), len(self.sizes), self.memory.size(2))
            self.d_keys = torch.zeros_like(self.keys)  # still to be scaled by v, like d_queries
            self.d_score_weight = torch.zeros_like(self.score_weight)
            self.d_queries: list[Tensor] = []
        activation, weights = self.activations[time], self.weights[:size, time]
        d_context = self.d_contexts[:size, time] = multiply(d_gates, self.gate_weight)
        d_scores = (d_context[:, None] @ self.memory[:size].mT)[:, 0].mul_(weights)
        d_scores.addcmul_(weights, d_scores.sum(dim=1, keepdim=True), value=-1)
        self.d_score_weight.addmv_(activation.flatten(0, 1).T, d_scores.flatten())
        d_activation = torch.ops.aten.sigmoid_backward(d_scores[:, :, None], activation)
        self.d_keys[:size].add_(d_activation)
        self.d_queries.append(d_activation.sum(dim=1).mul_(self.score_weight))
        accumulate(d_hidden, self.d_queries[-1], self.query_weight)

    def gradients(self, d_gates: Tensor, hiddens: Tensor) -> tuple[Tensor | None, ...]:
        """One for each field of `AdditiveAttention`, given all steps' gate gradients and queries."""
        precision = self.gate_weight.dtype
        return (
            self.weights.mT @ self.d_contexts,
            self.d_keys.mul_(2 * self.score_weight),
            None,
            2 * multiply(torch.cat(self.d_queries[::-1]).T, hiddens.to(precision)),
            2 * self.d_score_weight,
            multiply(d_gates.T, torch.cat(self.contexts).to(precision)),
        )
