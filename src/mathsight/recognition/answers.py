"""From attempts to answers: pooling those that look alike, and stacking those of parts."""

import math
from collections import defaultdict
from collections.abc import Hashable
from typing import NamedTuple

from mathsight.latex.grammar import accepts
from mathsight.latex.tokens import STRUCTURAL
from mathsight.recognition.derivations import STACKS, joined
from mathsight.recognition.likeness import appearance
from mathsight.recognition.plausibility import is_prose
from mathsight.recognition.view import Attempt, View

_MOST_STACKED = 4


class Answer(NamedTuple):
    """The best of the attempts that look alike, and their mean weight per scale."""

    attempt: Attempt
    support: float
    tag: str | None = None
    """The equation numbers in a margin, which the attempts did not see."""
    is_handwritten: bool = False
    """Whether a model of print has taken the ink for handwriting."""


def support(views: list[View]) -> float:
    """That of the best answer."""
    return max((answer.support for answer in pool(views)), default=0)


def pool(views: list[View]) -> list[Answer]:
    """The answers that the views' attempts give, best first."""
    attempts = [attempt for view in views for attempt in view.attempts]
    groups: dict[Hashable, list[Attempt]] = defaultdict(list)
    weights: dict[tuple[str, ...], float] = defaultdict(float)
    for attempt in attempts:
        groups[len(attempts) > 1 and appearance(attempt.reading.tokens)].append(attempt)
        weights[tuple(attempt.reading.tokens)] += attempt.weight
    answers = [
        Answer(
            max(
                group, key=lambda attempt: (weights[tuple(attempt.reading.tokens)], attempt.weight)
            ),
            sum(attempt.weight for attempt in group) / len(views),
        )
        for group in groups.values()
    ]
    return sorted(answers, key=lambda answer: -answer.support)


def stacked(view: View, parts: list[list[Answer]]) -> list[Answer]:
    """The answers for a view from those for its parts: all the best, then with one runner-up."""
    best = [answers[0] for answers in parts]
    choices = [best] + [
        [*best[:number], answers[1], *best[number + 1 :]]
        for number, answers in enumerate(parts)
        if len(answers) > 1
    ]
    choices.sort(key=lambda choice: -math.prod(answer.support for answer in choice))
    found, is_stack = [], view.opens_with(STACKS)
    for choice in choices[:_MOST_STACKED]:
        readings = [answer.attempt.at_scale(view.scale) for answer in choice]
        if any(STRUCTURAL.issuperset(reading.tokens) for reading in readings):
            break
        reading = joined(readings, view.model.em)
        if not accepts(reading.tokens[:-1]) or is_prose(reading):
            break
        attempt = Attempt(reading, view.ink, view.scale, sum(a.attempt.unread for a in choice))
        chance = is_stack * math.prod(answer.support for answer in choice)
        found.append(Answer(attempt, chance, is_handwritten=all(a.is_handwritten for a in choice)))
    return found
