"""Taking the lines of ruled and squared paper out of ink on zero.

A line of the paper runs from one edge of the image to the other, which writing does not. It is
followed from strip to strip, so it may tilt, bend or converge with its neighbours.
"""

import numpy as np
from numpy.typing import NDArray
from PIL import Image

Levels = NDArray[np.uint8]

_WORKING_SIDE, _STRIP = 700, 6
_FAINTEST = 10
_FAINT_SHARE = 0.5
"""A lone line is the paper's only if it is this much fainter than the writing: it may be a bar."""
_MARGIN_LINE = 1.7
"""How much darker than the lines across the lines down may be."""
_GAIN = 1.5


def without_ruling(image: Image.Image) -> Image.Image:
    """The image without the lines, or the same image if it has none."""
    small = image.reduce(-(-max(image.size) // _WORKING_SIDE))
    levels = np.asarray(small)
    across = _lines(small)
    if not across.any():
        return image
    writing = np.percentile(levels[levels > levels.max() // 3], 75)
    count, strength = _count(across)
    if count < 2 and strength > _FAINT_SHARE * writing:
        return image
    down = _lines(small.transpose(Image.Transpose.TRANSPOSE))
    down[down > _MARGIN_LINE * strength] = 0
    ink = _erased(np.asarray(image), across)
    ink = _erased(np.ascontiguousarray(ink.T), down).T if down.any() else ink
    if ink.max() < 64:
        return image
    return Image.fromarray(ink).point([min(n * 255 // int(ink.max()), 255) for n in range(256)])


def _lines(image: Image.Image) -> Levels:
    """For each row of each strip, the weakest point of the strongest line that passes there."""
    strips = np.asarray(image.reduce((_STRIP, 1))).T
    # A thin line that passes between two rows is shared by them.
    strips = np.minimum(strips.astype(np.int16) + _beside(strips) // 2, 255).astype(np.uint8)
    if len(strips) < 8 or min(strips[0].max(), strips[-1].max()) < _FAINTEST:
        return np.zeros_like(strips.T)
    reached = np.stack([strips, strips[::-1]], 1)
    for before, strip in zip(reached, reached[1:], strict=False):
        np.minimum(strip, np.maximum(before, _beside(before)), out=strip)
    lines: Levels = np.minimum(reached[:, 0], reached[::-1, 1]).T
    return lines * (lines >= _FAINTEST)


def _beside(levels: Levels) -> Levels:
    """The stronger of each place's two neighbours along the last axis."""
    stronger = np.zeros_like(levels)
    stronger[..., 1:] = levels[..., :-1]
    np.maximum(stronger[..., :-1], levels[..., 1:], out=stronger[..., :-1])
    return stronger


def _count(lines: Levels) -> tuple[int, float]:
    """How many lines there are, and the level of the strongest."""
    on = lines > lines.max() // 3
    return int((on[1:] & ~on[:-1]).sum(axis=0).min()), float(lines.max())


def _erased(ink: Levels, lines: Levels) -> Levels:
    """Subtract the lines, then give back what joins a stroke above them to one below."""
    height, width = ink.shape
    wide = np.maximum(lines, _beside(lines.T).T)
    cover = Image.fromarray(np.minimum(wide * _GAIN, 255).astype(np.uint8))
    cover_levels = np.asarray(cover.resize((width, height), Image.Resampling.BILINEAR))
    left = np.where(ink > cover_levels, ink, 0)
    on = wide > wide.max() // 3
    thickness = np.median(on.sum(axis=0)) / max(_count(wide)[0], 1) * height / len(lines)
    above, below = left.copy(), left.copy()
    for step in range(1, min(round(thickness) + 2, height)):
        np.maximum(above[step:], left[:-step], out=above[step:])
        np.maximum(below[:-step], left[step:], out=below[:-step])
    mended: Levels = np.minimum(np.minimum(above, below), ink)
    return mended
