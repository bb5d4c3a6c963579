"""Bringing ink to the size of type that a model reads."""

import math

from PIL import Image

from mathsight.errors import ImageError
from mathsight.imaging.ink import Ink
from mathsight.imaging.scaling import MARGIN, Pixels, frame, framed_size, resize
from mathsight.recognition.model import Model

MAX_SQUARE_EMS = 4000
_STROKES_PER_EM = 26
_EMS_TALL = 1.8
_PIXEL_BLUR = 0.75
"""How much pixels themselves widen a stroke."""
_WINDOW_EMS = 8, 32
_ENLARGEMENT_LIMIT = 4.0


def find_scale(model: Model, ink: Ink) -> float:
    """The factor that brings ink to the model's em: guessed from its strokes, then gauged."""
    stroke = math.sqrt(max(ink.stroke**2 - _PIXEL_BLUR**2, 0.5))
    em = stroke * _STROKES_PER_EM
    if model.manifest.handwriting:
        # A pen may be of any width, so the ink's height counts too.
        em = math.sqrt(em * max(ink.image.height, ink.image.width / 25) / _EMS_TALL)
    scale = model.em / em
    for _ in range(3):
        excess = model.gauge(_window(ink.image, scale, model.em))
        scale = min(scale / excess, _ENLARGEMENT_LIMIT)
        if 0.85 < excess < 1.18:
            break
    return scale


def _window(ink: Image.Image, scale: float, em: float) -> Pixels:
    """A part of the ink, scaled, that is enough to gauge it by."""
    height, width = (round(ems * em / scale) for ems in _WINDOW_EMS)
    top = max(ink.height - height, 0) // 2
    band = ink.crop((0, top, ink.width, min(top + height, ink.height)))
    part = band if band.getbbox() else ink.crop((0, 0, ink.width, height))
    left = (part.getbbox() or (0,))[0] if ink.width > width else 0
    return to_scale(part.crop((left, 0, min(left + width, ink.width), part.height)), scale, em)


def to_scale(ink: Image.Image, scale: float, em: float) -> Pixels:
    """Scale ink and frame it with margins, as the network expects."""
    width, height = ink.width * scale, ink.height * scale
    if (width + MARGIN) * (height + MARGIN) > MAX_SQUARE_EMS * em * em:
        raise ImageError("there is too much in the image for one formula; crop it to the formula")
    pixels = resize(ink, width, height)
    return frame(pixels, framed_size(*pixels.shape))
