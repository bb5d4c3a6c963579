"""The convolutional parts: the encoder of cells, and the gauge that measures the type size."""

from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional

from mathsight.training.architecture import Architecture
from mathsight.training.lstm import PeepholeLstm

_STRIDES = (2, 2, 1, 2, 1, 1)


class _Convolution(nn.Module):
    """Convolution, batch norm and ReLU. The kernel is kept as a matrix, as Muon needs."""

    def __init__(self, inputs: int, outputs: int, stride: int) -> None:
        super().__init__()
        self.side, self.stride = 5 if inputs == 1 else 3, stride
        self.residual = inputs == outputs and stride == 1
        fan_in = self.side**2 * inputs
        self.kernel = nn.Parameter(torch.randn(outputs, fan_in) / fan_in**0.5)
        self.norm = nn.BatchNorm2d(outputs, momentum=0.02)

    def forward(self, x: Tensor) -> Tensor:
        kernel = self.kernel.view(len(self.kernel), self.side, self.side, -1).permute(0, 3, 1, 2)
        y: Tensor = self.norm(
            functional.conv2d(x, kernel, None, self.stride, self.side // 2)
        ).relu_()
        return x + y if self.residual else y


def _stack(channels: tuple[int, ...], strides: tuple[int, ...]) -> nn.Sequential:
    sizes = zip(pairwise((1, *channels)), strides, strict=True)
    return nn.Sequential(*(_Convolution(*pair, stride) for pair, stride in sizes))


def _channels_last(images: Tensor) -> Tensor:
    return images[..., None].permute(0, 3, 1, 2)


class Encoder(nn.Module):
    """Six or more convolutions, then a bidirectional LSTM along every row of cells."""

    def __init__(self, architecture: Architecture) -> None:
        super().__init__()
        width = architecture.channels[-1]
        more = len(architecture.channels) - len(_STRIDES)
        self.convolutions = _stack(architecture.channels, _STRIDES + (1,) * more)
        # Further layers start faint, so that they can be added to trained ones.
        for layer in list(self.convolutions)[len(_STRIDES) :]:
            nn.init.constant_(layer.get_parameter("norm.weight"), 0.3)
        self.rows = PeepholeLstm(width, architecture.row_width, 2, architecture.peepholes)
        self.merge = nn.Linear(2 * architecture.row_width, width)
        self.norm = nn.LayerNorm(width)

    def forward(self, images: Tensor) -> Tensor:
        """From (batch, height, width) ink to (batch, rows, columns, features)."""
        cells = self.convolutions(_channels_last(images)).permute(0, 2, 3, 1)
        along, _ = self.rows(cells.flatten(0, 1).transpose(0, 1).contiguous())
        features: Tensor = self.norm(cells + self.merge(along).transpose(0, 1).reshape(cells.shape))
        return features


class Gauge(nn.Module):
    """Estimates the logarithm of how much larger type is than the network reads."""

    def __init__(self) -> None:
        super().__init__()
        self.convolutions = _stack((16, 32, 48, 64, 64), (2, 2, 2, 2, 1))
        self.head = nn.Linear(64, 2)

    def forward(self, images: Tensor) -> Tensor:
        """Each place votes, with a weight of its own."""
        places = self.convolutions(_channels_last(images)).permute(0, 2, 3, 1).flatten(1, 2)
        with torch.autocast(images.device.type, enabled=False):
            vote, weight = self.head(places.float()).unbind(-1)
        estimate: Tensor = (vote * weight.softmax(1)).sum(1)
        return estimate
