"""The whole way from an image to a result."""

import os
from functools import cache
from typing import NamedTuple

import numpy as np

from mathsight.errors import ImageError, LatexError
from mathsight.imaging.ink import Ink, find_ink
from mathsight.imaging.loading import ImageSource, load_grey
from mathsight.imaging.scaling import MARGIN
from mathsight.latex import tokens as tok
from mathsight.latex.writer import write_tokens
from mathsight.recognition.confidence import confidence, evidence, unread_ink
from mathsight.recognition.model import Model, model_folder
from mathsight.recognition.result import Result, Token
from mathsight.recognition.search import Reading, search
from mathsight.recognition.sizing import find_scale, to_scale

BEAM_WIDTH = 4
UNREAD_PENALTY = 2.0
SURE = -0.35
"""A reading whose merit is above this ends the search."""
RETRY_SCALES = (1.07, 0.93)


class Attempt(NamedTuple):
    """A reading of the ink at one scale."""

    reading: Reading
    scale: float
    unread: float

    @property
    def merit(self) -> float:
        """The log-probability, less a penalty for ink that no token explains."""
        return self.reading.log_probability - UNREAD_PENALTY * float(np.log1p(self.unread))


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
        best = self.best_attempt(ink)
        try:
            latex, tag = write_tokens(best.reading.tokens[:-1])
        except LatexError as error:
            raise ImageError("no formula was found in the image") from error
        chance = confidence(evidence(best.reading, best.unread), self.model.manifest.calibration)
        return Result(latex, round(chance, 4), _tokens(best, ink, grey.size), tag)

    def best_attempt(self, ink: Ink) -> Attempt:
        """Read greedily; while unsure, search a beam and then try neighbouring scales."""
        model = self.model
        gauged = find_scale(model, ink.image)
        attempts: list[Attempt] = []
        for factor in (1, *RETRY_SCALES):
            image = to_scale(ink.image, gauged * factor, model.em)
            memory = model.encode(image)
            for width in (1, BEAM_WIDTH) if factor == 1 else (BEAM_WIDTH,):
                attempts += [
                    Attempt(reading, gauged * factor, unread_ink(image, reading, model.em))
                    for reading in search(model, memory, width)
                ]
                if any(attempt.merit > SURE for attempt in attempts):
                    return max(attempts, key=lambda attempt: attempt.merit)
        if not attempts:
            raise ImageError("no end of the formula was found; crop the image to one formula")
        return max(attempts, key=lambda attempt: attempt.merit)


def _tokens(attempt: Attempt, ink: Ink, size: tuple[int, int]) -> tuple[Token, ...]:
    reading = attempt.reading
    boxes = (reading.boxes - MARGIN) / attempt.scale + (ink.left, ink.top) * 2
    boxes = np.hstack([np.floor(boxes[:, :2]), np.ceil(boxes[:, 2:])]).clip(0, size * 2).astype(int)
    tokens = []
    last = (0, 0, 0, 0)
    for text, (x0, y0, x1, y1), probability in zip(
        reading.tokens[:-1], boxes.tolist(), reading.probabilities, strict=False
    ):
        if text not in tok.STRUCTURAL:
            last = x0, y0, max(x0, x1), max(y0, y1)
        box = (last[2], last[1], last[2], last[3]) if text in tok.STRUCTURAL else last
        tokens.append(Token(text, box, round(probability, 4)))
    return tuple(tokens)


@cache
def shared_reader(model: str) -> Reader:
    """This process's one reader of a model."""
    return Reader(model)


def read(source: ImageSource) -> Result:
    """Read one formula with the shipped model, which is loaded on first use."""
    return shared_reader("printed").read(source)
