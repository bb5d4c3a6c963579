"""A model's judged answers to labelled folders, for fitting its critic and its confidence."""

from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from functools import partial
from itertools import batched
from pathlib import Path
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Levenshtein

from mathsight import MathsightError
from mathsight.evaluation.answers import find_labels, load_input
from mathsight.evaluation.pictures import draw
from mathsight.evaluation.scoring import judge
from mathsight.evaluation.spelling import compilable
from mathsight.latex.spacing import SPACE_TOKENS
from mathsight.latex.tokens import END
from mathsight.latex.writer import write_tokens
from mathsight.recognition.confidence import evidence
from mathsight.recognition.reader import shared_reader
from mathsight.recognition.signs import Signs, signs_of
from mathsight.typesetting.faces import FACES
from mathsight.typesetting.tex import typeset

SIZE_TOLERANCE = 2
"""In pixels at 200 dpi."""
_SHARE = 500


class Observation(NamedTuple):
    """An answer, as the first four fields of a `Lesson`, and whether its label can be trusted."""

    signs: Signs
    facts: list[float]
    slips: np.ndarray
    is_right: bool
    is_sound: bool


def observe(model: Path, folder: Path, is_im2latex: bool) -> list[Observation]:
    """One for each image that the model does not refuse. IM2LATEX is read at half size."""
    shares = map(dict, batched(find_labels(folder).items(), _SHARE, strict=False))
    with ProcessPoolExecutor() as pool:
        parts = pool.map(partial(_observe, str(model), folder, is_im2latex), shares)
        return [observation for part in parts for observation in part]


def _observe(
    model: str, folder: Path, is_im2latex: bool, labels: dict[str, str]
) -> list[Observation]:
    reader, answers, seen = shared_reader(model), {}, {}
    for name in labels:
        with suppress(MathsightError):
            found = reader.answers(load_input(folder / name, 0.5 if is_im2latex else 1))[1]
            attempt = found[0].attempt
            answers[name] = write_tokens(attempt.reading.tokens[:-1])[0]
            seen[name] = (
                signs_of(attempt, reader.model),
                evidence(found[0], found, reader.model),
                [step.token for step in attempt.reading.steps],
            )
    sound = sound_labels(folder, labels) if is_im2latex else labels
    observations = []
    for verdict in judge({name: labels[name] for name in seen}, answers):
        signs, facts, taken = seen[verdict.name]
        slips = np.zeros(len(taken), bool)
        if not verdict.symbol_match and verdict.label_tokens:
            slips[_departures([*verdict.label_tokens, END], taken)] = True
        is_sound = verdict.name in sound
        observations.append(Observation(signs, facts, slips, verdict.symbol_match, is_sound))
    return observations


def _departures(wanted: list[str], taken: list[str]) -> list[int]:
    """The steps at which each run of differences begins, spaces aside."""
    kept = [number for number, token in enumerate(taken) if token not in SPACE_TOKENS]
    wanted = [token for token in wanted if token not in SPACE_TOKENS]
    blocks = Levenshtein.opcodes(wanted, [taken[number] for number in kept])
    return [kept[min(b.dest_start, len(kept) - 1)] for b in blocks if b.tag != "equal"]


def sound_labels(folder: Path, labels: dict[str, str]) -> set[str]:
    """Those that come out at the size of their image, when typeset as IM2LATEX's images were."""
    pages = typeset([compilable(label) for label in labels.values()], FACES["im2latex"].preamble)
    sound = set()
    for name, result in zip(labels, pages, strict=True):
        shown = 255 - np.asarray(load_input(folder / name, 1))
        if result.page and np.allclose(_size(shown), _size(draw(result.page)), 0, SIZE_TOLERANCE):
            sound.add(name)
    return sound


def _size(ink: np.ndarray) -> np.ndarray:
    return np.ptp(np.nonzero(ink > 100), axis=1)
