"""One LSTM layer over packed sequences, in two forms with the same result.

The plain form is left to autograd and has every derivative. The fused form has a first derivative only: it works
in place, keeps one matrix product in each time step, and takes each weight's gradient in one product at the end.
Gates are in the order input, forget, candidate, output, as in `torch.nn.LSTM`.
"""

from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.autograd.function import once_differentiable

from rejoinder.models.lstm.additive import AdditiveAttention, AdditiveTape
from rejoinder.models.lstm.kernels import accumulate, as_operand, multiply
from rejoinder.models.lstm.packing import Packing


class Carry(NamedTuple):
    hidden: Tensor  # (B, H)
    cell: Tensor  # (B, H)

    def select(self, rows: Tensor) -> "Carry":
        return Carry(self.hidden.index_select(0, rows), self.cell.index_select(0, rows))


def advance(gates: Tensor, cell: Tensor) -> Carry:
    """c' = σ(f) c + σ(i) tanh(g) and h' = σ(o) tanh(c'), from (B, 4H) gates."""
    admit, forget, candidate, show = gates.chunk(4, dim=1)
    cell = torch.addcmul(forget.sigmoid() * cell, admit.sigmoid(), candidate.tanh())
    return Carry(show.sigmoid() * cell.tanh(), cell)


def recur(
    inputs: Tensor, weight: Tensor, first: Carry, packing: Packing, attention: AdditiveAttention | None, fused: bool
) -> tuple[Tensor, Carry]:
    """Return every hidden state (N, H) and each sequence's last carry.

    `inputs` (N, 4H) is the input's share of the gates, which the fused form overwrites. `weight` is (4H, H).
    """
    first = first.select(packing.order)
    if attention is not None:
        attention = attention.select(packing.order)
    if fused:
        hidden, cells, _ = _Fused.apply(packing, inputs.to(weight.dtype), weight, *first, *(attention or ()))
    else:
        hidden, cells = _plain(inputs, weight, first, packing, attention)
    return hidden, Carry(hidden.index_select(0, packing.last), cells.index_select(0, packing.rank))


def _plain(
    inputs: Tensor, weight: Tensor, carry: Carry, packing: Packing, attention: AdditiveAttention | None
) -> tuple[Tensor, Tensor]:
    states, ended = [], []
    for step in inputs.split(packing.sizes):
        size = len(step)
        ended.append(carry.cell[size:])
        gates = torch.addmm(step, carry.hidden[:size], weight.T)
        if attention is not None:
            gates = gates + attention.select(slice(size)).gates(carry.hidden[:size])
        carry = advance(gates, carry.cell[:size])
        states.append(carry.hidden)
    return torch.cat(states), torch.cat([carry.cell, *reversed(ended)])


class _Fused(torch.autograd.Function):
    @staticmethod
    def forward(
        ctx: Any, packing: Packing, gates: Tensor, weight: Tensor, hidden: Tensor, cell: Tensor, *attention: Tensor
    ) -> tuple[Tensor, Tensor, Tensor]:
        sizes, batch = packing.sizes, len(hidden)
        # Rows: the B first states, then the N that follow.
        hiddens, cells = (hidden.new_empty(batch + len(gates), hidden.size(1)) for _ in range(2))
        hiddens[:batch], cells[:batch] = hidden, cell
        squashed = torch.empty_like(cells[batch:])  # tanh(c)
        operand = as_operand(weight)
        tape = AdditiveTape(AdditiveAttention(*attention), sizes) if attention else None
        transposed, minus_one = operand.T, gates.new_tensor(-1.0)
        columns = (gates, *gates.chunk(4, dim=1), hiddens[batch:], cells[batch:], squashed)
        for time, views in enumerate(zip(*(column.split(sizes) for column in columns), strict=True)):
            step, admit, forget, candidate, show, next_hidden, next_cell, next_squashed = views
            if sizes[time] < len(hidden):
                hidden, cell = hidden[: sizes[time]], cell[: sizes[time]]
            accumulate(step, hidden, transposed)
            if tape:
                tape.forward(time, hidden, step)
            candidate.add_(candidate)  # tanh(g) = 2σ(2g) − 1, so one sigmoid serves all four gates
            step.sigmoid_()
            torch.add(minus_one, candidate, alpha=2, out=candidate)
            cell = torch.mul(forget, cell, out=next_cell).addcmul_(admit, candidate)
            torch.add(cell, cell, out=next_squashed).sigmoid_()
            torch.add(minus_one, next_squashed, alpha=2, out=next_squashed)
            hidden = torch.mul(show, next_squashed, out=next_hidden)
        ctx.packing, ctx.tape = packing, tape
        ctx.mark_dirty(gates)
        ctx.mark_non_differentiable(gates)
        ctx.set_materialize_grads(False)
        ctx.save_for_backward(gates, operand, hiddens, cells, squashed)
        return hiddens[batch:], cells[batch:].index_select(0, packing.last[packing.order]), gates

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, d_hiddens: Tensor | None, d_cell: Tensor | None, _: None) -> tuple[Tensor | None, ...]:
        gates, operand, hiddens, cells, squashed = ctx.saved_tensors
        sizes, tape = ctx.packing.sizes, ctx.tape
        batch = sizes[0]
        admit, forget, candidate, show = gates.chunk(4, dim=1)
        # First the local derivatives of all time steps at once. The loop then scales them by dL/dc and dL/dh.
        d_gates = torch.empty_like(gates)
        d_admit, d_forget, d_candidate, d_show = d_gates.chunk(4, dim=1)
        aten = torch.ops.aten
        aten.sigmoid_backward(candidate, admit, grad_input=d_admit)
        aten.sigmoid_backward(cells.index_select(0, ctx.packing.previous), forget, grad_input=d_forget)
        aten.tanh_backward(admit, candidate, grad_input=d_candidate)
        aten.sigmoid_backward(squashed, show, grad_input=d_show)
        hidden_by_cell = aten.tanh_backward(show, squashed)

        d_states = torch.zeros_like(hiddens)
        if d_hiddens is not None:
            d_states[batch:] = d_hiddens
        d_cell = torch.zeros_like(cells[:batch]) if d_cell is None else d_cell.clone()
        d_steps = d_states.split([batch, *sizes])
        columns = (d_gates, d_gates.unflatten(1, (4, -1))[:, :3], d_show, forget, hidden_by_cell)
        steps = list(enumerate(zip(*(column.split(sizes) for column in columns), strict=True)))
        for time, (d_step, d_into_cell, d_step_show, step_forget, step_by_cell) in reversed(steps):
            d_hidden, d_before = d_steps[time + 1], d_steps[time][: sizes[time]]
            d_running = d_cell[: sizes[time]].addcmul_(d_hidden, step_by_cell)
            d_into_cell.mul_(d_running.unsqueeze(1))
            d_step_show.mul_(d_hidden)
            d_running.mul_(step_forget)
            accumulate(d_before, d_step, operand)
            if tape:
                tape.backward(time, d_step, d_before)
        before = hiddens.index_select(0, ctx.packing.previous)
        d_weight = multiply(d_gates.T, before.to(operand.dtype))
        return None, d_gates, d_weight, d_steps[0], d_cell, *(tape.gradients(d_gates, before) if tape else ())
