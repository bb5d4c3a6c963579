"""The chance that an answer is right, from a logistic model whose weights are in `model.json`."""

import math
from collections.abc import Sequence

from mathsight.latex.spacing import SPACE_TOKENS
from mathsight.latex.symbols import SIZED
from mathsight.latex.tokens import COLUMNS
from mathsight.recognition.answers import Answer
from mathsight.recognition.model import Model
from mathsight.recognition.signs import signs_of

FACTS = 9
"""How many `evidence` gives before a critic's verdict."""
VERDICT_ALONE = (0.0,) * FACTS + (1.0,)
_SHORT = 3
"""A reading of up to this many tokens is no surer than its support."""
_FORGIVEN = 1.3
"""Without a critic, confidence is at most this, over one more than the letters of unread ink."""
_TOO_MUCH_UNREAD = 1.6
"""From this many letters of unread ink, an answer is doubtful."""
_SPACING = {*SPACE_TOKENS, *COLUMNS}


def evidence(answer: Answer, answers: Sequence[Answer], model: Model) -> list[float]:
    """What speaks for or against one of the answers. Stored models depend on the order."""
    support = min(max(answer.support, 1e-6), 1 - 1e-4)
    rival = max((other.support for other in answers if other is not answer), default=0)
    reading, _, scale, unread = answer.attempt
    steps = zip(reading.tokens, reading.probabilities, strict=True)
    hesitation = sum(math.sqrt(1 - chance) for token, chance in steps if token not in _SPACING)
    facts = [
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
    if model.manifest.critic:
        facts.append(model.criticise(*signs_of(answer.attempt, model), facts))
    return facts


def confidence(facts: Sequence[float], calibration: Sequence[float]) -> float:
    """The chance that the answer has the right symbols in the right places."""
    score = sum(fact * weight for fact, weight in zip(facts, calibration, strict=False))
    chance = 1 / (1 + math.exp(-score))
    # A fit sees few very short readings, and few that leave much ink unread.
    _, odds, unread, length, *_ = facts
    support, tokens = 1 / (1 + math.exp(-odds)), round(math.exp(length))
    if len(facts) == FACTS:
        return min(chance, math.pow(support, min(_SHORT / tokens, 1)), _FORGIVEN / math.exp(unread))
    # A critic has seen enough of the milder cases.
    if_unread = 0.5 * (_TOO_MUCH_UNREAD / max(math.expm1(unread), 1)) ** 2
    return min(chance, support if tokens <= _SHORT else 1, if_unread)
