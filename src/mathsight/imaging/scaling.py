"""The scale and framing in which the network sees ink, in training and in reading alike."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image

CELL = 8
"""Pixels to the side of one cell of the encoder's grid. Cell (r, c) is centred on (8r, 8c)."""
MARGIN = 6
"""Blank pixels before the ink, and below it. Twice as many follow, where the end is read."""

type Pixels = NDArray[np.float32]


def resize(ink: Image.Image, width: float, height: float) -> Pixels:
    """Resample ink on zero, and stretch its contrast so that the darkest is one."""
    size = max(round(width), 1), max(round(height), 1)
    pixels = np.asarray(ink.resize(size, Image.Resampling.LANCZOS, reducing_gap=3), np.float32)
    return pixels / max(pixels.max(), np.float32(1))


def framed_size(height: int, width: int) -> tuple[int, int]:
    """The height and width of the smallest whole grid of cells that holds ink with its margins."""
    return -(-(height + 2 * MARGIN) // CELL) * CELL, -(-(width + 3 * MARGIN) // CELL) * CELL


def frame(pixels: Pixels, size: tuple[int, int], top: int = MARGIN, left: int = MARGIN) -> Pixels:
    """Lay ink on a blank of the given height and width."""
    framed = np.zeros(size, np.float32)
    framed[top : top + pixels.shape[0], left : left + pixels.shape[1]] = pixels
    return framed
