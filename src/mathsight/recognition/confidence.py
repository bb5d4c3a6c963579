"""The chance that an answer is right, from a logistic model whose weights are in `model.json`."""

import math
from collections.abc import Sequence

from mathsight.latex.spacing import SPACE_TOKENS
from mathsight.latex.symbols import SIZED
from mathsight.latex.tokens import COLUMNS
from mathsight.recognition.answers import Answer

_SHORT = 3
"""A reading of up to this many tokens is no surer than its support."""
_FORGIVEN = 1.3
"""Confidence is at most this, over one more than the letters of unread ink."""
_SPACING = {*SPACE_TOKENS, *COLUMNS}


def evidence(answer: Answer, answers: Sequence[Answer]) -> list[float]:
    """What speaks for or against one of the answers. New facts go last, for older models' sake."""
    support = min(max(answer.support, 1e-6), 1 - 1e-4)
    rival = max((other.support for other in answers if other is not answer), default=0)
    reading, _, scale, unread = answer.attempt
    steps = zip(reading.tokens, reading.probabilities, strict=True)
    hesitation = sum(math.sqrt(1 - chance) for token, chance in steps if token not in _SPACING)
    return [
        1.0,
        math.log(support / (1 - support)),
        math.log1p(unread),
        math.log(len(reading.tokens)),
        math.log((rival + 1e-3) / (support + 1e-3)),
        math.log(hesitation + 0.01),
        # Small type is enlarged.
        math.log(max(scale, 0.6)),
        # These often look like `\left` and `\right`.
        float(not SIZED.keys().isdisjoint(reading.tokens)),
        math.log1p(sum(token in SPACE_TOKENS for token in reading.tokens)),
    ]


def confidence(facts: Sequence[float], calibration: Sequence[float]) -> float:
    """The chance that the answer has the right symbols in the right places."""
    score = sum(fact * weight for fact, weight in zip(facts, calibration, strict=False))
    # The fit sees few very short readings, and few that leave much ink unread.
    _, odds, unread, length, *_ = facts
    if_short = (1 + math.exp(-odds)) ** -min(_SHORT / math.exp(length), 1)
    return min(1 / (1 + math.exp(-score)), if_short, _FORGIVEN * math.exp(-unread))
