"""Reading the ink as often as doubt demands, and pooling what the readings say."""

import math
from collections import defaultdict
from collections.abc import Hashable
from itertools import islice
from typing import NamedTuple

from mathsight.errors import ImageError
from mathsight.imaging.ink import Ink, levelled
from mathsight.recognition.columns import align_columns
from mathsight.recognition.continuation import read_on
from mathsight.recognition.coverage import letters_of_ink, unread_ink
from mathsight.recognition.gaps import measure_gaps, tighten_scripts
from mathsight.recognition.likeness import appearance
from mathsight.recognition.margins import split_tags, text_lines, trim_tips
from mathsight.recognition.model import Model
from mathsight.recognition.plausibility import is_fluent, is_prose
from mathsight.recognition.search import Beam, Reading, search
from mathsight.recognition.sizing import find_scale, to_scale

NARROW, WIDE = Beam(3, 3.0), Beam(6, 7.0)
RETRY_SCALES = (1.06, 0.94)
UNREAD_PENALTY = 2.0
SURE = 0.6
"""An answer with this much support ends the search."""
_MOST_UNREAD_SHARE = 0.5
_LARGEST_EM = 250
_CLEARLY_BETTER = 1.5
_MISSED = 0.15
"""This much unread ink, in letters, may be a symbol that a wider beam would find."""
_PAGE_EMS, _SAMPLED_LINES = 800, 6
# With no neighbour to go by, the gauge may take a small letter for a capital.
_LONE_EMS, _SMALL_TO_CAPITAL, _SURE_ALONE = 1.6, 0.53, 0.97


class Attempt(NamedTuple):
    """A reading of the ink at one scale."""

    reading: Reading
    ink: Ink
    scale: float
    unread: float

    @property
    def weight(self) -> float:
        """The probability, less a penalty for ink that no token explains."""
        merit = self.reading.log_probability - UNREAD_PENALTY * math.log1p(self.unread)
        return math.exp(max(merit, -700))


class Answer(NamedTuple):
    """The best of the attempts that look alike, and their mean weight per scale."""

    attempt: Attempt
    support: float
    tag: str | None = None
    """The equation numbers in a margin, which the attempts did not see."""


class _View:
    """The ink at one scale, encoded, with the different readings made of it so far."""

    def __init__(self, model: Model, ink: Ink, scale: float) -> None:
        self.model, self.ink, self.scale = model, ink, scale
        self.image = to_scale(ink.image, scale, model.em)
        self.memory = model.encode(self.image)
        self.attempts: list[Attempt] = []

    def read(self, beam: Beam) -> "_View":
        """Search, and keep the readings in place of any earlier ones."""
        readings = search(self.model, self.memory, beam)
        readings[:1] = [read_on(self.model, self.image, best) for best in readings[:1]]
        self.attempts = [
            Attempt(reading, self.ink, self.scale, unread_ink(self.image, reading, self.model.em))
            for reading in readings
        ] or self.attempts
        return self

    def refuse_prose(self) -> None:
        """Raise `ImageError` if a reading is of running text."""
        if any(is_prose(attempt.reading) for attempt in self.attempts):
            raise ImageError("this is running text; crop the image to one formula")

    def misses_ink(self) -> bool:
        """Whether every reading leaves something unread."""
        return all(attempt.unread > _MISSED for attempt in self.attempts)

    def is_formula(self) -> bool:
        """Whether some reading is fluent and explains most of the ink."""
        em = self.model.em
        most_unread = _MOST_UNREAD_SHARE * letters_of_ink(self.image, em)
        may_be_scene = not self.ink.on_flat or em / self.scale > _LARGEST_EM
        return any(
            attempt.unread < most_unread and is_fluent(attempt.reading, may_be_scene)
            for attempt in self.attempts
        )


def find_answers(model: Model, ink: Ink) -> list[Answer]:
    """The answers, best first.

    While unsure, try the ink turned level, a wider beam if ink is left, and neighbouring scales.
    """
    scale = find_scale(model, ink)
    # A few lines tell a page of prose far sooner than a reading of all of it.
    if math.prod(ink.image.size) * scale**2 > _PAGE_EMS * model.em**2:
        for line in islice(text_lines(model, ink, scale), _SAMPLED_LINES):
            _View(model, line, scale).read(NARROW).refuse_prose()
    ink, tag = split_tags(model, trim_tips(model, ink, scale), scale)
    view = _View(model, ink, scale).read(NARROW)
    if max(ink.image.size) * scale < _LONE_EMS * model.em and _support([view]) < _SURE_ALONE:
        smaller = _View(model, ink, scale * _SMALL_TO_CAPITAL).read(NARROW)
        view = max(view, smaller, key=lambda view: _support([view]))
    if _support([view]) < SURE and (level := levelled(ink)):
        other = _View(model, level, find_scale(model, level)).read(NARROW)
        view = other if _support([other]) > _CLEARLY_BETTER * _support([view]) else view
    view.refuse_prose()
    views = [view]
    # A reading of a formula may derail, but a page of something else is not worth more search.
    if _support([view]) < SURE and (view.image.size < _PAGE_EMS * model.em**2 or view.is_formula()):
        beam = WIDE if view.misses_ink() else NARROW
        if beam is WIDE:
            view.read(beam)
        for factor in RETRY_SCALES:
            if _support(views) < SURE:
                views.append(_View(model, view.ink, view.scale * factor).read(beam))
    if not any(view.is_formula() for view in views):
        raise ImageError(
            "no formula was found; if this is a page or a photograph, crop it to one formula"
        )
    return [
        Answer(_mended(attempt, model.em), support, tag) for attempt, support, _ in _pool(views)
    ]


def _mended(attempt: Attempt, em: float) -> Attempt:
    reading = tighten_scripts(measure_gaps(align_columns(attempt.reading), em))
    return attempt._replace(reading=reading)


def _support(views: list[_View]) -> float:
    return max((answer.support for answer in _pool(views)), default=0)


def _pool(views: list[_View]) -> list[Answer]:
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
