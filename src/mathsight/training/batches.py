"""An endless stream of batches of equal cost, each of samples of about one size."""

import math
import random
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.utils.data import IterableDataset, get_worker_info

from mathsight.imaging.scaling import CELL, MARGIN, frame, framed_size
from mathsight.latex.grammar import State
from mathsight.latex.tokens import END, STRUCTURAL
from mathsight.training.augmentation import log_uniform
from mathsight.training.samples import Plan, Sample, Source

POSITION_JITTER = 2.0
_GAUGE_CROP, _GAUGE_RANGE = (64, 160), (0.4, 2.6)


class Batch(NamedTuple):
    """Images with (batch, steps) targets, and crops of known scale for the gauge."""

    images: Tensor
    tokens: Tensor
    real: Tensor
    """False where a step is padding."""
    openers: Tensor
    anchors: Tensor
    places: Tensor | None
    boxes: Tensor | None
    crops: Tensor | None
    scales: Tensor | None

    def to(self, device: torch.device) -> "Batch":
        """The same batch on a device."""
        return Batch._make(part if part is None else part.to(device) for part in self)


class Batches(IterableDataset[Batch]):
    """Batches of about `pixels` pixels from weighted sources."""

    def __init__(
        self, sources: dict[Source, float], vocabulary: list[str], em: float, pixels: int, seed: str
    ) -> None:
        self.sources, self.weights = list(sources), list(sources.values())
        self.ids = {token: number for number, token in enumerate(vocabulary)} | {"": 0}
        self.em, self.pixels, self.seed = em, pixels, seed

    def __iter__(self) -> Iterator[Batch]:
        worker = get_worker_info()
        rng = random.Random(f"{self.seed}/{worker.id if worker else 0}")
        waiting: dict[tuple[int, int, bool], list[Plan]] = defaultdict(list)
        while True:
            source = rng.choices(self.sources, self.weights)[0]
            plan = source.plan(self.em, rng, jitter=True)
            height, width = framed_size(plan.height, plan.width)
            height, width = _round_up(height, CELL, 8), _round_up(width, 4 * CELL, 8)
            key = height, width, source.has_positions
            waiting[key].append(plan)
            # Steps of the decoder make small images cost more than their pixels.
            if (len(waiting[key]) + 0.5) * (height + 16) * width >= self.pixels:
                yield self._collate([plan.draw() for plan in waiting.pop(key)], height, width, rng)

    def _collate(self, samples: list[Sample], height: int, width: int, rng: random.Random) -> Batch:
        # Few distinct shapes let the CPU's matrix kernels be reused.
        shape = len(samples), _round_up(max(len(sample.tokens) for sample in samples) + 1, 8, 8)
        tokens, openers = np.zeros(shape, np.int64), np.zeros(shape, np.int64)
        anchors, real = np.full(shape, -1, np.int64), np.zeros(shape, bool)
        places, boxes = np.zeros((*shape, 2), np.int64), np.zeros((*shape, 4), np.float32)
        noise = np.random.default_rng(rng.getrandbits(32))
        images = []
        for row, sample in enumerate(samples):
            spare_rows, spare_columns = height - len(sample.pixels), width - sample.pixels.shape[1]
            top = rng.randint(MARGIN - 3, spare_rows - MARGIN + 1)
            left = rng.randint(MARGIN - 3, min(spare_columns - 2 * MARGIN, MARGIN + CELL))
            images.append(frame(sample.pixels, (height, width), top, left))
            states = [State()]
            for index, token in enumerate(sample.tokens):
                states.append(states[-1].after(token, index))
            steps = row, slice(len(states))
            real[steps] = True
            tokens[steps] = [self.ids[token] for token in (*sample.tokens, END)]
            openers[steps] = [self.ids[state.opener] for state in states]
            anchors[steps] = [state.anchor for state in states]
            if sample.points is not None and sample.boxes is not None:
                points = sample.points + (left, top) + _jitter(sample.tokens, noise)
                limit = height // CELL - 1, width // CELL - 1
                places[steps] = np.rint((points[:, ::-1] - 0.5) / CELL).clip(0, limit)
                boxes[steps] = sample.boxes + (left, top, left, top)
        known = samples[0].points is not None
        arrays = (
            np.stack(images),
            tokens,
            real,
            openers,
            anchors,
            *((places, boxes) if known else (None, None)),
        )
        crops = self._gauge_crops(rng)
        return Batch._make(
            None if part is None else torch.from_numpy(part) for part in (*arrays, *crops)
        )

    def _gauge_crops(self, rng: random.Random) -> tuple[np.ndarray, np.ndarray] | tuple[None, None]:
        # Small sources count for more here, since lone symbols are the hardest to measure.
        weights = [
            w**0.5 * s.has_positions for s, w in zip(self.sources, self.weights, strict=True)
        ]
        if not any(weights):
            return None, None
        count = max(self.pixels // 70_000, 2)
        crops, scales = np.zeros((count, *_GAUGE_CROP), np.float32), np.zeros(count, np.float32)
        for row in range(count):
            scale = log_uniform(rng, *_GAUGE_RANGE) if row % 2 else log_uniform(rng, 0.7, 1.4)
            source = rng.choices(self.sources, weights)[0]
            pixels = np.pad(source.plan(self.em * scale, rng, jitter=False).draw().pixels, MARGIN)
            # Cut around a place that has ink.
            ys, xs = np.nonzero(pixels >= min(pixels.max(), 0.5))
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


def _jitter(tokens: list[str], noise: np.random.Generator) -> np.ndarray:
    """Offsets for each step's point. Steps that point at one glyph mostly share theirs."""
    glyph = np.cumsum([0] + [token not in STRUCTURAL for token in tokens])
    offsets = noise.uniform(-POSITION_JITTER, POSITION_JITTER, (2, len(glyph), 2))
    offsets *= np.where(noise.random((2, len(glyph), 1)) < 0.03, 2.5, 1)
    alone = noise.random(len(glyph)) < 0.1
    shared: np.ndarray = offsets[1][glyph]
    shared[alone] = offsets[0][alone]
    return shared
