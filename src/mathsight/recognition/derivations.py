"""Formulas of several lines: joining the readings of their parts, and aligning the lines.

The decoder must choose the environment and each `&` before it has seen the lines below. The boxes
show the alignment afterwards.
"""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from mathsight.latex import tokens as tok
from mathsight.latex.grammar import CLOSERS, OPENERS
from mathsight.latex.spacing import SPACE_TOKENS
from mathsight.latex.symbols import CLASSES, REL
from mathsight.recognition.model import Array
from mathsight.recognition.search import Reading

DERIVATIONS = r"\begin{aligned}", r"\begin{gathered}"
_ARRAY = r"\begin{array}"
STACKS = *DERIVATIONS, _ARRAY
_SLACK_EMS, _RELATION_GAP_EMS = 0.25, 0.3
_SLOPES = sorted(np.arange(-4, 5) / 75, key=abs)
"""By how much a tilt of the image may move each line sideways, for its height."""
_MOST_TABS = 8


class _Step(NamedTuple):
    token: str
    probability: float
    box: Array


_Cells = list[list[_Step]]


class _Stack(NamedTuple):
    """A reading as rows of cells. One that is not a bare grid is one cell, with no `begin`."""

    rows: list[_Cells]
    begin: str = ""
    spec: tuple[str, ...] = ()

    @property
    def is_table(self) -> bool:
        """Whether its cells are more than the two sides of an equation."""
        return self.begin == _ARRAY or any(len(cells) > 2 for cells in self.rows)


def joined(parts: Sequence[Reading], em: float) -> Reading:
    """One reading of parts that stand below each other. Tables of one kind keep their cells."""
    stacks = [_stack(part) for part in parts]
    rows = [cells for stack in stacks for cells in stack.rows]
    begin, spec = stacks[0].begin, max((stack.spec for stack in stacks), key=len)
    is_table = any(stack.is_table for stack in stacks)
    if not is_table or any(stack.begin != begin for stack in stacks):
        lines = [_Line.measure(steps, em) for cells in rows if (steps := _merged(cells))]
        _, begin, rows = max(_layouts(lines), key=lambda layout: layout[0])
        spec = ()
    tokens: list[_Step | str] = []
    for cells in rows:
        for number, cell in enumerate(cells):
            tokens += [tok.CELL if number else tok.ROW, *cell]
    tokens = [begin, *tokens[1:], begin.replace("begin", "end"), *spec, tok.END]
    steps = [_Step(t, 1.0, parts[0].boxes[0]) if isinstance(t, str) else t for t in tokens]
    names, probabilities, boxes = zip(*steps, strict=True)
    score = sum(part.log_probability for part in parts)
    return Reading(list(names), list(probabilities), np.array(boxes), score)


def align_lines(reading: Reading, em: float) -> Reading:
    """If a reading is a derivation, align it as its boxes are."""
    if (
        reading.tokens[0] not in DERIVATIONS
        or sum(bool(_merged(row)) for row in _stack(reading).rows) < 2
    ):
        return reading
    return joined([reading], em)


def _outermost(steps: Sequence[_Step]) -> Iterator[int]:
    """The numbers of the steps that leave no construct open."""
    depth = 0
    for number, step in enumerate(steps):
        depth += (step.token in OPENERS) - (step.token in CLOSERS)
        if not depth:
            yield number


def _stack(reading: Reading) -> _Stack:
    steps = list(map(_Step, reading.tokens[:-1], reading.probabilities, reading.boxes))
    end = next(_outermost(steps))
    spec = tuple(reading.tokens[end + 1 : -1])
    if steps[0].token not in STACKS or not {*tok.COLUMNS, tok.LAST_RULE}.issuperset(spec):
        return _Stack([[steps]])
    inside = steps[1:end]
    outermost = set(_outermost(inside))
    rows: list[_Cells] = [[[]]]
    for number, step in enumerate(inside):
        if number in outermost and step.token == tok.ROW:
            rows.append([[]])
        elif number in outermost and step.token == tok.CELL:
            rows[-1].append([])
        else:
            rows[-1][-1].append(step)
    return _Stack(rows, steps[0].token, spec)


def _merged(cells: _Cells) -> list[_Step]:
    """A row without its indent, and with a quad between cells that no relation joins."""
    line: list[_Step] = []
    for cell in filter(None, cells):
        if (
            line
            and len(cells) > 2
            and REL not in (CLASSES.get(s.token) for s in (line[-1], cell[0]))
        ):
            line.append(_Step(r"\quad", 1.0, cell[0].box))
        line += cell
    while line and (line[0].token in SPACE_TOKENS or line[0].token == tok.LINE):
        del line[0]
    return line if not tok.STRUCTURAL.issuperset(step.token for step in line) else []


class _Line(NamedTuple):
    """A line's steps, and in ems where it stands."""

    steps: list[_Step]
    left: float
    right: float
    middle: float
    relations: dict[int, float]
    """The left edge of each relation that is outside all constructs, by the number of its step."""

    @classmethod
    def measure(cls, steps: list[_Step], em: float) -> "_Line":
        boxes = np.array([step.box for step in steps if step.token not in tok.STRUCTURAL]) / em
        outermost = (n for n in _outermost(steps) if CLASSES.get(steps[n].token) == REL)
        relations = {n: steps[n].box[0] / em for n in outermost}
        return cls(steps, boxes[:, 0].min(), boxes[:, 2].max(), boxes[:, 1::2].mean(), relations)

    def cells(self, tab: float) -> tuple[float, _Cells]:
        """How well the line fits an `&` at this place, and its cells if it has one there."""
        for number, x in self.relations.items():
            if abs(x - tab) < _SLACK_EMS:
                return 1, [self.steps[:number], self.steps[number:]]
        near = _SLACK_EMS + _RELATION_GAP_EMS
        if self.right < tab + _SLACK_EMS:
            return self.right > tab - near, [self.steps]
        double, single = divmod(max(round(self.left - tab), 0), 2)
        spaces = [r"\qquad"] * double + [r"\quad"] * single
        indent = [_Step(space, 1.0, self.steps[0].box) for space in spaces]
        fit = -math.inf if self.left < tab - near else self.left < tab + near
        return fit, [[], indent + self.steps]


def _layouts(lines: list[_Line]) -> Iterator[tuple[float, str, list[_Cells]]]:
    """Ways to set the lines, the usual first, each with how many stand as it has them."""
    for slope in _SLOPES:
        drifts = np.array([slope * line.middle for line in lines])
        places = zip(lines[:2], drifts, strict=False)
        lefts, rights = np.array([(line.left, line.right) for line in lines]).T - drifts
        tabs = [x - drift for line, drift in places for x in line.relations.values()]
        for tab in (*tabs[:_MOST_TABS], lefts.min(), rights.max()):
            fits, rows = zip(*map(_Line.cells, lines, tab + drifts), strict=True)
            yield sum(fits) - bool(slope), DERIVATIONS[0], list(rows)
        if np.ptp(lefts + rights) < 4 * _SLACK_EMS:
            yield len(lines) - bool(slope), DERIVATIONS[1], [[line.steps] for line in lines]
