"""How much ink a reading leaves unread, or reads twice."""

import numpy as np

from mathsight.imaging.scaling import Pixels
from mathsight.latex import symbols as sym
from mathsight.latex import tokens as tok
from mathsight.recognition.search import Reading

INKED = 0.3
"""The level above which a pixel of the model's input counts as ink."""
_SLACK = 2
_STROKE = 5
_SAME_PLACE = 2.0
# Constructs whose box goes around other tokens' ink, and so explains only its own edges.
_AROUND = {
    r"\sqrt{",
    r"\sqrt[",
    r"\boxed{",
    tok.TAG,
    *(n + "{" for n in sym.FRACTIONS if "binom" in n),
}
# An array's rules have no boxes.
_RULES = {tok.LINE, tok.LAST_RULE, *(token for token in tok.COLUMNS if "|" in token)}


def unread_ink(image: Pixels, reading: Reading, em: float) -> float:
    """The ink outside every token's box, in letters, and one for each symbol read twice."""
    left = image.copy()
    boxes = (reading.boxes + (-_SLACK, -_SLACK, _SLACK + 1, _SLACK + 1)).clip(0).astype(int)
    for token, (x0, y0, x1, y1) in zip(reading.tokens, boxes.tolist(), strict=True):
        if token in tok.STRUCTURAL:
            continue
        # A delimiter overshoots what it spans.
        tall = (y1 - y0) // 10
        patch = left[max(y0 - tall, 0) : y1 + tall, x0:x1]
        if token not in _AROUND:
            patch[:] = 0
            continue
        patch[: _STROKE + 2 * tall] = patch[:, : round(em)] = 0
        if not token.startswith(r"\sqrt"):
            patch[-_STROKE - tall :] = patch[:, -round(em) :] = 0
    if not _RULES.isdisjoint(reading.tokens):
        inked = image > INKED
        left[inked.mean(axis=1) > 0.4] = left[:, inked.mean(axis=0) > 0.5] = 0
    return letters_of_ink(left, em) + read_twice(reading)


def read_twice(reading: Reading) -> int:
    """How many symbols have the name and the place of an earlier one."""
    drawn = [n for n, token in enumerate(reading.tokens) if token in sym.CLASSES]
    centres = reading.boxes[drawn] @ np.array([0.5, 0.5j, 0.5, 0.5j])
    places: dict[str, list[complex]] = {}
    repeats = 0
    for number, centre in zip(drawn, centres.tolist(), strict=True):
        earlier = places.setdefault(reading.tokens[number], [])
        repeats += any(abs(centre - other) < _SAME_PLACE for other in earlier)
        earlier.append(centre)
    return repeats


def letters_of_ink(image: Pixels, em: float) -> float:
    """The amount of ink, in units of about one small letter."""
    return float(image[image > INKED].sum()) / (0.07 * em * em)
