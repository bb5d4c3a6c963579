"""Reading the ink as often as doubt demands, and pooling what the readings say."""

import math
from collections import defaultdict
from collections.abc import Hashable
from itertools import islice
from typing import NamedTuple

from mathsight.errors import ImageError
from mathsight.imaging.ink import Ink, is_line_work, levelled, thickened
from mathsight.imaging.ruling import without_ruling
from mathsight.recognition.columns import align_columns
from mathsight.recognition.gaps import measure_gaps, tighten_scripts
from mathsight.recognition.likeness import appearance
from mathsight.recognition.margins import split_tags, text_lines, trim_tips
from mathsight.recognition.model import Model
from mathsight.recognition.script import HINT
from mathsight.recognition.sizing import find_scale
from mathsight.recognition.view import Attempt, View

_RETRY_SCALES, _HAND_RETRY_SCALES = (1.06,), (1.14, 0.88)
PEN = 0.07
"""Finer handwriting is thickened to this many ems."""
SURE, _SURE_TOKENS = 0.6, 25
"""An answer with this much support for every so many tokens ends the search."""
_CLEARLY_BETTER = 1.5
_PAGE_EMS, _SAMPLED_LINES = 800, 6
# With no neighbour to go by, the gauge may take a small letter for a capital.
_LONE_EMS, _SMALL_TO_CAPITAL, _SURE_ALONE = 1.6, 0.53, 0.97


class Answer(NamedTuple):
    """The best of the attempts that look alike, and their mean weight per scale."""

    attempt: Attempt
    support: float
    tag: str | None = None
    """The equation numbers in a margin, which the attempts did not see."""
    is_handwritten: bool = False
    """Whether a model of print has taken the ink for handwriting."""


def find_answers(model: Model, ink: Ink) -> list[Answer]:
    """The answers, best first.

    While unsure, try the ink turned level, and neighbouring scales.
    """
    scale = find_scale(model, ink)
    if model.manifest.handwriting and (thick := thickened(ink, PEN * model.em / scale)) is not ink:
        ink, scale = thick, find_scale(model, thick)
    # A few lines tell a page of prose far sooner than a reading of all of it.
    if math.prod(ink.image.size) * scale**2 > _PAGE_EMS * model.em**2:
        for line in islice(text_lines(model, ink, scale), _SAMPLED_LINES):
            View(model, line, scale).read().refuse_prose()
    ink, tag = split_tags(model, trim_tips(model, ink, scale), scale)
    view = View(model, ink, scale).read()
    if max(ink.image.size) * scale < _LONE_EMS * model.em and _support([view]) < _SURE_ALONE:
        smaller = View(model, ink, scale * _SMALL_TO_CAPITAL).read()
        view = max(view, smaller, key=lambda view: _support([view]))
    if _support([view]) < SURE and (level := levelled(ink)):
        other = View(model, level, find_scale(model, level)).read()
        view = other if _support([other]) > _CLEARLY_BETTER * _support([view]) else view
    view.refuse_prose()
    by_hand = view.looks_handwritten()
    # Scrawl is read with little fluency, but its thin lines tell it from a photograph.
    unruled = ink._replace(image=without_ruling(ink.image)) if by_hand else ink
    is_scrawl = (by_hand or model.manifest.handwriting) and is_line_work(unruled)
    if by_hand and is_scrawl:
        views = [view if view.attempts else view.read(cut=True)]
    else:
        views = _retried(view)
    if not any(view.is_formula() or (is_scrawl and view.attempts) for view in views):
        raise ImageError(
            "no formula was found; if this is a page or a photograph, crop it to one formula"
            + f"; {HINT}" * by_hand
        )
    return [Answer(_mended(a.attempt, model.em), a.support, tag, by_hand) for a in _pool(views)]


def _retried(view: View) -> list[View]:
    """The view, and while unsure those at neighbouring scales."""
    model, views = view.model, [view]
    # A reading of a formula may derail, but a page of something else is not worth more search.
    if view.image.size > _PAGE_EMS * model.em**2 and not view.is_formula():
        return views
    # Small doubts add up over a long formula, and another reading would have as many.
    tokens = 0 if view.misses_ink() else len(view.attempts[0].reading.tokens)
    enough = SURE ** max(tokens / _SURE_TOKENS, 1)
    for factor in _HAND_RETRY_SCALES if model.manifest.handwriting else _RETRY_SCALES:
        if _support(views) < enough:
            views.append(View(model, view.ink, view.scale * factor).read())
    return views


def _mended(attempt: Attempt, em: float) -> Attempt:
    reading = tighten_scripts(measure_gaps(align_columns(attempt.reading), em))
    return attempt._replace(reading=reading)


def _support(views: list[View]) -> float:
    return max((answer.support for answer in _pool(views)), default=0)


def _pool(views: list[View]) -> list[Answer]:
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
