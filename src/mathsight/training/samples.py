"""Drawing training samples from a prepared set, each time at a new size, weight and quality."""

import random
from collections.abc import Callable
from typing import NamedTuple, Protocol

import numpy as np

from mathsight.errors import DataError
from mathsight.imaging.scaling import Pixels, resize
from mathsight.latex import tokens as tok
from mathsight.latex.symbols import ACCENTS
from mathsight.preparation.store import EM, Array, PreparedSet
from mathsight.training.augmentation import capture, log_uniform
from mathsight.training.targets import targets

_BORDER = 4
_STRAYING = {r"\prime", *(name + "{" for name in ACCENTS)}
_TYPICAL_AREA = 150 * EM * EM
"""Formulas larger than this are drawn less often, in step with what they cost."""


class Sample(NamedTuple):
    """Ink and its tokens. With positions, each token has a box and a point to look at."""

    pixels: Pixels
    tokens: list[str]
    boxes: Array | None = None
    points: Array | None = None


class Plan(NamedTuple):
    """A sample whose size is known, and that is not yet drawn."""

    height: int
    width: int
    draw: Callable[[], Sample]


class Source(Protocol):
    """Anything that samples can be drawn from."""

    has_positions: bool

    def plan(self, em: float, rng: random.Random, jitter: bool) -> Plan:
        """Choose a formula, to be drawn with `em` pixels to the em, or with `jitter` near that."""


def misjudged(em: float, ems_wide: float, rng: random.Random) -> float:
    """A size as the gauge might give it, which errs most on the shortest formulas."""
    spread = 1.12 + 0.4 / max(ems_wide, 1) ** 2
    return em * log_uniform(rng, 1 / spread, spread)


class TypesetSource:
    """Samples from a prepared set. The share `rough` gets blur, noise, tilt and the like."""

    has_positions = True

    def __init__(self, data: PreparedSet, rough: float) -> None:
        if unknown := set(data.vocabulary) - set(tok.VOCABULARY):
            raise DataError(f"the prepared set has a token that this version lacks: {min(unknown)}")
        self.data, self.rough, self.bitmaps = data, rough, data.bitmaps()
        self.token_starts = np.concatenate([[0], np.cumsum(data.token_counts)])
        self.mark_starts = np.concatenate([[0], np.cumsum(data.mark_counts)])
        starts = self.mark_starts[:-1]
        corners, extents = [], []
        for axis, near in enumerate((data.ys, data.xs)):
            far = near + data.shape_sizes[:, axis].astype(np.int16)[data.shapes]
            corners.append(np.minimum.reduceat(near, starts).astype(int) - _BORDER)
            extents.append(np.maximum.reduceat(far, starts) + _BORDER - corners[-1])
        self.corners, self.extents = np.stack(corners, 1), np.stack(extents, 1)
        self.odds = np.cumsum(np.minimum(1, _TYPICAL_AREA / self.extents.prod(axis=1)))

    def plan(self, em: float, rng: random.Random, jitter: bool) -> Plan:
        """Choose a formula and how it will look."""
        index = int(self.odds.searchsorted(rng.random() * self.odds[-1]))
        rough = rng.random() < self.rough
        height, width = self.extents[index].tolist()
        em = misjudged(em, width / EM, rng) if jitter else em
        # Long formulas are levelled before they are read; short ones may stay tilted.
        steepest = min(max(0.6 * EM / width, 0.012), 0.055)
        slope = rng.uniform(-steepest, steepest) if rough and rng.random() < 0.25 else 0.0
        stretch = log_uniform(rng, 0.92, 1.08) if rough else 1
        size = (
            max(round((height + abs(slope) * width) * em / EM), 1),
            max(round(width * stretch * em / EM), 1),
        )
        return Plan(*size, lambda: self._draw(index, size, slope, rough, rng))

    def _draw(
        self, index: int, size: tuple[int, int], slope: float, rough: bool, rng: random.Random
    ) -> Sample:
        data = self.data
        ids = data.tokens[self.token_starts[index] : self.token_starts[index + 1]]
        tokens = [data.vocabulary[number] for number in ids.tolist()]
        canvas, drawn = self._paste(index, _nudges(tokens, rough, rng))
        if rough:
            em = log_uniform(rng, 12, 48)
        else:
            em = rng.uniform(15.5, 17.5) if rng.random() < 0.6 else log_uniform(rng, 15, 60)
        pixels = resize(capture(canvas, em, slope, rough, rng), size[1], size[0])
        boxes, points = targets(tokens, drawn, canvas.shape[1])
        height, width = canvas.shape
        for places in (boxes.reshape(-1, 2), points):
            places[:, 1] += slope * places[:, 0] - min(slope, 0) * width
            places *= size[1] / width, size[0] / (height + abs(slope) * width)
        return Sample(pixels, tokens, boxes, points)

    def _paste(
        self, index: int, nudges: list[tuple[int, int]]
    ) -> tuple[Array, list[list[int] | None]]:
        """Draw the marks, moved by their tokens' nudges, and return each token's box."""
        data, marks = self.data, slice(self.mark_starts[index], self.mark_starts[index + 1])
        top, left = self.corners[index].tolist()
        height, width = self.extents[index].tolist()
        canvas = np.zeros((height, width), np.uint8)
        boxes: list[list[int] | None] = [None] * len(nudges)
        columns = (array[marks].tolist() for array in (data.shapes, data.xs, data.ys, data.owners))
        for shape, x, y, owner in zip(*columns, strict=True):
            ink = self.bitmaps[shape]
            across, down = nudges[owner]
            x0 = min(max(x - left + across, 0), width - ink.shape[1])
            y0 = max(y - top + down, 0)
            x1, y1 = x0 + ink.shape[1], y0 + ink.shape[0]
            patch = canvas[y0:y1, x0:x1]
            np.maximum(patch, ink, out=patch)
            if box := boxes[owner]:
                box[:] = min(box[0], x0), min(box[1], y0), max(box[2], x1), max(box[3], y1)
            else:
                boxes[owner] = [x0, y0, x1, y1]
        return canvas, boxes[:-1]


def _nudges(tokens: list[str], rough: bool, rng: random.Random) -> list[tuple[int, int]]:
    """How far to move each token, and last the marks without one, as other typesetters would."""
    wobble = (2 if rough else 1) * (rng.random() < 0.5)
    across, down = (rng.choices(range(-wobble, wobble + 1), k=len(tokens) + 1) for _ in range(2))
    nudges = list(zip(across, down, strict=True))
    if rough and rng.random() < 0.4:
        stray = rng.randint(-11, 4), rng.randint(-7, 3)
        return [
            stray if token in _STRAYING else nudge
            for token, nudge in zip([*tokens, ""], nudges, strict=True)
        ]
    return nudges
