"""Pen strokes, and how they become pixels."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

type Trace = NDArray[np.float32]
"""Rows of x, y, and 1 where the pen came from the row before or 0 where it was set down."""


def joined(strokes: Iterable[NDArray[Any]]) -> Trace:
    """One trace from strokes, each of which is rows of x and y."""
    rows = [np.column_stack([stroke, np.arange(len(stroke)) > 0]) for stroke in strokes]
    return np.concatenate(rows, dtype=np.float32)


def resampled(trace: Trace, spacing: float) -> Trace:
    """The same lines, with points spread evenly along each stroke at most `spacing` apart."""
    steps = np.hypot(*np.diff(trace[:, :2], axis=0, prepend=trace[:1, :2]).T)
    along = np.cumsum(np.where(trace[:, 2] > 0, steps, spacing), dtype=np.float64)
    firsts = np.flatnonzero(trace[:, 2] == 0)
    starts, lengths = along[firsts], along[np.roll(firsts, -1) - 1] - along[firsts]
    gaps = np.ceil(lengths / spacing).astype(int)
    stroke = np.repeat(np.arange(len(firsts)), gaps + 1)
    number = np.arange(len(stroke)) - np.repeat(np.cumsum(gaps + 1) - gaps - 1, gaps + 1)
    places = starts[stroke] + number * (lengths / gaps.clip(1))[stroke]
    x, y = (np.interp(places, along, trace[:, axis]) for axis in (0, 1))
    return np.column_stack([x, y, number > 0]).astype(np.float32)


def drawn(trace: Trace, shape: tuple[int, int], pen: int) -> NDArray[np.uint8]:
    """Ink on zero, from a round pen `pen` pixels wide. The trace must lie within `shape`."""
    x, y, _ = np.rint(resampled(trace, 0.9)).astype(int).T
    ink = np.zeros(shape, np.uint8)
    ink[y, x] = 255
    return widened(ink, pen - 1)


def widened(ink: NDArray[np.uint8], pixels: int) -> NDArray[np.uint8]:
    """Make every line so many pixels wider, in place."""
    if pixels % 2:
        np.maximum(ink[1:], ink[:-1], out=ink[1:])
        np.maximum(ink[:, 1:], ink[:, :-1], out=ink[:, 1:])
    # Growing by crosses and squares in turn gives an octagon.
    for ring in range(pixels // 2):
        before = ink.copy()
        np.maximum(ink[1:], before[:-1], out=ink[1:])
        np.maximum(ink[:-1], before[1:], out=ink[:-1])
        before = ink.copy() if ring % 2 else before
        np.maximum(ink[:, 1:], before[:, :-1], out=ink[:, 1:])
        np.maximum(ink[:, :-1], before[:, 1:], out=ink[:, :-1])
    return ink
