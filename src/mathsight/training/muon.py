"""The Muon optimiser (Jordan et al., 2024), in the precision that the run trains in.

PyTorch's own always multiplies in bfloat16, which takes seconds a step on a CPU that lacks it.
"""

from typing import Any

import torch
from torch import Tensor

_MOMENTUM, _ROUNDS = 0.95, 5
_LINEAR, _CUBIC, _QUINTIC = 3.4445, -4.775, 2.0315
_ADAM_SIZE = 0.2
"""The root mean square of AdamW's usual update, so that the two can share a learning rate."""


class Muon(torch.optim.Optimizer):
    """Moves each matrix equally far along every singular direction of its momentum."""

    def __init__(self, matrices: list[Tensor], weight_decay: float, dtype: torch.dtype) -> None:
        super().__init__(matrices, {"lr": 0.0, "weight_decay": weight_decay})
        self.dtype = dtype

    @torch.no_grad()
    def step(self, closure: None = None) -> None:  # type: ignore[override]
        """Update the matrices that have a gradient."""
        group: dict[str, Any] = self.param_groups[0]
        for matrix in group["params"]:
            if matrix.grad is None:
                continue
            if not (state := self.state[matrix]):
                state["momentum_buffer"] = torch.zeros_like(matrix)
            momentum = state["momentum_buffer"].lerp_(matrix.grad, 1 - _MOMENTUM)
            direction = _evened(matrix.grad.lerp(momentum, _MOMENTUM).to(self.dtype))
            matrix.mul_(1 - group["lr"] * group["weight_decay"])
            matrix.sub_(direction, alpha=group["lr"] * _ADAM_SIZE * max(matrix.shape) ** 0.5)


def _evened(x: Tensor) -> Tensor:
    """The matrix with its singular values brought near one, by an odd polynomial of them."""
    if len(x) > x.shape[1]:
        return _evened(x.T).T
    x = x / (x.norm() + 1e-7)
    for _ in range(_ROUNDS):
        square = x @ x.T
        x = x.addmm(square.addmm(square, square, beta=_CUBIC, alpha=_QUINTIC), x, beta=_LINEAR)
    return x
