"""Separating ink from its background."""

from typing import NamedTuple

import numpy as np
from PIL import Image

from mathsight.errors import ImageError

MIN_CONTRAST = 12
_INK_LEVEL = 64
_BORDER = 1


class Ink(NamedTuple):
    """Ink on zero, cropped from its image at (left, top)."""

    image: Image.Image
    left: int
    top: int


def find_ink(grey: Image.Image) -> Ink:
    """Take the background from the image, turn what differs from it into ink, and crop."""
    counts = np.array(grey.histogram())
    levels = np.arange(256)
    background = int(np.searchsorted(counts.cumsum(), counts.sum() / 2))
    darker, lighter = ((sign * (background - levels)).clip(0) for sign in (1, -1))
    strength = max(darker, lighter, key=lambda side: counts @ side**2)
    contrast = strength[counts > 0].max()
    if contrast < MIN_CONTRAST:
        raise ImageError("the image is blank")
    image = grey.point((strength * 255 // contrast).clip(0, 255).tolist())
    box = image.point([level >= _INK_LEVEL for level in range(256)]).getbbox()
    assert box is not None
    left, top, right, bottom = (
        box[0] - _BORDER,
        box[1] - _BORDER,
        box[2] + _BORDER,
        box[3] + _BORDER,
    )
    return Ink(image.crop((left, top, right, bottom)), left, top)


def stroke_width(ink: Image.Image) -> float:
    """The mean width of the strokes in pixels: twice their area over their outline."""
    pixels = np.asarray(ink, np.int16)
    outline = sum(np.abs(np.diff(pixels, axis=axis)).sum(dtype=np.int64) for axis in (0, 1))
    return float(2 * pixels.sum(dtype=np.int64) / max(outline, 1))
