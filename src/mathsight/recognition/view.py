"""The ink at one scale, and the readings made of it."""

import math
from collections.abc import Iterable
from typing import NamedTuple

from mathsight.errors import ImageError
from mathsight.imaging.ink import Ink
from mathsight.imaging.scaling import MARGIN
from mathsight.recognition.coverage import letters_of_ink, unread_ink
from mathsight.recognition.model import Array, Model
from mathsight.recognition.plausibility import is_fluent, is_prose
from mathsight.recognition.script import signs_of_hand
from mathsight.recognition.search import Beam, Reading, chance_of_first, search
from mathsight.recognition.sight import Sight
from mathsight.recognition.sizing import to_scale

UNREAD_PENALTY = 2.0
_BEAM = Beam(3, 3.0)
_MOST_UNREAD_SHARE = 0.5
_LARGEST_EM = 250
_MISSED = 0.15
"""This much unread ink, in letters, may be a symbol."""


class Attempt(NamedTuple):
    """A reading of the ink at one scale."""

    reading: Reading
    ink: Ink
    scale: float
    unread: float

    @property
    def weight(self) -> float:
        """The probability, less a penalty for ink that no token explains."""
        merit = self.reading.log_probability - UNREAD_PENALTY * math.log1p(self.unread)
        return math.exp(max(merit, -700))

    def source_boxes(self) -> Array:
        """The boxes in the pixels of the ink's source."""
        return self.ink.to_source((self.reading.boxes - MARGIN) / self.scale)

    def at_scale(self, scale: float) -> Reading:
        """The reading, with its boxes where a view of the ink's source at `scale` has them."""
        return self.reading._replace(boxes=self.source_boxes() * scale + MARGIN)


class View:
    """The ink at one scale, encoded, with the different readings made of it so far."""

    def __init__(self, model: Model, ink: Ink, scale: float) -> None:
        self.model, self.ink, self.scale = model, ink, scale
        self.image = to_scale(ink.image, scale, model.em)
        self.sight = Sight(model, self.image)
        self.attempts: list[Attempt] = []

    def read(self, cut: bool = False) -> View:
        """Search, and keep the readings in place of any earlier ones."""
        self.attempts = [
            Attempt(reading, self.ink, self.scale, unread_ink(self.image, reading, self.model.em))
            for reading in search(self.sight, _BEAM, cut)
        ] or self.attempts
        return self

    def opens_with(self, tokens: Iterable[str]) -> float:
        """The chance that the first token is one of these, which needs no reading."""
        return chance_of_first(self.sight, tokens)

    def refuse_prose(self) -> None:
        """Raise `ImageError` if a reading is of running text."""
        if any(is_prose(attempt.reading) for attempt in self.attempts):
            raise ImageError("this is running text; crop the image to one formula")

    def misses_ink(self) -> bool:
        """Whether every reading leaves something unread."""
        return all(attempt.unread > _MISSED for attempt in self.attempts)

    def is_formula(self) -> bool:
        """Whether some reading is fluent and explains most of the ink."""
        em = self.model.em
        most_unread = _MOST_UNREAD_SHARE * letters_of_ink(self.image, em)
        may_be_scene = not self.ink.on_flat or em / self.scale > _LARGEST_EM
        return any(
            attempt.unread < most_unread and is_fluent(attempt.reading, may_be_scene)
            for attempt in self.attempts
        )

    def signs_of_hand(self) -> Array:
        """What the model's probe for handwriting weighs."""
        best = self.attempts[0].reading if self.attempts else None
        return signs_of_hand(self.image, self.sight.features, best)

    def looks_handwritten(self) -> bool:
        """The probe's verdict, if the model has one."""
        probe = self.model.manifest.hand_probe
        return bool(probe) and bool(self.signs_of_hand() @ probe > 0)
