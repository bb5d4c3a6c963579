"""An endless stream of batches of equal cost, each of samples of about one size."""

import math
import random
from collections import defaultdict
from collections.abc import Iterator
from itertools import cycle, islice
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.utils.data import IterableDataset, get_worker_info

from mathsight.imaging.scaling import CELL, MARGIN, frame, framed_size
from mathsight.latex.grammar import State
from mathsight.latex.tokens import END, STRUCTURAL
from mathsight.preparation.store import Array
from mathsight.training.augmentation import log_uniform
from mathsight.training.samples import Plan, Sample, Source

POSITION_JITTER = 2.0
_GAUGE_CROP, _GAUGE_RANGE = (64, 160), (0.4, 2.6)
_MOST_SAMPLES, _MOST_CROPS = 640, 12


class Batch(NamedTuple):
    """Images with (batch, steps) targets, and crops of known scale for the gauge."""

    images: Tensor
    """Ink as bytes, which are quick to pass between processes."""
    tokens: Tensor
    openers: Tensor
    anchors: Tensor
    real: Tensor
    """False where a step is padding."""
    named: Tensor
    """The flat indices of the real steps, and then of a few others to round their number."""
    places: Tensor | None
    boxes: Tensor | None
    crops: Tensor | None
    scales: Tensor | None

    @property
    def pixels(self) -> Tensor:
        """The images as the network takes them."""
        return self.images / 255

    def to(self, device: torch.device) -> Batch:
        """The same batch on a device."""
        return Batch._make(p if p is None else p.to(device, non_blocking=True) for p in self)


class _Drawn(NamedTuple):
    """What stays the same each time that a sample is shown."""

    ink: Array
    marks: Array
    """Each step's token, opener and anchor."""
    glyphs: Array
    """How many glyphs come before each step."""
    boxes: Array | None
    points: Array | None


