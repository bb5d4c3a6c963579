"""How much ink a reading leaves unread."""

from mathsight.imaging.scaling import Pixels
from mathsight.latex import symbols as sym
from mathsight.latex import tokens as tok
from mathsight.recognition.search import Reading

_SLACK = 2
_STROKE = 5
# Constructs whose box goes around other tokens' ink, and so explains only its own edges.
_AROUND = {
    r"\sqrt{",
    r"\sqrt[",
    r"\boxed{",
    tok.TAG,
    *(n + "{" for n in sym.FRACTIONS if "binom" in n),
}


def unread_ink(image: Pixels, reading: Reading, em: float) -> float:
    """The ink outside every token's box, in letters."""
    left = image.copy()
    boxes = (reading.boxes + (-_SLACK, -_SLACK, _SLACK + 1, _SLACK + 1)).clip(0).astype(int)
    for token, (x0, y0, x1, y1) in zip(reading.tokens, boxes.tolist(), strict=True):
        if token in tok.STRUCTURAL:
            continue
        # The far end of a long box is only roughly known.
        wide, tall = (x1 - x0) // 8, (y1 - y0) // 12
        patch = left[max(y0 - tall, 0) : y1 + tall, x0 : x1 + wide]
        if token in _AROUND:
            patch[: _STROKE + tall] = patch[:, : round(em)] = 0
            patch[:, -round(em) - wide :] *= not token.startswith(r"\sqrt")
        else:
            patch[:] = 0
    return letters_of_ink(left, em)


def letters_of_ink(image: Pixels, em: float) -> float:
    """The amount of ink, in units of about one small letter."""
    return float(image[image > 0.3].sum()) / (0.07 * em * em)
