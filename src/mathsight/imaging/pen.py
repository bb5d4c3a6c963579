"""Strokes from a pen, a finger or a mouse, as a region to read."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from mathsight.errors import ImageError
from mathsight.imaging.region import Box, Region, checked_box
from mathsight.imaging.strokes import drawn, joined

MAX_POINTS = 200_000
type Strokes = Sequence[Sequence[Sequence[float]] | NDArray[Any]]
"""Each stroke is its points. A point is x and y, with y growing downward, and may have more."""

_TYPICAL_STROKE, _PEN, _MARGIN = 40, 3, 12
_LONGEST_SIDE, _MOST_INK = 2400, 2_000_000


def draw_strokes(strokes: Strokes, box: Box | None = None) -> Region:
    """Draw the strokes, or those whose middle is in `box`, so that their units do not matter."""
    lines = _checked(strokes)
    if box is not None:
        near, far = np.reshape(checked_box(box), (2, 2))
        lines = [s for s in lines if (near <= s.mean(axis=0)).all() & (s.mean(axis=0) <= far).all()]
    sides = [side for line in lines if (side := np.ptp(line, axis=0).max())]
    if not sides:
        raise ImageError("nothing is written" + " in the box" * (box is not None))
    points = np.concatenate(lines)
    corner, extent = points.min(axis=0), np.ptp(points, axis=0)
    zoom = float(min(_TYPICAL_STROKE / np.percentile(sides, 60), _LONGEST_SIDE / extent.max()))
    trace = joined((line - corner) * zoom + _MARGIN for line in lines)
    if np.abs(np.diff(trace[:, :2], axis=0)).sum() > _MOST_INK:
        raise ImageError("there is too much writing for one formula")
    width, height = (math.ceil(side * zoom) + 2 * _MARGIN for side in extent)
    grey = Image.fromarray(255 - drawn(trace, (height, width), _PEN))
    left, top = (corner - (_MARGIN + 0.5) / zoom).tolist()
    return Region(grey, (left, top), zoom, is_drawn=True)


def _checked(strokes: Strokes) -> list[NDArray[np.float64]]:
    try:
        if sum(map(len, strokes)) > MAX_POINTS:
            raise ImageError(f"the strokes have over {MAX_POINTS:,} points")
        lines = [np.array(stroke, float)[:, [0, 1]] for stroke in strokes if len(stroke)]
    except (TypeError, ValueError, IndexError, OverflowError) as error:
        raise ImageError("expected strokes that are each a list of (x, y) points") from error
    if any(line.ndim != 2 or not (np.abs(line) < 1e15).all() for line in lines):
        raise ImageError("expected strokes whose points are finite numbers")
    return [line.round(9) for line in lines]
