"""Where attention should look for each token."""

import numpy as np

from mathsight.latex import tokens as tok
from mathsight.preparation.store import EM, Array


def targets(tokens: list[str], drawn: list[list[int] | None], width: int) -> tuple[Array, Array]:
    """Boxes and points for the tokens and the end. What draws nothing points at the next glyph."""
    boxes: list[list[int] | None] = []
    last = [0, 0, 0, 0]
    for token, box in zip(tokens, drawn, strict=True):
        # The second letter of a ligature has no glyph of its own.
        last = box or last
        boxes.append(None if token in tok.STRUCTURAL else last)
    ahead = [width + EM // 6, last[1], width + EM // 6, last[3]]
    filled = [ahead]
    for box in reversed(boxes):
        filled.append(ahead := box or ahead)
    filled.reverse()
    for letter, cell in _telling_cells(tokens):
        filled[letter] = filled[cell]
    array = np.array(filled, np.float32)
    x0, y0, x1, y1 = array.T
    return array, np.stack([np.minimum((x0 + x1) / 2, x0 + 0.45 * EM), (y0 + y1) / 2], 1)


def _telling_cells(tokens: list[str]) -> list[tuple[int, int]]:
    """Pair each column letter with the start of its column's shortest cell, which shows it best."""
    if r"\begin{array}" not in tokens:
        return []
    pairs = []
    grids: list[tuple[dict[int, tuple[int, int]], int, int]] = []
    shortest: dict[int, tuple[int, int]] = {}
    column = start = 0
    finished, letter = shortest, 0
    for i, token in enumerate(tokens):
        if token in tok.BEGINS:
            grids.append((shortest, column, start))
            shortest, column, start = {}, 0, i + 1
        elif token in (tok.CELL, tok.ROW) or token in tok.ENDS:
            if i > start:
                shortest[column] = min(shortest.get(column, (i, i)), (i - start, start))
            column, start = column + 1 if token == tok.CELL else 0, i + 1
            if token in tok.ENDS:
                finished, letter = shortest, 0
                shortest, column, start = grids.pop()
        elif token in tok.COLUMNS:
            if letter in finished:
                pairs.append((i, finished[letter][1]))
            letter += 1
    return pairs
