"""The peephole LSTM, laid out as ONNX's `LSTM` operator: gates i, o, f, c and peepholes i, o, f."""

from functools import cache
from importlib.util import find_spec
from typing import Any

import torch
from torch import Tensor, nn


class _Recurrence(torch.autograd.Function):
    """The loop over time, with a hand-derived gradient that takes few operations a step.

    Inputs are (time, batch, 4 * width) and states are (batch, width). Matrix
    products keep the inputs' precision, and the cell state is always single precision.
    """

    @staticmethod
    def forward(
        ctx: Any, inputs: Tensor, weight: Tensor, peep: Tensor, h: Tensor, c: Tensor, reverse: bool
    ) -> tuple[Tensor, Tensor]:
        recurrent = weight.to(inputs.dtype)
        transposed = recurrent.T.contiguous()
        peep_i, peep_o, peep_f = peep.chunk(3)
        hs = inputs.new_empty(len(inputs), *h.shape)
        h = h.to(inputs.dtype)
        ctx.steps = []
        for t in reversed(range(len(inputs))) if reverse else range(len(inputs)):
            i, o, f, g = torch.addmm(inputs[t], h, transposed).to(c.dtype).chunk(4, 1)
            # First phase: the input and forget gates see the old cell state.
            i, f = torch.addcmul(i, c, peep_i).sigmoid_(), torch.addcmul(f, c, peep_f).sigmoid_()
            g = _tanh(g)
            new = (f * c).addcmul_(i, g)
            # Second phase: the output gate sees the new one.
            o, squashed = torch.addcmul(o, new, peep_o).sigmoid_(), _tanh(new)
            ctx.steps.append((t, h, c, i, o, f, g, new, squashed))
            h, c = (o * squashed).to(inputs.dtype), new
            hs[t] = h
        ctx.save_for_backward(recurrent, peep)
        return hs, c.clone()

    @staticmethod
    def backward(ctx: Any, d_hs: Tensor, d_c: Tensor) -> tuple[Tensor | None, ...]:
        recurrent, peep = ctx.saved_tensors
        peep_i, peep_o, peep_f = peep.chunk(3)
        sigmoid, tanh = torch.ops.aten.sigmoid_backward, torch.ops.aten.tanh_backward
        d_gates = d_hs.new_empty(*d_hs.shape[:2], len(recurrent))
        before = torch.empty_like(d_hs, memory_format=torch.contiguous_format)
        d_h, d_peep_i, d_peep_o, d_peep_f = (torch.zeros_like(d_c) for _ in range(4))
        for t, h, c, i, o, f, g, new, squashed in reversed(ctx.steps):
            d_h = (d_h + d_hs[t]).to(c.dtype)
            d_o = sigmoid(d_h * squashed, o)
            d_c = tanh(d_h * o, squashed).add_(d_c).addcmul_(d_o, peep_o)
            d_i, d_f = sigmoid(d_c * g, i), sigmoid(d_c * c, f)
            d_gates[t], before[t] = torch.cat([d_i, d_o, d_f, tanh(d_c * i, g)], 1), h
            d_c = d_c.mul_(f).addcmul_(d_i, peep_i).addcmul_(d_f, peep_f)
            d_h = d_gates[t] @ recurrent
            d_peep_i.addcmul_(d_i, c)
            d_peep_o.addcmul_(d_o, new)
            d_peep_f.addcmul_(d_f, c)
        d_weight = d_gates.flatten(0, 1).T @ before.flatten(0, 1)
        d_peep = torch.cat([d_peep_i, d_peep_o, d_peep_f], 1).sum(0)
        return d_gates, d_weight.to(peep.dtype), d_peep, d_h.to(d_c.dtype), d_c, None


def _tanh(values: Tensor) -> Tensor:
    """Tanh by way of the sigmoid, which is several times faster on a CPU."""
    return (values + values).sigmoid_().mul_(2).sub_(1)


@cache
def _recurrence(device: torch.device, width: int) -> type[torch.autograd.Function]:
    if device.type == "cuda" and width in (16, 32, 64, 128, 256) and find_spec("triton"):
        from mathsight.training.lstm_cuda import Recurrence

        return Recurrence
    return _Recurrence


class _OnnxLstm(torch.autograd.Function):
    """Stands in for the recurrence during export, and becomes one `LSTM` node."""

    @staticmethod
    def forward(ctx: Any, x: Tensor, *rest: Any) -> tuple[Tensor, Tensor, Tensor]:
        h, c = rest[3:5]
        return h.expand(len(x), *h.shape).clone(), h.clone(), c.clone()

    @staticmethod
    def symbolic(graph: Any, *args: Any) -> Any:
        x, w, r, b, h, c, peep, width, directions = args
        absent = graph.op("prim::Constant")
        absent.setType(torch._C.OptionalType.ofTensor())
        direction = "bidirectional" if directions == 2 else "forward"
        return graph.op(
            "LSTM",
            x,
            w,
            r,
            b,
            absent,
            h,
            c,
            peep,
            hidden_size_i=width,
            direction_s=direction,
            outputs=3,
        )


class PeepholeLstm(nn.Module):
    """One LSTM layer. Without `peepholes` their weights stay zero, which gives the plain cell."""

    def __init__(self, inputs: int, width: int, directions: int, peepholes: bool) -> None:
        super().__init__()
        self.width, self.directions = width, directions
        self.input = nn.Linear(inputs, directions * 4 * width)
        self.recurrent = nn.Parameter(torch.randn(directions * 4 * width, width) * 0.5 / width**0.5)
        self.peep = nn.Parameter(torch.zeros(directions, 3 * width), requires_grad=peepholes)
        with torch.no_grad():
            self.input.bias.zero_().view(directions, 4, width)[:, 2] = 1

    def forward(
        self, x: Tensor, state: tuple[Tensor, Tensor] | None = None
    ) -> tuple[Tensor, Tensor]:
        """Run over (time, batch, inputs); give all outputs, and the last cell state."""
        if state is None:
            zeros = torch.zeros(self.directions, x.shape[1], self.width, device=x.device)
            state = zeros, zeros
        recurrent = self.recurrent.view(self.directions, -1, self.width)
        weight = self.input.weight.view(self.directions, 4 * self.width, -1)
        bias = self.input.bias.view(self.directions, -1)
        if torch.onnx.is_in_onnx_export():
            biases = torch.cat([bias, bias * 0], 1)
            hs, _, c = _OnnxLstm.apply(
                x, weight, recurrent, biases, *state, self.peep, self.width, self.directions
            )
            return hs.squeeze(1) if self.directions == 1 else hs.transpose(1, 2).flatten(2), c
        runs, recurrence = [], _recurrence(x.device, self.width)
        for d, (h, c) in enumerate(zip(*state, strict=True)):
            inputs = nn.functional.linear(x, weight[d], bias[d])
            with torch.autocast(x.device.type, enabled=False):
                arguments = inputs, recurrent[d], self.peep[d], h, c, d == 1
                runs.append(recurrence.apply(*arguments))
        outputs, cells = zip(*runs, strict=True)
        return torch.cat(outputs, -1), torch.stack(cells)
