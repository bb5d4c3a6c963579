"""What stands around a formula and can be told only once the size of its type is known."""

import re
from collections.abc import Iterator

from mathsight.imaging.ink import Ink, inked
from mathsight.imaging.lines import runs
from mathsight.latex.writer import tag_text
from mathsight.recognition.model import Model
from mathsight.recognition.search import Beam, search
from mathsight.recognition.sight import Sight
from mathsight.recognition.sizing import to_scale

_GAP_EMS, _WIDEST_EMS, _TALLEST_EMS = 2.5, 5.0, 1.4
_TIP_EMS, _ACCENT_GAP_EMS = 0.42, 0.2
_NUMBER = re.compile(r"\(((?:[A-Z]{1,3}[.-]?)?\d[\d.-]*[a-z*]?)\)")


def trim_tips(model: Model, ink: Ink, scale: float) -> Ink:
    """Remove the tips of the neighbouring lines' letters, where the image's edge cuts them.

    They are lower than a numerator or a limit, and further away than an accent.
    """
    if not any(ink.cut):
        return ink
    em, bands = model.em / scale, runs(inked(ink.image).any(axis=1))
    for is_cut, outer, inner in ((ink.cut[0], 0, 1), (ink.cut[1], -1, -2)):
        if is_cut and len(bands) > 1:
            (top, bottom), (next_top, next_bottom) = bands[outer], bands[inner]
            gap = max(next_top - bottom, top - next_bottom)
            if bottom - top < min(_TIP_EMS * em, 1.2 * gap) and gap > _ACCENT_GAP_EMS * em:
                del bands[outer]
    return ink.cropped((0, bands[0][0], ink.image.width, bands[-1][1]))


def split_tags(model: Model, ink: Ink, scale: float) -> tuple[Ink, str | None]:
    """The ink without the equation numbers at its left or right, and those with commas between."""
    em, mask = model.em / scale, inked(ink.image)
    blocks = runs(mask.any(axis=0), _GAP_EMS * em)
    if len(blocks) < 2:
        return ink, None
    for (left, right), rest in ((blocks[-1], blocks[:-1]), (blocks[0], blocks[1:])):
        if right - left > _WIDEST_EMS * em:
            continue
        tags = []
        for top, bottom in runs(mask[:, left:right].any(axis=1)):
            line = ink.cropped((left, top, right, bottom))
            if bottom - top > _TALLEST_EMS * em or not (tag := _read(model, line, scale)):
                break
            tags.append(tag)
        else:
            return ink.cropped((rest[0][0], 0, rest[-1][1], ink.image.height)), ", ".join(tags)
    return ink, None


def text_lines(model: Model, ink: Ink, scale: float) -> Iterator[Ink]:
    """The lines that are no taller than text, those with ink in the most columns first."""
    mask = inked(ink.image)
    lines = [(a, b) for a, b in runs(mask.any(axis=1)) if (b - a) * scale < _TALLEST_EMS * model.em]
    lines.sort(key=lambda line: -int(mask[line[0] : line[1]].any(axis=0).sum()))
    return (ink.cropped((0, top, ink.image.width, bottom)) for top, bottom in lines)


def _read(model: Model, line: Ink, scale: float) -> str | None:
    sight = Sight(model, to_scale(line.image, scale, model.em))
    texts = (tag_text(reading.tokens[:-1]) for reading in search(sight, Beam(2, 2.0)))
    return next((found[1] for found in map(_NUMBER.fullmatch, texts) if found), None)
