"""An image as the decoder sees it, with a second look wherever the first leaves doubt.

Many misreadings come from how a glyph falls on the grid of cells. The second look is at the image
moved a little against the grid, and costs one more step of the decoder, not one more reading.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from mathsight.imaging.scaling import CELL, Pixels
from mathsight.recognition.model import Array, Model

_CLEAR = 0.85
"""A token of this probability needs no second look."""
_SHIFT = 3


class Look(NamedTuple):
    """What the decoder makes of the next token: by reading and token, then by reading and cell."""

    totals: Array
    joint: Array
    places: Array
    boxes: Array
    contexts: Array


class Sight:
    """One encoded image."""

    def __init__(self, model: Model, image: Pixels) -> None:
        self.model, self.image = model, image
        self.memory = model.encode(image)
        self.features = self.memory["features"][0]

    @cached_property
    def _shifted(self) -> dict[str, Array]:
        return self.model.encode(np.roll(self.image, _SHIFT, (0, 1)))

    def look(self, state: dict[str, Array]) -> tuple[Look, list[Array]]:
        """Take a step for some readings, best first. Also give their next `h`, `c`, `visited`."""
        outputs = self.model.step(self.memory | state)
        first = Look(np.add.reduce(outputs[0], 1, initial=1e-30), *outputs[:4])
        if first.totals.item(first.totals[0].argmax()) > _CLEAR:
            return first, outputs[4:]
        joint, places, boxes, contexts, *_ = self.model.step(self._shifted | state)
        second = joint, places, np.arcsinh(np.sinh(boxes) - _SHIFT / CELL), contexts
        joint, *rest = (np.concatenate(pair, 1) for pair in zip(first[1:], second, strict=True))
        return Look(joint.sum(axis=1, initial=1e-30) / 2, joint, *rest), outputs[4:]
