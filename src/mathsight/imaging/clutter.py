"""Finding what a crop takes in by accident: a frame, and slivers of the neighbouring lines."""

import numpy as np
from numpy.typing import NDArray

type Box = tuple[int, int, int, int]
type Mask = NDArray[np.bool_]

_FRAME_SHARE, _RULE_SHARE = 0.8, 0.97
_SMALLEST_FRAME = 16


def inside_frame(inked: Mask) -> Box | None:
    """The part of cropped ink that a frame or a card encloses, if there is one.

    A frame with rules from side to side and from top to bottom belongs to a table.
    """
    height, width = inked.shape
    if min(height, width) < _SMALLEST_FRAME:
        return None
    rows, columns = (inked.mean(axis=axis) for axis in (1, 0))
    sides = [shares > _FRAME_SHARE for shares in (columns, rows, columns[::-1], rows[::-1])]
    if not all(side[:2].any() for side in sides):
        return None
    card = inked.mean() > 0.5
    left, top, right, bottom = (2 if card else int(side[1:].argmin()) + 2 for side in sides)
    if left + right >= width or top + bottom >= height:
        return None
    if not card and min(rows[top:-bottom].max(), columns[left:-right].max()) > _RULE_SHARE:
        return None
    return left, top, width - right, height - bottom


def between_slivers(inked: Mask, stroke: float) -> tuple[int, int]:
    """The rows of a whole image that are left when lines of text cut by its edges are removed."""
    top, bottom = _sliver(inked, stroke), len(inked) - _sliver(inked[::-1], stroke)
    rest = inked[top:bottom]
    return (top, bottom) if rest.any() and not is_tight(rest) else (0, len(inked))


def is_tight(inked: Mask) -> bool:
    """Whether the crop has no margins, so that ink at its edges is the formula's own."""
    middle = inked[len(inked) // 5 : len(inked) - len(inked) // 5]
    return bool(middle[:, 0].any() and middle[:, -1].any())


def _sliver(inked: Mask, stroke: float) -> int:
    """The height of a band of prose that the first row cuts, if there is one.

    Losing a numerator or a limit would be worse than keeping a sliver, so the band must be long
    and must reach well past the rest of the ink.
    """
    profile = inked.sum(axis=1)
    height = int(profile.argmin())
    middle = inked[height : len(inked) * 3 // 4 + 1]
    if not 0 < height < 16 * stroke or profile[height] or not middle.any():
        return 0
    band, rest = (np.flatnonzero(part.any(axis=0)) for part in (inked[:height], middle))
    overhangs = rest[0] - band[0], band[-1] - rest[-1]
    is_cut = profile[0] > 0.25 * profile[:height].max()
    is_long = len(band) > 30 * stroke and len(band) > 0.25 * (band[-1] - band[0])
    is_beside = min(overhangs) > 3 * stroke or max(overhangs) > 30 * stroke
    return height if is_cut and is_long and is_beside else 0
