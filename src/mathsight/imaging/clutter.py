"""Finding what a crop takes in by accident: a frame, and slivers of the neighbouring lines."""

import numpy as np
from numpy.typing import NDArray

Box = tuple[int, int, int, int]
Mask = NDArray[np.bool_]

_FRAME_SHARE = 0.8
_SMALLEST_FRAME = 16


def inside_frame(inked: Mask) -> Box | None:
    """The part of cropped ink that a frame or a card encloses, if there is one."""
    height, width = inked.shape
    if min(height, width) < _SMALLEST_FRAME:
        return None
    rows, columns = (inked.mean(axis=axis) > _FRAME_SHARE for axis in (1, 0))
    sides = columns, rows, columns[::-1], rows[::-1]
    if not all(side[:2].any() for side in sides):
        return None
    card = inked.mean() > 0.5
    left, top, right, bottom = (2 if card else int(side[1:].argmin()) + 2 for side in sides)
    if left + right >= width or top + bottom >= height:
        return None
    return left, top, width - right, height - bottom


def between_slivers(inked: Mask, stroke: float) -> tuple[int, int]:
    """The rows of a whole image that are left when lines of text cut by its edges are removed."""
    top, bottom = _sliver(inked, stroke), len(inked) - _sliver(inked[::-1], stroke)
    rest = inked[top:bottom]
    # In a crop without margins, ink at the edge is the formula's own.
    if not rest.any() or (rest[:, 0].any() and rest[:, -1].any()):
        return 0, len(inked)
    return top, bottom


def _sliver(inked: Mask, stroke: float) -> int:
    """The height of a low band of several pieces that the first row cuts and a gap sets apart."""
    if not inked[0].any():
        return 0
    profile = inked.sum(axis=1)
    height = int(profile.argmin())
    gap = int((profile[height:] > 0).argmax())
    if profile[height] or not gap or height > 16 * stroke or height + gap > len(inked) // 2:
        return 0
    band, below = (np.flatnonzero(part.any(axis=0)) for part in (inked[:height], inked[height : len(inked) * 3 // 4 + 1]))
    is_cut = profile[0] > 0.25 * profile[:height].max()
    is_text = np.count_nonzero(np.diff(band) > 1) >= 2
    # The limits of a sum stand closer than this, and within the formula's width.
    overhangs = band[0] < below[0] and band[-1] > below[-1] and len(band) > 30 * stroke
    return height if is_cut and is_text and (gap > 6.5 * stroke or overhangs) else 0
