"""The recurrence of `lstm` as two Triton kernels, so that a GPU is not called for every step.

A program carries a few sequences through time. It takes the units in parts, since the recurrent
weights do not fit in a processor's memory, so the state goes through the tensors between steps.
"""

# Triton reads annotations as the kernel's own types, and its decorator has none.
# mypy: disable-error-code="no-untyped-def,no-untyped-call,untyped-decorator"

from typing import Any

import torch
import triton
import triton.language as tl
from torch import Tensor

_SEQUENCES, _PART = 16, 64


@triton.jit
def _tanh(values):
    return 2 * tl.sigmoid(2 * values) - 1


@triton.jit
def _gate(inputs, recurrent, h, at, units, live, gate: tl.constexpr, width: tl.constexpr):
    weights = tl.load(recurrent + (gate * width + units) * width + tl.arange(0, width)[:, None])
    given = tl.load(inputs + (at * 4 + gate) * width + units, live, 0)
    return tl.dot(h, weights, given.to(tl.float32))


@triton.jit(do_not_specialize=["steps", "batch"])
def _forward(
    inputs, recurrent, peep, gates, hs, cs, steps, batch,
    width: tl.constexpr, sequences: tl.constexpr, part: tl.constexpr,
):  # fmt: skip
    rows = tl.program_id(0).to(tl.int64) * sequences + tl.arange(0, sequences)[:, None]
    live = rows < batch
    for t in range(steps):
        at = t * batch + rows
        h = tl.load(hs + at * width + tl.arange(0, width)[None, :], live, 0)
        for first in range(0, width, part):
            units = first + tl.arange(0, part)[None, :]
            c = tl.load(cs + at * width + units, live, 0)
            i = _gate(inputs, recurrent, h, at, units, live, 0, width)
            i = tl.sigmoid(i + c * tl.load(peep + units))
            f = _gate(inputs, recurrent, h, at, units, live, 2, width)
            f = tl.sigmoid(f + c * tl.load(peep + 2 * width + units))
            g = _tanh(_gate(inputs, recurrent, h, at, units, live, 3, width))
            new = f * c + i * g
            o = _gate(inputs, recurrent, h, at, units, live, 1, width)
            o = tl.sigmoid(o + new * tl.load(peep + width + units))
            kept = gates + at * 4 * width + units
            tl.store(kept, i, live)
            tl.store(kept + width, o, live)
            tl.store(kept + 2 * width, f, live)
            tl.store(kept + 3 * width, g, live)
            tl.store(cs + (at + batch) * width + units, new, live)
            tl.store(hs + (at + batch) * width + units, o * _tanh(new), live)
        tl.debug_barrier()


@triton.jit(do_not_specialize=["steps", "batch"])
def _backward(
    d_hs, recurrent, peep, gates, cs, d_gates, d_cell, steps, batch,
    width: tl.constexpr, sequences: tl.constexpr, part: tl.constexpr,
):  # fmt: skip
    rows = tl.program_id(0).to(tl.int64) * sequences + tl.arange(0, sequences)[:, None]
    live = rows < batch
    for back in range(steps):
        at = (steps - 1 - back) * batch + rows
        for first in range(0, width, part):
            units = first + tl.arange(0, part)[None, :]
            d_h = tl.load(d_hs + at * width + units, live, 0).to(tl.float32)
            for gate in range(4):
                whole = gate * width + tl.arange(0, width)
                later = tl.load(d_gates + (at + batch) * 4 * width + whole[None, :], live, 0)
                d_h = tl.dot(later, tl.load(recurrent + whole[:, None] * width + units), d_h)
            kept = at * 4 * width + units
            i = tl.load(gates + kept, live, 0)
            o = tl.load(gates + kept + width, live, 0)
            f = tl.load(gates + kept + 2 * width, live, 0)
            g = tl.load(gates + kept + 3 * width, live, 0)
            c = tl.load(cs + at * width + units, live, 0)
            squashed = _tanh(tl.load(cs + (at + batch) * width + units, live, 0))
            d_o = d_h * squashed * o * (1 - o)
            d_c = tl.load(d_cell + rows * width + units, live, 0)
            d_c += d_h * o * (1 - squashed * squashed) + d_o * tl.load(peep + width + units)
            d_i, d_f = d_c * g * i * (1 - i), d_c * c * f * (1 - f)
            tl.store(d_gates + kept, d_i, live)
            tl.store(d_gates + kept + width, d_o, live)
            tl.store(d_gates + kept + 2 * width, d_f, live)
            tl.store(d_gates + kept + 3 * width, d_c * i * (1 - g * g), live)
            d_c = d_c * f + d_i * tl.load(peep + units) + d_f * tl.load(peep + 2 * width + units)
            tl.store(d_cell + rows * width + units, d_c, live)
        tl.debug_barrier()


def _launch(kernel: Any, steps: int, batch: int, width: int, *tensors: Tensor) -> None:
    # With more stages, Triton would load a step's state before the last step has stored it.
    kernel[(triton.cdiv(batch, _SEQUENCES),)](
        *tensors, steps, batch, width, _SEQUENCES, min(_PART, width), num_warps=8, num_stages=1
    )


class Recurrence(torch.autograd.Function):
    """Takes and gives what the loop in `lstm` does, for a width that is a power of two from 16."""

    @staticmethod
    def forward(
        ctx: Any, inputs: Tensor, weight: Tensor, peep: Tensor, h: Tensor, c: Tensor, reverse: bool
    ) -> tuple[Tensor, Tensor]:
        """The output of every step, and the last cell state."""
        inputs = (inputs.flip(0) if reverse else inputs).contiguous()
        recurrent, gates = weight.to(inputs.dtype), torch.empty_like(inputs, dtype=c.dtype)
        hs, cs = (like.new_empty(len(inputs) + 1, *h.shape) for like in (inputs, c))
        hs[0], cs[0] = h, c
        _launch(_forward, len(inputs), len(h), h.shape[1], inputs, recurrent, peep, gates, hs, cs)
        ctx.reverse = reverse
        ctx.save_for_backward(recurrent, peep, gates, hs, cs)
        return hs[1:].flip(0) if reverse else hs[1:].clone(), cs[-1].clone()

    @staticmethod
    def backward(ctx: Any, d_hs: Tensor, d_c: Tensor) -> tuple[Tensor | None, ...]:
        """The gradient of each argument of `forward`."""
        recurrent, peep, gates, hs, cs = ctx.saved_tensors
        steps, batch, width = d_hs.shape
        d_hs = (d_hs.flip(0) if ctx.reverse else d_hs).contiguous()
        d_c = d_c.clone(memory_format=torch.contiguous_format)
        d_gates = d_hs.new_zeros(steps + 1, batch, 4 * width)
        _launch(_backward, steps, batch, width, d_hs, recurrent, peep, gates, cs, d_gates, d_c)
        d_gates = d_gates[:-1]
        d_weight = d_gates.flatten(0, 1).T @ hs[:-1].flatten(0, 1)
        seen = torch.cat([cs[:-1], cs[1:], cs[:-1]], -1)
        d_peep = (d_gates[..., : 3 * width] * seen).sum((0, 1))
        d_h = (d_gates[0] @ recurrent).to(d_c.dtype)
        d_inputs = d_gates.flip(0) if ctx.reverse else d_gates
        return d_inputs, d_weight.to(peep.dtype), d_peep, d_h, d_c, None
