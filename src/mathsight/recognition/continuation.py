"""Reading on below a multi-line formula that the decoder ended early.

The decoder reads the end in the right margin, and can mistake any line's margin for the last one's.
"""

import numpy as np

from mathsight.imaging.scaling import MARGIN, Pixels, frame, framed_size
from mathsight.latex import tokens as tok
from mathsight.latex.grammar import State, accepts
from mathsight.latex.symbols import CLASSES, REL
from mathsight.recognition.coverage import INKED
from mathsight.recognition.model import Model
from mathsight.recognition.search import Beam, Reading, search
from mathsight.recognition.sight import Sight

_ALIGNED = r"\begin{aligned}"
_MULTILINE = {_ALIGNED: r"\end{aligned}", r"\begin{gathered}": r"\end{gathered}"}
_SLACK = 3
_PART_EMS, _LINE_GAP_EMS = (3, 9), 0.3


def read_on(model: Model, image: Pixels, reading: Reading) -> Reading:
    """Add whatever lines stand below a multi-line reading, past a blank gap."""
    bottom = 0
    while _is_multiline(reading.tokens):
        drawn = [token not in tok.STRUCTURAL for token in reading.tokens]
        bottom = max(round(reading.boxes[drawn, 3].max(initial=0)) - _SLACK, bottom)
        inked = image[bottom:].max(axis=1) > INKED
        starts = bottom + 1 + np.flatnonzero(inked[1:] & ~inked[:-1])
        if not len(starts):
            break
        rest = _first_lines(image[starts[0] - 1 : -MARGIN], model.em)
        below = search(Sight(model, frame(rest, framed_size(*rest.shape))), Beam(1, 0))
        if not below or tok.STRUCTURAL.issuperset(below[0].tokens):
            break
        boxes = below[0].boxes + np.tile((-MARGIN, starts[0] - 1 - MARGIN), 2)
        joined = _joined(reading, below[0]._replace(boxes=boxes))
        if not accepts(joined.tokens[:-1]):
            break
        reading, bottom = joined, starts[0]
    return reading


def _first_lines(image: Pixels, em: float) -> Pixels:
    """The top of a tall image, down to a wide gap, so that no part is encoded again and again."""
    least, most = (round(ems * em) for ems in _PART_EMS)
    inked = least + np.flatnonzero(image[least:most].max(axis=1) > INKED)
    if len(image) <= most or len(inked) < 2 or (gaps := np.diff(inked)).max() < _LINE_GAP_EMS * em:
        return image
    return image[: inked[gaps.argmax()] + 2]


def _is_multiline(tokens: list[str]) -> bool:
    """Whether a whole reading is one `aligned` or `gathered`."""
    return _MULTILINE.get(tokens[0]) == tokens[-2]


def _joined(above: Reading, below: Reading) -> Reading:
    """Both readings' lines in the environment of the first."""
    steps, added = (
        list(zip(r.tokens, r.probabilities, r.boxes, strict=True)) for r in (above, below)
    )
    added = added[1:-2] if _is_multiline(below.tokens) else added[:-1]
    corner = below.boxes[0]
    if above.tokens[0] == _ALIGNED and not _is_multiline(below.tokens):
        added.insert(_first_relation(below.tokens), (tok.CELL, 1.0, corner))
    tokens, probabilities, boxes = zip(
        *steps[:-2], (tok.ROW, 1.0, corner), *added, *steps[-2:], strict=True
    )
    # How likely the decoder found its early end, and which environment it chose below, is moot.
    moot = above.probabilities[-2:-1] + below.probabilities[:1] * _is_multiline(below.tokens)
    score = min(above.log_probability + below.log_probability - float(np.log(moot).sum()), 0)
    return Reading(list(tokens), list(probabilities), np.array(boxes), score)


def _first_relation(tokens: list[str]) -> int:
    """Where a line aligns: at its first relation outside any construct, or else at its start."""
    state = State()
    for index, token in enumerate(tokens):
        if not state.depth and CLASSES.get(token) == REL:
            return index
        state = state.after(token)
    return 0
