"""Measuring how far a line of mathematics is from level."""

import math

import numpy as np
from PIL import Image

_SLOPES = np.linspace(-0.064, 0.064, 33)
_STRIPS = 24
_SHORTEST_IN_STROKES = 90
_CLEAR_GAIN = 1.1


def tilt(ink: Image.Image, stroke: float) -> float:
    """The angle in degrees to turn ink anticlockwise so that its baselines and bars line up.

    It is zero for a short formula or a slight tilt, which the network reads as they are.
    """
    if ink.width < _SHORTEST_IN_STROKES * stroke:
        return 0.0
    height = max(round(ink.height / max(stroke / 1.5, 1)), 2)
    strips = np.asarray(ink.resize((_STRIPS, height), Image.Resampling.BOX), np.float32)
    edges = np.diff(strips, axis=0, prepend=0, append=0)
    centres = (np.arange(_STRIPS) + 0.5 - _STRIPS / 2) * ink.width / _STRIPS * height / ink.height
    # Shifting in the frequency domain does not blur, which would favour no shift at all.
    length = len(edges) + math.ceil(2 * _SLOPES[-1] * centres[-1])
    spectra = np.fft.rfft(edges, length, axis=0)
    turns = 2j * np.pi * np.fft.rfftfreq(length)[:, None] * centres
    phases, step = spectra * np.exp(turns * _SLOPES[0]), np.exp(turns * (_SLOPES[1] - _SLOPES[0]))
    sharpness = []
    for _ in _SLOPES:
        sharpness.append(np.linalg.norm(phases.sum(axis=1)) ** 2)
        phases *= step
    best = int(np.argmax(sharpness))
    if sharpness[best] < _CLEAR_GAIN * sharpness[len(_SLOPES) // 2] or abs(_SLOPES[best]) < 0.006:
        return 0.0
    return math.degrees(math.atan(_SLOPES[best]))
