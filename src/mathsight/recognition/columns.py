"""Measuring a grid's columns, which the boxes show better than the decoder."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import chain

import numpy as np

from mathsight.latex import tokens as tok
from mathsight.latex.spacing import SPACE_TOKENS
from mathsight.recognition.search import Reading

_ARRAY_END = r"\end{array}"
_CLEAR_GAIN = 1.5
"""Pixels by which another alignment must fit better to overrule the decoder."""
_LEADS = 0, 1, 0
"""Most columns are centred, and the decoder takes near ties for flush ones."""


type _Rows = list[list[list[int]]]
"""For each cell of each row, the numbers of its tokens, from the `&` or `\\\\` before it."""


def align_columns(reading: Reading) -> Reading:
    """Give each column the letter under which the edges of its cells line up."""
    tokens = list(reading.tokens)
    for end, rows in _grids(reading.tokens):
        if tokens[end] == _ARRAY_END:
            _reletter(tokens, end + 1, rows, reading)
    return reading._replace(tokens=tokens)


def merge_columns(reading: Reading) -> Reading:
    """Make one column of two that overlap, where the decoder took a wide gap for an empty cell."""
    tokens, spare = reading.tokens, set()
    for end, rows in _grids(tokens):
        if tokens[end] == r"\end{aligned}":
            continue
        for column in range(1, max(map(len, rows))):
            left, right = (
                {
                    number: shown
                    for number, cells in enumerate(rows)
                    if side < len(cells)
                    if (shown := [i for i in cells[side] if tokens[i] not in tok.STRUCTURAL])
                }
                for side in (column - 1, column)
            )
            if not (left and right) or left.keys() & right:
                continue
            before, after = (reading.boxes[[*chain(*side.values())]] for side in (left, right))
            if before[:, 2].max() > after[:, 0].min():
                spare |= {cells[column][0] for cells in rows if column < len(cells)}
                spare |= {end + 1 + column} if tokens[end] == _ARRAY_END else set()
                break
    return reading.without(spare)


def _grids(tokens: list[str]) -> Iterator[tuple[int, _Rows]]:
    """The number of each grid's last token, and its rows."""
    grids: list[_Rows] = []
    for index, token in enumerate(tokens):
        if token in tok.ENDS:
            yield index, grids.pop()
        elif token in (tok.CELL, tok.ROW):
            grids[-1] += [[]] * (token == tok.ROW)
            grids[-1][-1].append([])
        for rows in grids:
            rows[-1][-1].append(index)
        if token in tok.BEGINS:
            grids.append([[[]]])


def _reletter(tokens: list[str], first: int, rows: _Rows, reading: Reading) -> None:
    edges = defaultdict(list)
    for cells in rows:
        for column, cell in enumerate(cells):
            shown = [
                i for i in cell if tokens[i] not in tok.STRUCTURAL or tokens[i] in SPACE_TOKENS
            ]
            # A space at either end moves the ink away from the cell's edge.
            if shown and SPACE_TOKENS.keys().isdisjoint([tokens[shown[0]], tokens[shown[-1]]]):
                boxes = reading.boxes[[i for i in shown if tokens[i] not in SPACE_TOKENS]]
                left, right = boxes[:, 0].min(), boxes[:, 2].max()
                edges[column].append((left, (left + right) / 2, right))
    for column, places in edges.items():
        spreads = dict(zip("lcr", np.ptp(places, axis=0) - _LEADS, strict=True))
        token, best = tokens[first + column], min(spreads, key=spreads.__getitem__)
        if spreads[token[-2]] - spreads[best] > _CLEAR_GAIN:
            tokens[first + column] = f"{token[:-2]}{best}>"
