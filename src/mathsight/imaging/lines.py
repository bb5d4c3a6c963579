"""Cutting ink between its lines."""

from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike

from mathsight.imaging.clutter import Mask
from mathsight.imaging.ink import Ink, inked

_PART_EMS = 1, 4
"""The least and the most height of a part, where the gaps allow."""
_CLEAR_GAP_EMS = 0.55
_LIMIT_GAP_EMS, _LIMIT_EMS = 0.28, 1.6
_BAR_EMS, _BAR_DEPTH_EMS = 0.45, 0.45


def runs(flags: ArrayLike, gap: float = 1) -> list[tuple[int, int]]:
    """The start and end of each stretch of true flags that has no hole as long as `gap`."""
    places = np.flatnonzero(flags)
    parts = np.split(places, np.flatnonzero(np.diff(places) > gap) + 1)
    return [(int(part[0]), int(part[-1]) + 1) for part in parts if len(part)]


def split_lines(ink: Ink, em: float) -> list[Ink]:
    """Parts of one line or a few, two or more if any gap allows, whose source is `ink` itself.

    Each cut is at the widest gap in reach, since a narrower one may be inside a line.
    """
    mask = inked(ink.image)
    gaps = {
        (end + start) // 2: start - end
        for (top, end), (start, bottom) in pairwise(runs(mask.any(axis=1)))
        if _are_lines(mask[top:end], mask[start:bottom], start - end, em)
    }
    least, most = (ems * em for ems in _PART_EMS)
    cuts = [0]
    while (len(cuts) == 1 or len(mask) - cuts[-1] > most) and gaps:
        near = [row for row in gaps if row - cuts[-1] <= most] or [min(gaps)]
        cuts.append(
            max([row for row in near if row - cuts[-1] >= least] or near, key=gaps.__getitem__)
        )
        gaps = {row: gap for row, gap in gaps.items() if row > cuts[-1]}
    whole = ink._replace(corner=(0, 0), degrees=0)
    return [
        whole.cropped((0, top, ink.image.width, bottom))
        for top, bottom in zip(cuts, [*cuts[1:], len(mask)], strict=True)
    ]


def _are_lines(above: Mask, below: Mask, gap: int, em: float) -> bool:
    """Whether two bands of ink are more than a limit and its sign, or the parts of a fraction."""
    if gap >= _CLEAR_GAP_EMS * em:
        return True
    if gap < _LIMIT_GAP_EMS * em and min(len(above), len(below)) < _LIMIT_EMS * em:
        return False
    depth = round(_BAR_DEPTH_EMS * em)
    for band, edge in ((above, below[:depth]), (below, above[::-1][:depth])):
        barred = np.zeros(band.shape[1], bool)
        for left, right in (run for row in edge for run in runs(row)):
            barred[left:right] |= right - left > _BAR_EMS * em
        if barred[band.any(axis=0)].mean() > 0.9:
            return False
    return True
