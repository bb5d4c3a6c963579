"""The two scores that compare typeset pictures: image match and symbol match."""

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import Levenshtein

from mathsight.typesetting.dvi import Page
from mathsight.typesetting.fonts import POINT, bitmap

PIXELS_PER_POINT = 200 / 72.27
COLUMN_TOLERANCE = 5
"""Columns that differ in fewer pixels are alike, and differing blocks of fewer are forgiven."""
HEIGHT_TOLERANCE = 2.5 * POINT
_INK = 127


def draw(page: Page) -> NDArray[np.uint8]:
    """Ink on zero at 200 dpi, cropped."""
    placed = []
    for mark in page:
        ink, left, top = bitmap(mark.shape, PIXELS_PER_POINT)
        x, y = (round(length * PIXELS_PER_POINT / POINT) for length in (mark.x, mark.y))
        placed.append((ink, x + left, y + top, x + left + ink.shape[1], y + top + ink.shape[0]))
    corners = np.array([box for _, *box in placed])
    (left, top), (right, bottom) = corners[:, :2].min(axis=0), corners[:, 2:].max(axis=0)
    canvas = np.zeros((bottom - top, right - left), np.uint8)
    for ink, x0, y0, x1, y1 in placed:
        patch = canvas[y0 - top : y1 - top, x0 - left : x1 - left]
        np.maximum(patch, ink, out=patch)
    return canvas


def _columns(page: Page) -> list[int]:
    """Each pixel column of the cropped ink as the bits of a number, the top row lowest."""
    ink = draw(page) >= _INK
    rows, columns = (np.flatnonzero(ink.any(axis=axis)) for axis in (1, 0))
    if not len(rows):
        return []
    packed = np.packbits(ink[rows[0] :, columns[0] : columns[-1] + 1].T, axis=1, bitorder="little")
    return [int.from_bytes(column.tobytes(), "little") for column in packed]


def image_match(label: Page, answer: Page) -> bool:
    """The "exact match" of Deng et al. (2017), which forgives whatever the answer adds."""
    if label == answer:
        return True
    wanted, given = _columns(label), _columns(answer)
    kinds: list[int] = []
    names: dict[int, int] = {}
    for column in dict.fromkeys(wanted + given):
        alike = (
            i for i, kind in enumerate(kinds) if (kind ^ column).bit_count() < COLUMN_TOLERANCE
        )
        names[column] = next(alike, len(kinds))
        if names[column] == len(kinds):
            kinds.append(column)
    blocks = Levenshtein.opcodes([names[c] for c in wanted], [names[c] for c in given])
    return all(b.tag == "equal" or b.src_end - b.src_start < COLUMN_TOLERANCE for b in blocks)


def symbol_match(label: Page, answer: Page) -> bool:
    """The same glyphs in the same fonts, sizes and order, at about the same heights."""
    wanted, given = ([mark for mark in page if mark.shape[0]] for page in (label, answer))
    return len(wanted) == len(given) and all(
        a.shape == b.shape and abs(a.y - b.y) <= HEIGHT_TOLERANCE
        for a, b in zip(wanted, given, strict=True)
    )