class Batches(IterableDataset[Batch]):
    """Batches of about `pixels` pixels from weighted sources.

    Each sample is in `showings` batches of its size, at a new place in the frame each time.
    """

    def __init__(
        self,
        sources: dict[Source, float],
        vocabulary: list[str],
        em: float,
        pixels: int,
        seed: str,
        showings: int = 1,
    ) -> None:
        self.sources, self.weights = list(sources), list(sources.values())
        self.ids = {token: number for number, token in enumerate(vocabulary)} | {"": 0}
        self.em, self.pixels, self.seed, self.showings = em, pixels, seed, showings

    def __iter__(self) -> Iterator[Batch]:
        worker = get_worker_info()
        rng = random.Random(f"{self.seed}/{worker.id if worker else 0}")
        waiting: dict[tuple[int, int, bool], list[Plan]] = defaultdict(list)
        shown: dict[tuple[int, int, bool], list[_Drawn]] = defaultdict(list)
        while True:
            source = rng.choices(self.sources, self.weights)[0]
            plan = source.plan(self.em, rng, jitter=True)
            height, width = framed_size(plan.height, plan.width)
            height, width = _round_up(height, CELL, 8), _round_up(width, 4 * CELL, 8)
            key = height, width, source.has_positions
            waiting[key].append(plan)
            # Steps of the decoder make small images cost more than their pixels.
            size = min(max(round(self.pixels / ((height + 16) * width)), 1), _MOST_SAMPLES)
            if len(waiting[key]) * self.showings >= size:
                fresh = [self._encode(plan.draw()) for plan in waiting.pop(key)]
                samples = list(islice(cycle(fresh + shown[key]), size))
                shown[key] = samples[: size - len(fresh)]
                yield self._collate(samples, height, width, rng)

    def _encode(self, sample: Sample) -> _Drawn:
        states = [State()]
        for index, token in enumerate(sample.tokens):
            states.append(states[-1].after(token, index))
        marks = (
            [self.ids[token] for token in (*sample.tokens, END)],
            [self.ids[state.opener] for state in states],
            [state.anchor for state in states],
        )
        glyphs = np.cumsum([0] + [token not in STRUCTURAL for token in sample.tokens])
        ink = (sample.pixels * 255 + 0.5).astype(np.uint8)
        return _Drawn(ink, np.array(marks), glyphs, sample.boxes, sample.points)

    def _collate(self, samples: list[_Drawn], height: int, width: int, rng: random.Random) -> Batch:
        # Few distinct shapes let the CPU's matrix kernels be reused.
        shape = len(samples), _round_up(max(len(sample.glyphs) for sample in samples), 8, 8)
        images = np.zeros((len(samples), height, width), np.uint8)
        marks, real = np.zeros((3, *shape), np.int64), np.zeros(shape, bool)
        marks[2] = -1
        glyphs, corners = np.zeros(shape, np.int64), np.zeros((len(samples), 1, 2), np.float32)
        points, boxes = np.zeros((*shape, 2), np.float32), np.zeros((*shape, 4), np.float32)
        for row, sample in enumerate(samples):
            (tall, wide), steps = sample.ink.shape, slice(len(sample.glyphs))
            top = rng.randint(MARGIN - 3, height - tall - MARGIN + 1)
            left = rng.randint(MARGIN - 3, min(width - wide - 2 * MARGIN, MARGIN + CELL))
            images[row, top : top + tall, left : left + wide], corners[row] = (
                sample.ink,
                (left, top),
            )
            marks[:, row, steps], glyphs[row, steps] = sample.marks, sample.glyphs
            real[row, steps] = True
            if sample.points is not None:
                points[row, steps], boxes[row, steps] = sample.points, sample.boxes
        named = np.argsort(~real.ravel(), stable=True)[: -(-real.sum() // 128) * 128]
        points += corners + _jitter(glyphs, rng)
        limit = height // CELL - 1, width // CELL - 1
        places = np.rint((points[..., ::-1] - 0.5) / CELL).clip(0, limit).astype(np.int64)
        known = samples[0].points is not None
        positions = (places, boxes + np.tile(corners, 2)) if known else (None, None)
        arrays = images, *marks, real, named, *positions, *self._gauge_crops(rng)
        return Batch._make(None if part is None else torch.from_numpy(part) for part in arrays)

    def _gauge_crops(self, rng: random.Random) -> tuple[Array, Array] | tuple[None, None]:
        # Small sources count for more here, since lone symbols are the hardest to measure.
        weights = [
            w**0.5 * s.has_positions for s, w in zip(self.sources, self.weights, strict=True)
        ]
        if not any(weights):
            return None, None
        count = min(max(self.pixels // 70_000, 2), _MOST_CROPS)
        crops, scales = np.zeros((count, *_GAUGE_CROP), np.float32), np.zeros(count, np.float32)
        for row in range(count):
            scale = log_uniform(rng, *_GAUGE_RANGE) if row % 2 else log_uniform(rng, 0.7, 1.4)
            source = rng.choices(self.sources, weights)[0]
            pixels = np.pad(source.plan(self.em * scale, rng, jitter=False).draw().pixels, MARGIN)
            # Cut around a place that has ink.
            ys, xs = np.nonzero(pixels >= np.minimum(pixels.max(), 0.5))
            spot = rng.randrange(len(ys))
            top, left = (
                max(min(centre - side // 2, extent - side), 0)
                for centre, side, extent in zip(
                    (ys[spot], xs[spot]), _GAUGE_CROP, pixels.shape, strict=True
                )
            )
            crop = pixels[top : top + _GAUGE_CROP[0], left : left + _GAUGE_CROP[1]]
            crops[row], scales[row] = frame(crop, _GAUGE_CROP, 0, 0), math.log(scale)
        return crops, scales


def _round_up(size: int, step: int, steps: int) -> int:
    """Round up to a step that doubles whenever the size passes `steps` of them."""
    while size > step * steps * 1.5:
        step *= 2
    return -(-size // step) * step


def _jitter(glyphs: Array, rng: random.Random) -> Array:
    """Offsets for each step's point. Steps that point at one glyph mostly share theirs."""
    noise = np.random.default_rng(rng.getrandbits(32))
    offsets = noise.uniform(-POSITION_JITTER, POSITION_JITTER, (2, *glyphs.shape, 2))
    offsets *= np.where(noise.random((2, *glyphs.shape, 1)) < 0.03, 2.5, 1)
    shared = np.take_along_axis(offsets[1], glyphs[..., None], 1)
    return np.where(noise.random((*glyphs.shape, 1)) < 0.1, offsets[0], shared)
