"""The part of a source that is to be read."""

import math
from typing import NamedTuple

from PIL import Image

from mathsight.errors import ImageError

MAX_PIXELS = 64_000_000

type Box = tuple[float, float, float, float]
"""Left, top, right and bottom, from the top left corner: in pixels, or in a PDF's points."""


class Region(NamedTuple):
    """Grey levels, and where they lie in their source."""

    grey: Image.Image
    corner: tuple[float, float] = (0, 0)
    zoom: float = 1.0
    """Pixels of `grey` to one unit of the source."""
    pages: int = 1
    """How many pages the source has, if it is a PDF."""
    is_drawn: bool = False
    """Whether the source is strokes, whose units may be far larger than a pixel."""

    def reduced(self, most_pixels: int) -> Region:
        """The same region in no more than about so many pixels."""
        factor = math.ceil(math.sqrt(math.prod(self.grey.size) / most_pixels))
        return self._replace(grey=self.grey.reduce(factor), zoom=self.zoom / factor)


def parse_box(text: str) -> Box:
    """Read `X0,Y0,X1,Y1`."""
    try:
        left, top, right, bottom = map(float, text.split(","))
    except ValueError:
        raise ImageError(f"expected a box as X0,Y0,X1,Y1, not {text!r}") from None
    return left, top, right, bottom


def checked_box(box: Box) -> Box:
    """The box itself, or `ImageError`."""
    if len(box) != 4 or not all(map(math.isfinite, box)) or box[0] >= box[2] or box[1] >= box[3]:
        raise ImageError("a box is left, top, right and bottom, with left and top the smaller")
    return box


def clipped(box: Box, size: tuple[float, float], unit: str) -> Box:
    """The part of a box that lies on an image or a page."""
    checked_box(box)
    left, top = max(box[0], 0), max(box[1], 0)
    right, bottom = min(box[2], size[0]), min(box[3], size[1])
    if min(right - left, bottom - top) <= 1:
        raise ImageError(f"the box takes in none of the {size[0]:.0f} by {size[1]:.0f} {unit}")
    return left, top, right, bottom


def check_page(page: int, pages: int) -> None:
    """Raise `ImageError` unless there is such a page. The first is number 1."""
    if not 1 <= page <= pages:
        raise ImageError(f"there is no page {page}; they run from 1 to {pages}")
