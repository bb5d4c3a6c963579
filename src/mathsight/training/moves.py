"""What the decoder knows of distances between cells.

Each use is one look-up for rows and columns at once, since reading pays for every operation.
"""

from collections.abc import Iterable
from functools import cache

import torch
from torch import Tensor, nn
from torch.nn import functional

WIDTH = 32
# Distances in cells at which a move falls into the next bucket.
_ROW_STEPS = (1, 2, 3, 4, 5, 6, 7, 8, 10, 14, 22)
_COLUMN_STEPS = (1, 2, 3, 4, 5, 6, 7, 8, 9, 11, 14, 18, 24, 33, 48, 72)
_FAR = 72
_DISTANCES = torch.arange(-_FAR, _FAR + 1)
_ROW_BUCKETS, _COLUMN_BUCKETS = (
    len(steps)
    + _DISTANCES.sign() * torch.bucketize(_DISTANCES.abs(), torch.tensor(steps), right=True)
    for steps in (_ROW_STEPS, _COLUMN_STEPS)
)
_ROWS, _COLUMNS = (2 * len(steps) + 1 for steps in (_ROW_STEPS, _COLUMN_STEPS))
BIASES = 2 * (_ROWS + _COLUMNS)
"""One for each bucket of rows and of columns from the last place, and then from the anchor."""

# Tables by distance hold those four one after another, and these are the places of distance zero.
_ZEROS = torch.arange(4) * len(_DISTANCES) + _FAR
_BUCKETS = torch.cat([_ROW_BUCKETS, _COLUMN_BUCKETS] * 2)
_NEARNESS = (1 - 0.65 * _DISTANCES.abs()).clamp(min=0).repeat(4)
_SPREAD = torch.tensor([0, _ROWS, BIASES // 2, BIASES // 2 + _ROWS])[:, None] + torch.arange(
    _COLUMNS
)


@cache
def _on(device: torch.device, table: Tensor) -> Tensor:
    """A table on a device. Each copy to a GPU would wait for all the work before it."""
    return table.to(device)


class Moves(nn.Module):
    """Embeddings of the displacement between two places."""

    def __init__(self) -> None:
        super().__init__()
        self.rows = nn.Embedding(_ROWS, WIDTH)
        self.columns = nn.Embedding(_COLUMNS, WIDTH)

    def forward(self) -> Tensor:
        """The vector of each distance in rows, and then of each in columns."""
        device = self.rows.weight.device
        return torch.cat(
            [self.rows(_on(device, _ROW_BUCKETS)), self.columns(_on(device, _COLUMN_BUCKETS))]
        )


def embedded(pair: Iterable[nn.Module], first: Tensor, second: Tensor) -> Tensor:
    """Two (row, column) moves, each by its own `Moves`, side by side."""
    one, other = (moves() for moves in pair)
    table = torch.cat([torch.cat([one, 0 * one], 1), torch.cat([0 * other, other], 1)])
    entries = torch.cat([first, second], -1).clamp(-_FAR, _FAR) + _on(first.device, _ZEROS)
    return functional.embedding(entries, table).sum(-2)


def nearness(features: Tensor, place: Tensor, anchor: Tensor) -> Tensor:
    """How much of each cell a glyph at `place` takes up, as (batch, steps, rows, columns)."""
    near = _on(place.device, _NEARNESS)[_entries(features, place, anchor)]
    down, across, _ = torch.split(near, [1, 1, 2], -2)
    down, across = _on_grid(features, down, across)
    return down * across


def biases(tables: Tensor, features: Tensor, place: Tensor, anchor: Tensor) -> Tensor:
    """From (batch, heads, steps, `BIASES`), the bias of each cell by its distance from the two."""
    buckets = _on(place.device, _BUCKETS)[_entries(features, place, anchor)][:, None]
    spread = tables[..., _on(place.device, _SPREAD)]
    parts = torch.split(spread.gather(-1, torch.cat([buckets] * tables.shape[1], 1)), [1] * 4, -2)
    down, across = _on_grid(features, parts[0] + parts[2], parts[1] + parts[3])
    return down + across


def _entries(features: Tensor, place: Tensor, anchor: Tensor) -> Tensor:
    """Where the tables hold the four distances of each line of cells: (batch, steps, 4, lines)."""
    lines = torch.arange(features.shape[1] + features.shape[2], device=place.device)
    distances = lines - torch.cat([place, anchor], -1)[..., None]
    return distances.clamp(-_FAR, _FAR) + _on(place.device, _ZEROS)[:, None]


def _on_grid(features: Tensor, down: Tensor, across: Tensor) -> tuple[Tensor, Tensor]:
    """Cut (..., 1, lines) values to the rows and to the columns, so that they broadcast."""
    return down[..., : features.shape[1]].transpose(-1, -2), across[..., : features.shape[2]]
