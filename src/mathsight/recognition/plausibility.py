"""Whether a reading is of a formula at all. The decoder finds some symbols in any picture."""

import math

from mathsight.latex.symbols import UPRIGHT
from mathsight.latex.tokens import STRUCTURAL
from mathsight.recognition.search import Reading

_PROSE_LETTERS = 60
_SURPRISE, _SURPRISE_IN_SCENE = 0.6, 0.25
"""The most negative log-probability for each symbol."""
_FEW = 3
_LEAST_FOR_FEW_IN_SCENE = 0.9


def is_fluent(reading: Reading, may_be_scene: bool) -> bool:
    """More is asked of what may be a photograph, in which any blob passes for one symbol."""
    symbols, surprise = len(_drawn(reading)), -reading.log_probability
    if not may_be_scene:
        return surprise < _SURPRISE * (symbols + 2)
    if symbols <= _FEW:
        return surprise < -math.log(_LEAST_FOR_FEW_IN_SCENE)
    return surprise < _SURPRISE_IN_SCENE * symbols


def is_prose(reading: Reading) -> bool:
    """Whether it is many upright letters and little else."""
    drawn = _drawn(reading)
    return sum(token in UPRIGHT for token in drawn) > max(_PROSE_LETTERS, 0.85 * len(drawn))


def _drawn(reading: Reading) -> list[str]:
    return [token for token in reading.tokens if token not in STRUCTURAL]
