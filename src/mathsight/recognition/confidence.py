"""The chance that an answer is right, from a logistic model whose weights are in `model.json`."""

import math
from collections.abc import Sequence

from mathsight.recognition.attempts import Answer


def evidence(answer: Answer) -> list[float]:
    """A constant, the log-odds of the answer's support, its unread ink and its length."""
    support = min(max(answer.support, 1e-6), 1 - 1e-4)
    attempt = answer.attempt
    odds = support / (1 - support)
    return [1.0, math.log(odds), math.log1p(attempt.unread), math.log(len(attempt.reading.tokens))]


def confidence(answer: Answer, calibration: Sequence[float]) -> float:
    """The chance that the answer has the right symbols in the right places."""
    score = sum(fact * weight for fact, weight in zip(evidence(answer), calibration, strict=True))
    return 1 / (1 + math.exp(-score))
