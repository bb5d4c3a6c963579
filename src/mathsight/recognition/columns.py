"""Measuring how an array's columns are aligned, which the boxes show better than the decoder."""

from collections import defaultdict

import numpy as np

from mathsight.latex import tokens as tok
from mathsight.latex.spacing import SPACE_TOKENS
from mathsight.recognition.search import Reading

_CLEAR_GAIN = 1.5
"""Pixels by which another alignment must fit better to overrule the decoder."""
_LEADS = 0, 1, 0
"""Most columns are centred, and the decoder takes near ties for flush ones."""


def align_columns(reading: Reading) -> Reading:
    """Give each column the letter under which the edges of its cells line up."""
    tokens = list(reading.tokens)
    grids: list[list[list[list[int]]]] = []
    for index, token in enumerate(reading.tokens):
        if token in tok.ENDS:
            rows = grids.pop()
            if token == r"\end{array}":
                _reletter(tokens, index + 1, rows, reading)
        elif token in (tok.CELL, tok.ROW):
            grids[-1] += [[]] * (token == tok.ROW)
            grids[-1][-1].append([])
        for rows in grids:
            rows[-1][-1].append(index)
        if token in tok.BEGINS:
            grids.append([[[]]])
    return reading._replace(tokens=tokens)


def _reletter(tokens: list[str], first: int, rows: list[list[list[int]]], reading: Reading) -> None:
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
