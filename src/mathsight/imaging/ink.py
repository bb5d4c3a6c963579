"""From a grey image to the formula's ink alone."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from mathsight.errors import ImageError
from mathsight.imaging.background import remove_background
from mathsight.imaging.clutter import Box, Mask, between_slivers, inside_frame, is_tight
from mathsight.imaging.ruling import without_ruling
from mathsight.imaging.strokes import widened
from mathsight.imaging.tilt import tilt

_INK_LEVEL = 64
_IS_INK = [level >= _INK_LEVEL for level in range(256)]
_MOST_FRAMES = 2
_MOST_THICKENING = 16
_SPECK = 9
"""A blot that is no longer than this, in widths of the stroke, is no line."""
_DOT, _MOST_DOTS = 5.5, 9
"""By that measure a square has 4, and the blots of small, blurred type average 7."""


class Ink(NamedTuple):
    """Ink on zero, and how to get back to the image that it was taken from."""

    image: Image.Image
    stroke: float
    """The mean width of its strokes, in pixels."""
    corner: tuple[float, float]
    """Where its top left corner lies in the source."""
    degrees: float = 0.0
    """How far it was turned anticlockwise."""
    cut: tuple[bool, bool] = (False, False)
    """Whether it touches the top and the bottom of an image that has a margin elsewhere."""
    on_flat: bool = True
    """Whether the background was of one shade, as on a screen and not through a camera."""

    def to_source(self, boxes: NDArray[Any]) -> NDArray[Any]:
        """Upright boxes in the source around (left, top, right, bottom) boxes in the ink."""
        corners = (
            boxes[:, [[0, 1], [2, 1], [0, 3], [2, 3]]] @ _turn_back(self.degrees) + self.corner
        )
        return np.hstack([corners.min(axis=1), corners.max(axis=1)])

    def cropped(self, box: Box) -> Ink:
        """The ink that lies within a box."""
        part = self.image.crop(_widened(box))
        inner = _widened(_extent(part))
        shift = np.add(_widened(box)[:2], inner[:2]) @ _turn_back(self.degrees)
        return self._replace(image=part.crop(inner), corner=tuple(shift + self.corner))


def thickened(ink: Ink, stroke: float) -> Ink:
    """The ink with its strokes widened by whole pixels, up to this width."""
    more = min(int(stroke - ink.stroke), _MOST_THICKENING)
    if more < 1:
        return ink
    pad = (more + 1) // 2
    image = Image.fromarray(widened(np.pad(np.asarray(ink.image), pad), more))
    corner = ink.corner[0] - pad, ink.corner[1] - pad
    return ink._replace(image=image, stroke=ink.stroke + more, corner=corner)


def inked(image: Image.Image) -> Mask:
    """Which pixels of ink on zero count as inked."""
    return np.asarray(image) >= _INK_LEVEL


def is_line_work(ink: Ink) -> bool:
    """Whether the ink is thin, sharp lines, and no more of them than a formula has."""
    counts, side = ink.image.histogram(), max(ink.image.size)
    haze, body, core = (sum(counts[level:]) for level in (24, _INK_LEVEL, 96))
    is_sharp = haze < min(1.7 * core, 0.35 * sum(counts))
    is_thin = ink.stroke < 0.065 * side and body < 9 * ink.stroke * side
    return is_sharp and is_thin and body > _SPECK * ink.stroke**2 * _blots(inked(ink.image))


def is_dust(ink: Ink) -> bool:
    """Whether the ink is nothing but dots, and more of them than any symbol has."""
    mask = inked(ink.image)
    blots = _blots(mask)
    return blots > _MOST_DOTS and int(mask.sum()) < _DOT * ink.stroke**2 * blots


def _blots(mask: Mask) -> int:
    """Euler's number: the count of separate blots, less that of their holes."""
    padded = np.pad(mask, 1)
    across, down = padded[:, 1:] | padded[:, :-1], padded[1:] | padded[:-1]
    return int((across[1:] | across[:-1]).sum() - across.sum() - down.sum() + mask.sum())


def find_ink(grey: Image.Image, on_paper: bool = False) -> Ink:
    """Remove background, frame and slivers, and the lines of paper if it is on any; then crop."""
    image, box, (left, top), on_flat = _unframed(grey, on_paper)
    stroke = _stroke_width(image.crop(_widened(box)))
    cut = False, False
    if box[1] == 0 or box[3] == image.height:
        mask = inked(image)
        first, last = between_slivers(mask, stroke)
        if not is_tight(mask):
            cut = box[1] == first == 0, box[3] == last == image.height
        image, top = image.crop((0, first, image.width, last)), top + first
        box = _extent(image)
    box = _widened(box)
    return Ink(image.crop(box), stroke, (left + box[0], top + box[1]), cut=cut, on_flat=on_flat)


def _unframed(grey: Image.Image, on_paper: bool) -> tuple[Image.Image, Box, tuple[int, int], bool]:
    """The image within any frames, its ink's extent, its corner in `grey`, and `Ink.on_flat`."""
    (image, on_flat), left, top = remove_background(grey), 0, 0
    image = without_ruling(image) if on_paper else image
    outer = _extent(image)
    for _ in range(_MOST_FRAMES):
        inner = inside_frame(inked(image.crop(outer)))
        if inner is None:
            break
        grey = grey.crop(outer).crop(inner)
        left, top = left + outer[0] + inner[0], top + outer[1] + inner[1]
        image, on_flat = remove_background(grey)
        outer = _extent(image)
    return image, outer, (left, top), on_flat


def _extent(image: Image.Image) -> Box:
    if box := image.point(_IS_INK).getbbox():
        return box
    raise ImageError("the image is blank")


def _widened(box: Box) -> Box:
    """One more pixel on each side, for the soft edges of strokes."""
    return box[0] - 1, box[1] - 1, box[2] + 1, box[3] + 1


def _stroke_width(ink: Image.Image) -> float:
    """Twice the area of the strokes over the length of their outline."""
    pixels = np.asarray(ink, np.int16)
    pixels = pixels * (pixels >= _INK_LEVEL // 2)
    outline = sum(np.abs(np.diff(pixels, axis=axis)).sum(dtype=np.int64) for axis in (0, 1))
    return float(2 * pixels.sum(dtype=np.int64) / outline)


def _turn_back(degrees: float) -> NDArray[Any]:
    """The matrix that turns row vectors clockwise on the screen."""
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    return np.array([[cos, sin], [-sin, cos]])


def levelled(ink: Ink) -> Ink | None:
    """The ink turned level, if it may be tilted. Bars at different heights can look like a tilt."""
    if not (degrees := tilt(ink.image, ink.stroke)):
        return None
    turned = ink.image.rotate(degrees, Image.Resampling.BICUBIC, expand=True)
    if not turned.point(_IS_INK).getbbox():
        return None
    box = _widened(_extent(turned))
    from_centre = np.subtract(box[:2], np.divide(turned.size, 2)) @ _turn_back(degrees)
    x, y = from_centre + np.divide(ink.image.size, 2) + ink.corner
    return ink._replace(image=turned.crop(box), corner=(x, y), degrees=degrees)
