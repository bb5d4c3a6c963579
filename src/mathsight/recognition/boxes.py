"""Fitting the boxes of bars, roots and tall delimiters to what they span.

The decoder names such a token before it has read the contents, so it can only guess their extent.
"""

from collections.abc import Sequence

import numpy as np

from mathsight.latex import symbols as sym
from mathsight.latex import tokens as tok
from mathsight.latex.grammar import CLOSERS, OPENERS
from mathsight.recognition.model import Array

_WIDE = {name + "{" for name in (*sym.FRACTIONS, *sym.COVERS, *sym.BRACES, *sym.ARROWS)}
_WIDE |= {*tok.WITH_OPTION, tok.TAG, r"\widehat{", r"\widetilde{"}
_TALL = {*tok.LEFTS, *tok.RIGHTS, r"\begin{cases}", r"\sqrt{", r"\sqrt[", r"\boxed{"}


def span_contents(tokens: Sequence[str], boxes: Array) -> None:
    """Stretch each such box, in place, over the boxes of the tokens inside it."""
    drawn = np.array([token not in tok.STRUCTURAL for token in tokens])
    starts: list[int] = []
    for end, token in enumerate(tokens):
        if token in OPENERS:
            starts.append(end)
        elif token in CLOSERS:
            start = starts.pop()
            if tokens[start] not in _WIDE and tokens[start] not in _TALL:
                continue
            inside = boxes[start + 1 : end][drawn[start + 1 : end]]
            for index in (start, end) if len(inside) else ():
                for axis, stretching in enumerate((_WIDE, _TALL)):
                    if tokens[index] in stretching:
                        boxes[index, axis] = min(boxes[index, axis], inside[:, axis].min())
                        boxes[index, axis + 2] = max(
                            boxes[index, axis + 2], inside[:, axis + 2].max()
                        )
