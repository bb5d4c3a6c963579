"""The whole way from an image to a result."""

import math
import os
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache

import numpy as np

from mathsight.errors import ImageError, LatexError
from mathsight.imaging.ink import find_ink
from mathsight.imaging.loading import ImageSource, load_region
from mathsight.imaging.region import Box, Region
from mathsight.latex.tokens import STRUCTURAL
from mathsight.latex.writer import write_tokens
from mathsight.recognition.answers import Answer
from mathsight.recognition.attempts import find_answers
from mathsight.recognition.confidence import confidence, evidence
from mathsight.recognition.model import Model, model_folder
from mathsight.recognition.result import Excerpt, Result, Token
from mathsight.recognition.script import HINT, MOST_CONFIDENCE
from mathsight.recognition.view import Attempt

MOST_ALTERNATIVES = 3
_EXCERPT_EM = 24
_HANDWRITING_PIXELS = 3_200_000


class Reader:
    """Reads formulas with one model: `"printed"`, `"handwritten"`, or the path of a model folder.

    `provider` names one of ONNX Runtime's, such as `"cuda"`. Any number of threads may share one.
    """

    def __init__(
        self, model: str | os.PathLike[str] = "printed", provider: str | None = None
    ) -> None:
        self.model = Model(model_folder(model), provider)

    def read(
        self, source: ImageSource, *, page: int | None = None, box: Box | None = None
    ) -> Result:
        """Read the formula in a file, in a file's bytes, a Pillow image, an array or strokes.

        `page` counts from 1. `box` is left, top, right and bottom in pixels, or in a PDF's points.
        Raises `ImageError` if the image cannot be opened or shows no formula.
        """
        region, answers = self.answers(source, page, box)
        written = _written(answers)
        try:
            best, latex, tag = next(written)
        except StopIteration:
            raise ImageError("no formula was found in the image") from None
        facts = evidence(best, answers, self.model)
        chance = round(confidence(facts, self.model.manifest.calibration), 4)
        excerpt = _excerpt(best.attempt, region, self.model.em)
        result = Result(latex, chance, _tokens(best.attempt, region), tag, excerpt=excerpt)
        if best.is_handwritten or (region.is_drawn and not self.model.manifest.handwriting):
            result = replace(result, confidence=min(chance, MOST_CONFIDENCE), hint=HINT)
        if result.is_doubtful:
            others = dict.fromkeys(other for _, other, _ in written if other != latex)
            return replace(result, alternatives=tuple(others)[:MOST_ALTERNATIVES])
        return result

    def answers(
        self, source: ImageSource, page: int | None = None, box: Box | None = None
    ) -> tuple[Region, list[Answer]]:
        """What is read of a source, and the readings of it, before they are written out."""
        region, by_hand = load_region(source, page, box), self.model.manifest.handwriting
        region = region.reduced(_HANDWRITING_PIXELS) if by_hand else region
        return region, find_answers(self.model, find_ink(region.grey, by_hand))

    def read_many(self, sources: Iterable[ImageSource]) -> Iterator[Result | ImageError]:
        """Read each source when its turn comes. One that cannot be read gives its error."""
        if isinstance(sources, str | bytes):
            raise ImageError("expected several sources; use read for one")
        for source in sources:
            try:
                outcome: Result | ImageError = self.read(source)
            except ImageError as error:
                # Its traceback and cause would keep the pixels alive.
                outcome = ImageError(*error.args)
            yield outcome


def _written(answers: list[Answer]) -> Iterator[tuple[Answer, str, str | None]]:
    """Each answer that draws something, with its LaTeX and its tag."""
    for answer in answers:
        try:
            latex, tag = write_tokens(answer.attempt.reading.tokens[:-1])
        except LatexError:
            continue
        yield answer, latex, answer.tag or tag


def _tokens(attempt: Attempt, region: Region) -> tuple[Token, ...]:
    """Give each token its box in the source. One that draws nothing was read at the next glyph."""
    texts, probabilities, boxes = *attempt.reading[:2], attempt.source_boxes()
    size = region.grey.size
    near = boxes[:, :2].clip(0, np.subtract(size, 1))
    far = np.maximum(boxes[:, 2:].clip(0, size), near + 0.5)
    near, far = (corners / region.zoom + region.corner for corners in (near, far))
    if region.is_drawn:
        boxes = np.hstack([near, far]).round(math.ceil(math.log10(region.zoom)) + 1)
    else:
        boxes = np.hstack([np.floor(near), np.ceil(far)]).astype(int)
    drawn = np.flatnonzero([text not in STRUCTURAL for text in texts])
    shown = drawn[drawn.searchsorted(range(len(texts) - 1)).clip(max=len(drawn) - 1)]
    return tuple(
        Token(text, tuple(box), round(probability, 4))
        for text, box, probability in zip(texts, boxes[shown].tolist(), probabilities, strict=False)
    )


def _excerpt(attempt: Attempt, region: Region, em: float) -> Excerpt:
    """The ink's surroundings in the source, reduced if its type is large."""
    em /= attempt.scale
    pad = 0.4 * em
    width, height = attempt.ink.image.size
    around = attempt.ink.to_source(np.array([[-pad, -pad, width + pad, height + pad]]))[0]
    box = around.clip(0, region.grey.size * 2).astype(int)
    image = region.grey.reduce(max(int(em / _EXCERPT_EM), 1), tuple(box.tolist()))
    return Excerpt(image, tuple((box / region.zoom + region.corner * 2).tolist()), em / region.zoom)


@cache
def shared_reader(model: str) -> Reader:
    """This process's one reader of a model."""
    return Reader(model)


def read(
    source: ImageSource, *, model: str = "printed", page: int | None = None, box: Box | None = None
) -> Result:
    """Read one formula as `Reader.read` does. The model is loaded on first use."""
    return shared_reader(model).read(source, page=page, box=box)
