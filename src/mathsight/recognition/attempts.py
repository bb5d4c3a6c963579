"""Reading the ink as often as doubt demands."""

import math
from itertools import islice

from mathsight.errors import ImageError
from mathsight.imaging.ink import Ink, is_dust, is_line_work, levelled, thickened
from mathsight.imaging.lines import split_lines
from mathsight.imaging.ruling import without_ruling
from mathsight.recognition.alignment import DERIVATIONS
from mathsight.recognition.answers import Answer, pool, stacked, support
from mathsight.recognition.columns import align_columns, merge_columns
from mathsight.recognition.derivations import align_lines
from mathsight.recognition.gaps import measure_gaps, tighten_scripts
from mathsight.recognition.margins import split_tags, text_lines, trim_tips
from mathsight.recognition.model import Model
from mathsight.recognition.script import HINT
from mathsight.recognition.sizing import find_scale
from mathsight.recognition.view import Attempt, View

_RETRY_SCALES, _HAND_RETRY_SCALES = (1.12,), (1.14, 0.88)
_PEN = 0.07
"""Finer handwriting is thickened to this many ems."""
_SURE, _SURE_TOKENS = 0.6, 25
"""An answer with this much support for every so many tokens ends the search."""
_CLEARLY_BETTER = 1.5
_LOST_LINE = 1.5
"""This many letters of unread ink may be a line."""
_TALL_EMS = 10
_PAGE_EMS, _SAMPLED_LINES = 800, 6
# With no neighbour to go by, the gauge may take a small letter for a capital.
_LONE_WIDTH, _LONE_HEIGHT, _SMALL_TO_CAPITAL = 1.6, 2.0, 0.53


def find_answers(model: Model, ink: Ink) -> list[Answer]:
    """The answers, best first.

    A tall derivation is read in parts. While unsure, try the ink turned level, and other scales.
    """
    if is_dust(ink):
        raise ImageError("no formula was found; the image shows only specks")
    scale = find_scale(model, ink)
    if model.manifest.handwriting and (thick := thickened(ink, _PEN * model.em / scale)) is not ink:
        ink, scale = thick, find_scale(model, thick)
    # A few lines tell a page of prose far sooner than a reading of all of it.
    if math.prod(ink.image.size) * scale**2 > _PAGE_EMS * model.em**2:
        for line in islice(text_lines(model, ink, scale), _SAMPLED_LINES):
            View(model, line, scale).read().refuse_prose()
    ink, tag = split_tags(model, trim_tips(model, ink, scale), scale)
    view = View(model, ink, scale)
    is_tall = ink.image.height * scale > _TALL_EMS * model.em
    answers = _in_parts(view) if is_tall and view.opens_with(DERIVATIONS) > 0.5 else []
    return [
        answer._replace(attempt=_mended(answer.attempt, model.em), tag=tag)
        for answer in answers or _whole(view)
    ]


def _whole(view: View) -> list[Answer]:
    """The answers from reading a view in one go, or in parts if that leaves lines unread."""
    model, ink, scale = view.read().model, view.ink, view.scale
    width, height = (side * scale / model.em for side in ink.image.size)
    if width < _LONE_WIDTH and height < _LONE_HEIGHT:
        smaller = View(model, ink, scale * _SMALL_TO_CAPITAL).read()
        view = max(view, smaller, key=lambda view: support([view]))
    if support([view]) < _SURE and (level := levelled(ink)):
        other = View(model, level, find_scale(model, level)).read()
        view = other if support([other]) > _CLEARLY_BETTER * support([view]) else view
    view.refuse_prose()
    by_hand = view.looks_handwritten()
    # Scrawl is read with little fluency, but its thin lines tell it from a photograph.
    unruled = ink._replace(image=without_ruling(ink.image)) if by_hand else ink
    is_scrawl = (by_hand or model.manifest.handwriting) and is_line_work(unruled)
    if by_hand and is_scrawl:
        views = [view if view.attempts else view.read(cut=True)]
    else:
        views = _retried(view)
    is_found = any(view.is_formula() or (is_scrawl and view.attempts) for view in views)
    answers = [answer._replace(is_handwritten=by_hand) for answer in pool(views) if is_found]
    unread = answers[0].attempt.unread if answers else math.inf
    if unread > _LOST_LINE and not by_hand and view.ink.on_flat:
        parted = _in_parts(view)
        if parted and parted[0].attempt.unread < unread - _LOST_LINE:
            return parted
    if not answers:
        raise ImageError(
            "no formula was found; if this is a page or a photograph, crop it to one formula"
            + f"; {HINT}" * by_hand
        )
    return answers


def _in_parts(view: View) -> list[Answer]:
    """The answers from reading a few lines at a time, or none if some part is no formula.

    The decoder loses its place among many lines, and each step costs time for all of them.
    """
    model, scale = view.model, view.scale
    parts = split_lines(view.ink, model.em / scale)
    if len(parts) < 2:
        return []
    try:
        return stacked(view, [_whole(View(model, part, scale)) for part in parts])
    except ImageError:
        return []


def _retried(view: View) -> list[View]:
    """The view, and while unsure those at neighbouring scales."""
    model, views = view.model, [view]
    # A reading of a formula may derail, but a page of something else is not worth more search.
    if view.image.size > _PAGE_EMS * model.em**2 and not view.is_formula():
        return views
    # Small doubts add up over a long formula, and another reading would have as many.
    tokens = 0 if view.misses_ink() else len(view.attempts[0].reading.tokens)
    enough = _SURE ** max(tokens / _SURE_TOKENS, 1)
    for factor in _HAND_RETRY_SCALES if model.manifest.handwriting else _RETRY_SCALES:
        if support(views) < enough:
            views.append(View(model, view.ink, view.scale * factor).read())
    return views


def _mended(attempt: Attempt, em: float) -> Attempt:
    reading = align_lines(align_columns(merge_columns(attempt.reading)), em)
    return attempt._replace(reading=tighten_scripts(measure_gaps(reading, em)))
