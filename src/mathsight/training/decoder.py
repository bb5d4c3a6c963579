"""The decoder: update the state, choose a cell, name the token there.

Every method takes (batch, steps, ...) tensors, so training runs all steps at once and reading
runs one.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from mathsight.latex import symbols as sym
from mathsight.latex import tokens as tok
from mathsight.training import moves
from mathsight.training.architecture import Architecture
from mathsight.training.lstm import PeepholeLstm

_HIDDEN_WIDTH = 256
_HEADS = 2
"""The first head chooses the cell. The second takes a soft glance, for context."""
_FAMILIES = ["", *sym.ALPHABETS, *sym.SIZES, r"\left", r"\right"]


class Memory(NamedTuple):
    """Features as (batch, rows, columns, width), and keys as (batch, heads, width, cells)."""

    features: Tensor
    keys: Tensor


class Trail(NamedTuple):
    """What has been read so far. Places are (row, column) pairs of cells."""

    token: Tensor
    opener: Tensor
    """The token that opened the innermost unfinished construct."""
    context: Tensor
    """The features from which `token` was read."""
    place: Tensor
    before: Tensor
    anchor: Tensor
    """Where the opener, or the current line of a grid, was read."""


class TokenTable(nn.Module):
    """A vector for each token, in which a bold alpha shares parts with alpha and with bold."""

    bases: Tensor
    families: Tensor

    def __init__(self, vocabulary: list[str], width: int, spread: float) -> None:
        super().__init__()
        parts = sym.STYLED | sym.SIZED
        parts |= {side + d: (side, d) for side in (r"\left", r"\right") for d in sym.DELIMITERS}
        ids = {token: number for number, token in enumerate(vocabulary)}
        split = [parts.get(token, ("", token)) for token in vocabulary]
        self.register_buffer("bases", torch.tensor([ids[base] for _, base in split]), False)
        self.register_buffer(
            "families", torch.tensor([_FAMILIES.index(f) for f, _ in split]), False
        )
        self.own = nn.Embedding(len(vocabulary), width)
        self.family = nn.Embedding(len(_FAMILIES), width)
        for table in (self.own, self.family):
            nn.init.normal_(table.weight, std=spread)

    def forward(self) -> Tensor:
        vectors: Tensor = self.own.weight + self.own(self.bases) + self.family(self.families)
        return vectors


class Decoder(nn.Module):
    """A peephole LSTM that attends to one cell for each token."""

    draws: Tensor

    def __init__(self, architecture: Architecture, vocabulary: list[str]) -> None:
        super().__init__()
        self.architecture = a = architecture
        features = a.channels[-1]
        draws = torch.tensor([token not in tok.STRUCTURAL for token in vocabulary])
        self.register_buffer("draws", draws.float(), False)
        self.tokens = TokenTable(vocabulary, a.token_width, 0.4)
        self.openers = nn.Embedding(len(vocabulary), moves.WIDTH)
        self.moves = nn.ModuleList(moves.Moves() for _ in range(4))
        inputs = a.token_width + features + 3 * moves.WIDTH
        self.lstm = PeepholeLstm(inputs, a.state_width, 1, a.peepholes)

        self.key = nn.Linear(features, _HEADS * a.key_width, bias=False)
        self.query_parts = [a.key_width, moves.BIASES, 1]
        self.query = nn.Linear(a.state_width, _HEADS * sum(self.query_parts))
        if a.scorer == "mlp":
            self.scorer = nn.Parameter(torch.randn(a.key_width) / a.key_width**0.5)

        self.from_state = nn.Linear(a.state_width + features, a.output_width)
        self.from_cell = nn.Linear(features + 2 * moves.WIDTH, a.output_width, bias=False)
        self.hidden = nn.Linear(a.output_width, _HIDDEN_WIDTH)
        self.norm = nn.LayerNorm(_HIDDEN_WIDTH)
        self.outputs = TokenTable(vocabulary, _HIDDEN_WIDTH, 0.01)
        self.box = nn.Linear(_HIDDEN_WIDTH, 4)

    def remember(self, features: Tensor) -> Memory:
        """Compute the attention keys of an encoded image."""
        keys = self.key(features.flatten(1, 2)).transpose(1, 2)
        return Memory(
            features, keys.reshape(keys.shape[0], _HEADS, self.architecture.key_width, -1)
        )

    def advance(self, trail: Trail, state: tuple[Tensor, Tensor] | None) -> tuple[Tensor, Tensor]:
        """Feed the LSTM; give its output at every step and its last cell state."""
        outputs, cell = self.lstm(self.inputs(trail).transpose(0, 1), state)
        return outputs.transpose(0, 1), cell

    def inputs(self, trail: Trail) -> Tensor:
        """What the LSTM is fed."""
        parts = [
            nn.functional.embedding(trail.token, self.tokens()),
            self.openers(trail.opener),
            trail.context,
            moves.embedded(self.moves[:2], trail.place - trail.before, trail.place - trail.anchor),
        ]
        return torch.cat(parts, -1)

    def footprint(self, memory: Memory, trail: Trail) -> Tensor:
        """The cells that the last token used up, as (batch, steps, rows, columns)."""
        draws = nn.functional.embedding(trail.token, self.draws[:, None])
        return moves.nearness(memory.features, trail.place, trail.anchor) * draws[..., None]

    def attend(
        self, memory: Memory, trail: Trail, output: Tensor, visited: Tensor
    ) -> tuple[Tensor, Tensor]:
        """The log-probability of looking at each cell, and the state joined with the glance."""
        asked = self.query(output).reshape(len(output), -1, _HEADS, sum(self.query_parts))
        query, tables, shyness = asked.transpose(1, 2).split(self.query_parts, -1)
        if self.architecture.scorer == "mlp":
            hidden = (query[..., None, :] + memory.keys.transpose(2, 3)[:, :, None]).tanh()
            scores = (hidden @ self.scorer[:, None])[..., 0]
        else:
            scores = query * self.architecture.key_width**-0.5 @ memory.keys
        bias = moves.biases(tables.float(), memory.features, trail.place, trail.anchor)
        scores = (bias + shyness[..., None] * visited.clamp(max=1)[:, None]).flatten(3) + scores
        choice, glance = scores.unbind(1)
        glimpse = glance.softmax(-1) @ memory.features.flatten(1, 2)
        return choice.log_softmax(-1), torch.cat([output, glimpse], -1)

    def emit(
        self, summary: Tensor, context: Tensor, move: Tensor, offset: Tensor
    ) -> tuple[Tensor, Tensor]:
        """Token logits and box for a cell `move` from the last one and `offset` from the anchor.

        A box is the distances in cells from the cell's centre to its left, top, right and bottom,
        through `asinh`.
        """
        seen = torch.cat([context, moves.embedded(self.moves[2:], move, offset)], -1)
        hidden = self.norm(
            self.hidden((self.from_state(summary) + self.from_cell(seen)).relu()).relu()
        )
        return nn.functional.linear(hidden, self.outputs()).float(), self.box(hidden).float()


def place_of(memory: Memory, cell: Tensor) -> Tensor:
    """The (row, column) of cells numbered row by row."""
    columns = memory.features.shape[2]
    row = torch.div(cell[..., None], columns, rounding_mode="trunc")
    return torch.cat([row, cell[..., None] - row * columns], -1)


def features_at(memory: Memory, cell: Tensor) -> Tensor:
    """The features of (batch, steps) cells."""
    flat = memory.features.flatten(1, 2)
    return flat.gather(1, cell[..., None].expand(-1, -1, flat.shape[-1]))
