"""Joining the readings of parts that stand below each other into one of several lines."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mathsight.latex import tokens as tok
from mathsight.latex.spacing import SPACE_TOKENS
from mathsight.latex.symbols import CLASSES, REL
from mathsight.recognition.alignment import DERIVATIONS, Cells, Piece, lay_out, outermost_of
from mathsight.recognition.paths import Step
from mathsight.recognition.search import Reading

_ARRAY = r"\begin{array}"
STACKS = *DERIVATIONS, _ARRAY


class _Stack(NamedTuple):
    """A reading as rows of cells. One that is not a bare grid is one cell, with no `begin`."""

    rows: list[Cells]
    begin: str = ""
    spec: tuple[str, ...] = ()

    @property
    def is_table(self) -> bool:
        """Whether its cells are more than the two sides of an equation."""
        return self.begin == _ARRAY or any(len(cells) > 2 for cells in self.rows)


def joined(parts: Sequence[Reading], em: float) -> Reading:
    """One reading of parts that each draw something. Tables of one kind keep their cells."""
    stacks = [_stack(part) for part in parts]
    rows = [cells for stack in stacks for cells in stack.rows]
    begin, spec = stacks[0].begin, max((stack.spec for stack in stacks), key=len)
    is_table = any(stack.is_table for stack in stacks)
    if not is_table or any(stack.begin != begin for stack in stacks):
        begin, rows = lay_out([line for cells in rows if (line := _merged(cells))], em)
        spec = ()
    tokens: list[Piece | str] = []
    for cells in rows:
        for number, cell in enumerate(cells):
            tokens += [tok.CELL if number else tok.ROW, *cell]
    tokens = [begin, *tokens[1:], begin.replace("begin", "end"), *spec, tok.END]
    pieces = [Piece(t, 1.0, parts[0].boxes[0]) if isinstance(t, str) else t for t in tokens]
    names, probabilities, boxes = zip(*pieces, strict=True)
    score = sum(part.log_probability for part in parts)
    steps: list[Step] = []
    for part, stack in zip(parts, stacks, strict=True):
        # A doubt about how a part began is moot once the whole has another environment.
        steps += part.steps[len(parts) > 1 and stack.begin not in ("", begin) :]
    return Reading(list(names), list(probabilities), np.array(boxes), score, steps)


def align_lines(reading: Reading, em: float) -> Reading:
    """If a reading is a derivation, align it as its boxes are."""
    rows = _stack(reading).rows if reading.tokens[0] in DERIVATIONS else []
    return joined([reading], em) if sum(bool(_merged(row)) for row in rows) > 1 else reading


def _stack(reading: Reading) -> _Stack:
    pieces = list(
        map(Piece, reading.tokens[:-1], reading.probabilities, reading.boxes, strict=False)
    )
    end = next(outermost_of(pieces))
    spec = tuple(reading.tokens[end + 1 : -1])
    if pieces[0].token not in STACKS or not {*tok.COLUMNS, tok.LAST_RULE}.issuperset(spec):
        return _Stack([[pieces]])
    inside = pieces[1:end]
    outermost = set(outermost_of(inside))
    rows: list[Cells] = [[[]]]
    for number, piece in enumerate(inside):
        if number in outermost and piece.token == tok.ROW:
            rows.append([[]])
        elif number in outermost and piece.token == tok.CELL:
            rows[-1].append([])
        else:
            rows[-1][-1].append(piece)
    return _Stack(rows, pieces[0].token, spec)


def _merged(cells: Cells) -> list[Piece]:
    """A row without its indent, and with a quad between cells that no relation joins."""
    line: list[Piece] = []
    for cell in filter(None, cells):
        sides = {CLASSES.get(piece.token) for piece in (*line[-1:], cell[0])}
        if line and len(cells) > 2 and REL not in sides:
            line.append(Piece(r"\quad", 1.0, cell[0].box))
        line += cell
    while line and (line[0].token in SPACE_TOKENS or line[0].token == tok.LINE):
        del line[0]
    return line if not tok.STRUCTURAL.issuperset(piece.token for piece in line) else []
