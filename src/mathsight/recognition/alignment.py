"""Measuring how the lines of a derivation are aligned.

The decoder must choose the environment and each `&` before it has seen the lines below. The boxes
show the alignment afterwards.
"""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from mathsight.latex import tokens as tok
from mathsight.latex.grammar import CLOSERS, OPENERS
from mathsight.latex.spacing import quads
from mathsight.latex.symbols import CLASSES, REL
from mathsight.recognition.model import Array

DERIVATIONS = _ALIGNED, _GATHERED = r"\begin{aligned}", r"\begin{gathered}"
_SLACK_EMS, _RELATION_GAP_EMS = 0.25, 0.3
_SLOPES = sorted(np.arange(-4, 5) / 75, key=abs)
"""By how much a tilt of the image may move each line sideways, for its height."""
_MOST_TABS = 8
_RELATION_FIT = 1.01
"""Lines of one width also fit by their edges, but their relations are the surer sign."""


class Piece(NamedTuple):
    """A token as it was read."""

    token: str
    probability: float
    box: Array


type Cells = list[list[Piece]]


def lay_out(lines: list[list[Piece]], em: float) -> tuple[str, list[Cells]]:
    """The environment and the rows under which the most lines stand where they were seen."""
    measured = [_Line.measure(pieces, em) for pieces in lines]
    return max(_layouts(measured), key=lambda layout: layout[0])[1:]


def outermost_of(pieces: Sequence[Piece]) -> Iterator[int]:
    """The numbers of the pieces that leave no construct open."""
    depth = 0
    for number, piece in enumerate(pieces):
        depth += (piece.token in OPENERS) - (piece.token in CLOSERS)
        if not depth:
            yield number


class _Line(NamedTuple):
    """A line's pieces, and in ems where it stands."""

    pieces: list[Piece]
    left: float
    right: float
    middle: float
    relations: dict[int, float]
    """The left edge of each relation that is outside all constructs, by the number of its piece."""

    @classmethod
    def measure(cls, pieces: list[Piece], em: float) -> _Line:
        boxes = np.array([piece.box for piece in pieces if piece.token not in tok.STRUCTURAL]) / em
        outermost = (n for n in outermost_of(pieces) if CLASSES.get(pieces[n].token) == REL)
        relations = {n: pieces[n].box[0] / em for n in outermost}
        return cls(pieces, boxes[:, 0].min(), boxes[:, 2].max(), boxes[:, 1::2].mean(), relations)

    def cells(self, tab: float) -> tuple[float, Cells]:
        """How well the line fits an `&` at this place, and its cells if it has one there."""
        for number, x in self.relations.items():
            if abs(x - tab) < _SLACK_EMS:
                return _RELATION_FIT, [self.pieces[:number], self.pieces[number:]]
        near = _SLACK_EMS + _RELATION_GAP_EMS
        if self.right < tab + _SLACK_EMS:
            return self.right > tab - near, [self.pieces]
        spaces = quads(max(round(self.left - tab), 0))
        indent = [Piece(space, 1.0, self.pieces[0].box) for space in spaces]
        fit = -math.inf if self.left < tab - near else self.left < tab + near
        return fit, [[], indent + self.pieces]


def _layouts(lines: list[_Line]) -> Iterator[tuple[float, str, list[Cells]]]:
    """Ways to set the lines, the usual first, each with how many stand as it has them."""
    for slope in _SLOPES:
        drifts = np.array([slope * line.middle for line in lines])
        lefts, rights = np.array([(line.left, line.right) for line in lines]).T - drifts
        tabs = [
            x - drift
            for line, drift in zip(lines, drifts, strict=True)
            for x in line.relations.values()
        ]
        for tab in (*tabs[:_MOST_TABS], lefts.min(), rights.max()):
            fits, rows = zip(*map(_Line.cells, lines, tab + drifts, strict=True), strict=True)
            yield sum(fits) - bool(slope), _ALIGNED, list(rows)
        if np.ptp(lefts + rights) < 4 * _SLACK_EMS:
            yield len(lines) - bool(slope), _GATHERED, [[line.pieces] for line in lines]
