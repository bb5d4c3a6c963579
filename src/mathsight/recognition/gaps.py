"""Mending the decoder's spaces: it counts long gaps short, and copies a browser's habits."""

import math
import re
from functools import reduce
from itertools import groupby, takewhile

from mathsight.latex.grammar import State
from mathsight.latex.spacing import SPACE_TOKENS, quads
from mathsight.latex.symbols import BIN, CLASSES, REL
from mathsight.latex.tokens import CELL, ROW, STRUCTURAL, SUB, SUP
from mathsight.recognition.search import Reading

_LONG = 36
"""From this many mu, a gap is given in whole quads, as authors type it."""
_BEARINGS = 0.35
"""Ems of a gap that the symbols on its sides bring with them."""
_NEAR = 12
_SHAPES = {r"\,": ",", BIN: "=", REL: "="}


def measure_gaps(reading: Reading, em: float) -> Reading:
    """Respell each long run of spaces that has a symbol on both sides."""
    tokens = reading.tokens
    kept: list[tuple[str, int]] = []
    for is_gap, members in groupby(range(len(tokens)), lambda i: tokens[i] in SPACE_TOKENS):
        run = list(members)
        counted = sum(SPACE_TOKENS[tokens[i]][0] for i in run) if is_gap else 0
        if counted >= _LONG and (pixels := _width(reading, run[0], run[-1] + 1)):
            ems = math.ceil(max(pixels / em - _BEARINGS, counted / 18))
            kept += [(token, run[0]) for token in quads(ems)]
        else:
            kept += [(tokens[i], i) for i in run]
    return reading.respelled(kept)


def tighten_scripts(reading: Reading) -> Reading:
    """Drop thin spaces on both sides of an operator in a script, which MathML adds by itself."""
    shape = "".join(_SHAPES.get(CLASSES.get(token, token), ".") for token in reading.tokens)
    spare: set[int] = set()
    for found in re.finditer(",+=,+", shape):
        state = reduce(State.after, reading.tokens[: found.start()], State())
        if state.opener in (SUB, SUP):
            spare.update(i for i in range(*found.span()) if shape[i] == ",")
    return reading.without(spare)


def _width(reading: Reading, start: int, end: int) -> float:
    """The blank between the symbols around these tokens, or zero at the edge of a cell."""
    tokens, boxes, sides = reading.tokens, reading.boxes, []
    for near in (range(start - 1, -1, -1), range(end, len(tokens))):
        inside = takewhile(lambda i: tokens[i] not in (CELL, ROW), near[:_NEAR])
        sides.append([i for i in inside if tokens[i] not in STRUCTURAL])
    if not all(sides):
        return 0.0
    return max(float(boxes[sides[1], 0].min() - boxes[sides[0], 2].max()), 0.0)
