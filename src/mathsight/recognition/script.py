"""The signs by which a model of print can tell, at no further cost, that ink is handwritten."""

import math

import numpy as np

from mathsight.imaging.scaling import CELL, Pixels
from mathsight.recognition.model import Array
from mathsight.recognition.search import Reading

HINT = "if it is handwritten, read it with the model 'handwritten' (--model handwritten)"
MOST_CONFIDENCE = 0.3
"""For what such a model reads in handwriting."""


def signs_of_hand(image: Pixels, features: Array, reading: Reading | None) -> Array:
    """The mean and the mean size of the inked cells' features, and how hard the reading was."""
    rows, _, depth = features.shape
    ink = image.reshape(rows, CELL, -1).sum(axis=1).reshape(-1, CELL).sum(axis=1)
    inked = np.flatnonzero(ink > 1)
    cells, shares = features.reshape(-1, depth)[inked], ink[inked] / np.maximum(ink.sum(), 1)
    surprise = -reading.log_probability / len(reading.tokens) if reading else 1
    hardness = math.log(max(surprise, 0) + 0.01)
    return np.concatenate([shares @ cells, shares @ np.abs(cells), [hardness, 1]])
