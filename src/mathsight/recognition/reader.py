"""The whole way from an image to a result."""

import os
from collections.abc import Iterator
from dataclasses import replace
from functools import cache

import numpy as np

from mathsight.errors import ImageError, LatexError
from mathsight.imaging.ink import find_ink
from mathsight.imaging.loading import ImageSource, load_grey
from mathsight.imaging.scaling import MARGIN
from mathsight.latex.tokens import STRUCTURAL
from mathsight.latex.writer import write_tokens
from mathsight.recognition.attempts import Answer, Attempt, find_answers
from mathsight.recognition.confidence import confidence
from mathsight.recognition.model import Model, model_folder
from mathsight.recognition.result import Result, Token

MOST_ALTERNATIVES = 3


class Reader:
    """Reads formulas with one model: `"printed"`, or the path of a model folder."""

    def __init__(self, model: str | os.PathLike[str] = "printed") -> None:
        self.model = Model(model_folder(model))

    def read(self, source: ImageSource) -> Result:
        """Read the formula in a file, in a file's bytes or in a Pillow image.

        Raises `ImageError` if the image cannot be opened or shows no formula.
        """
        grey = load_grey(source)
        ink = find_ink(grey)
        written = _written(find_answers(self.model, ink))
        try:
            best, latex, tag = next(written)
        except StopIteration:
            raise ImageError("no formula was found in the image") from None
        chance = round(confidence(best, self.model.manifest.calibration), 4)
        result = Result(latex, chance, _tokens(best.attempt, grey.size), tag)
        if result.is_doubtful:
            others = dict.fromkeys(other for _, other, _ in written if other != latex)
            return replace(result, alternatives=tuple(others)[:MOST_ALTERNATIVES])
        return result


def _written(answers: list[Answer]) -> Iterator[tuple[Answer, str, str | None]]:
    """Each answer that draws something, with its LaTeX and its tag."""
    for answer in answers:
        try:
            yield answer, *write_tokens(answer.attempt.reading.tokens[:-1])
        except LatexError:
            continue


def _tokens(attempt: Attempt, size: tuple[int, int]) -> tuple[Token, ...]:
    """Give each token its box in the source. One that draws nothing was read at the next glyph."""
    texts, probabilities, boxes, _ = attempt.reading
    boxes = attempt.ink.to_source((boxes - MARGIN) / attempt.scale)
    near = np.floor(boxes[:, :2]).clip(0, np.subtract(size, 1))
    boxes = np.hstack([near, np.ceil(boxes[:, 2:]).clip(near + 1, size)]).astype(int)
    drawn = np.flatnonzero([text not in STRUCTURAL for text in texts])
    shown = drawn[drawn.searchsorted(range(len(texts) - 1)).clip(max=len(drawn) - 1)]
    return tuple(
        Token(text, tuple(box), round(probability, 4))
        for text, box, probability in zip(texts, boxes[shown].tolist(), probabilities, strict=False)
    )


@cache
def shared_reader(model: str) -> Reader:
    """This process's one reader of a model."""
    return Reader(model)


def read(source: ImageSource) -> Result:
    """Read one formula with the shipped model, which is loaded on first use."""
    return shared_reader("printed").read(source)
