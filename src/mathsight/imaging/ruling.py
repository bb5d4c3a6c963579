"""Taking the lines of ruled and squared paper out of ink on zero.

A line of the paper runs from one edge of the image to the other, which writing does not. It is
followed from strip to strip, so it may tilt, bend or converge with its neighbours.
"""

from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from mathsight.imaging.clutter import Mask

type Levels = NDArray[np.uint8]

_WORKING_SIDE, _STRIP, _FEWEST_STRIPS = 700, 6, 8
_FAINTEST = 8
_FAINT_SHARE = 0.5
"""A lone line is the paper's only if it is this much fainter than the writing: it may be a bar."""
_FLOOR_SHARE = 0.35
"""What is as faint as the lines, and this much fainter than the writing, goes wherever it is."""
_MARGIN_LINE = 2.0
"""How much darker than the lines across any other line may be."""


def without_ruling(image: Image.Image) -> Image.Image:
    """The image without the lines, or the same image if it has none."""
    small = image.reduce(-(-max(image.size) // _WORKING_SIDE))
    whole = _lines(small, may_leave=False)
    if (strength := int(whole.max())) < _FAINTEST:
        return image
    ink, found = np.asarray(image), whole > strength // 2
    # Paths cross dense noise everywhere.
    if found.mean() > 0.5:
        return image
    level = 1.15 * np.percentile(ink[_enlarged(found, image.size)], 93)
    writing = np.percentile(ink[ink > 128], 75)
    if _count(found) < 2 and level > _FAINT_SHARE * writing:
        return image
    # Light and grain make a line darker in places.
    darkest = max(level, min(1.6 * level, 0.75 * writing))
    # Each pass takes out the lines across, and leaves the ink turned for the other.
    for view in (small, small.transpose(Image.Transpose.TRANSPOSE)):
        lines = _lines(view, may_leave=True)
        found = (lines > strength // 4) & (lines < _MARGIN_LINE * strength + _FAINTEST)
        ink = (_erased(ink, found, darkest) if found.any() else ink).T
    floor, top = min(level, _FLOOR_SHARE * writing), int(ink.max())
    if top < 2 * floor:
        return image
    table = np.interp(
        np.arange(256), (floor, 1.6 * floor, top + floor), (0, 1.6 * floor, top + floor)
    )
    return Image.fromarray(ink).point((table * 255 / top).clip(0, 255).astype(int).tolist())


def _lines(image: Image.Image, may_leave: bool) -> Levels:
    """For each row of each strip, the weakest point of the strongest line that passes there.

    With `may_leave`, a line may also end at the top or the bottom.
    """
    strips = np.asarray(image.reduce((_STRIP, 1))).T
    if len(strips) < _FEWEST_STRIPS or not (strips[0].any() and strips[-1].any()):
        return np.zeros_like(strips.T)
    # A thin line that passes between two rows is shared by them.
    strips = np.minimum(strips.astype(np.int16) + _beside(strips) // 2, 255).astype(np.uint8)
    reached = np.stack([strips, strips[::-1]], 1)
    for before, strip in pairwise(reached):
        arriving = np.maximum(before, _beside(before))
        arriving[:, :: max(strips.shape[1] - 1, 1)] |= 255 * may_leave
        np.minimum(strip, arriving, out=strip)
    lines: Levels = np.minimum(reached[:, 0], reached[::-1, 1]).T
    return lines


def _beside(levels: NDArray[Any]) -> NDArray[Any]:
    """The stronger of each place's two neighbours along the last axis."""
    stronger = np.zeros_like(levels)
    stronger[..., 1:] = levels[..., :-1]
    np.maximum(stronger[..., :-1], levels[..., 1:], out=stronger[..., :-1])
    return stronger


def _count(found: Mask) -> int:
    """How many lines a typical strip has."""
    return int(np.median((found[1:] & ~found[:-1]).sum(axis=0) + found[0]))


def _enlarged(found: Mask, size: tuple[int, ...]) -> Mask:
    return np.asarray(Image.fromarray(found).resize((size[0], size[1]), Image.Resampling.NEAREST))


def _erased(ink: Levels, found: Mask, level: float) -> Levels:
    """Clear the lines up to `level`, then give back what joins a stroke above them to one below."""
    covered = _enlarged(found | _beside(found.T).T, ink.shape[::-1])
    left = ink * ~(covered & (ink <= min(level, 255)))
    thickness = covered.sum() / covered.shape[1] / max(_count(found), 1)
    above, below = left.copy(), left.copy()
    for step in range(1, min(round(thickness) + 1, len(ink) // 8)):
        np.maximum(above[step:], left[:-step], out=above[step:])
        np.maximum(below[:-step], left[step:], out=below[:-step])
    mended: Levels = np.minimum(np.minimum(above, below), ink)
    return mended
