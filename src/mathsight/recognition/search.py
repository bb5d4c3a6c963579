"""Beam search under the grammar. With a width of one it is greedy."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from mathsight.imaging.scaling import CELL
from mathsight.latex.grammar import State
from mathsight.latex.tokens import END
from mathsight.recognition.boxes import span_contents
from mathsight.recognition.model import Array, Model

MAX_TOKENS = 1500
_HOPELESS = 7.0
"""A reading whose log-probability is this far behind the best is given up."""
_CORNER = (0, 0)


class Reading(NamedTuple):
    """A whole answer, whose last token is the end. Boxes are in the pixels that the model saw."""

    tokens: list[str]
    probabilities: list[float]
    boxes: Array
    log_probability: float


class _Path(NamedTuple):
    """An answer so far, linked to what it was one token earlier."""

    score: float = 0.0
    token: str = ""
    probability: float = 1.0
    place: tuple[int, int] = _CORNER
    box: Array | None = None
    state: State = State()
    earlier: _Path | None = None


def search(model: Model, memory: dict[str, Array], width: int) -> list[Reading]:
    """The best finished readings, best first; none if the decoder did not reach an end."""
    _, rows, columns, depth = memory["features"].shape
    zeros = np.zeros((1, model.manifest.architecture["state_width"]), np.float32)
    inputs = memory | {
        "context": np.zeros((1, depth), np.float32),
        "h": zeros,
        "c": zeros,
        "visited": np.zeros((1, rows, columns), np.float32),
    }
    paths, finished = [_Path()], list[_Path]()
    # Every place chosen on any path; the grammar's anchors are indices into it.
    trodden: list[tuple[int, int]] = []
    for _ in range(min(MAX_TOKENS, 20 + rows * columns)):
        inputs["marks"] = np.array([_marks(model, path, trodden) for path in paths], np.int64)
        joint, places, boxes, contexts, h, c, visited = model.step(inputs)
        candidates = sorted(_candidates(model, paths, joint.sum(axis=1), width), reverse=True)
        floor = max(
            [candidates[0][0] - _HOPELESS] + [path.score - _HOPELESS / 2 for path in finished]
        )
        extended, parents, cells = [], [], []
        for score, parent, number, probability in candidates[:width]:
            if score < floor:
                break
            token, cell = model.vocabulary[number], joint[parent, :, number].argmax()
            state = paths[parent].state.after(token, len(trodden))
            trodden.append(tuple(places[parent, cell].tolist()))
            path = _Path(
                score, token, probability, trodden[-1], boxes[parent, cell], state, paths[parent]
            )
            if token == END:
                finished.append(path)
            else:
                extended.append(path)
                parents.append(parent)
                cells.append(cell)
        if not extended or len(finished) >= 2 * width:
            break
        if parents != [0] or len(paths) > 1:
            h, c, visited = h[parents], c[parents], visited[parents]
        paths = extended
        inputs.update(context=contexts[parents, cells], h=h, c=c, visited=visited)
    return sorted(map(_reading, finished), key=lambda reading: -reading.log_probability)


def _marks(model: Model, path: _Path, trodden: list[tuple[int, int]]) -> tuple[int, ...]:
    before = path.earlier.place if path.earlier else _CORNER
    anchor = trodden[path.state.anchor] if path.state.anchor >= 0 else _CORNER
    return model.ids[path.token], model.ids[path.state.opener], *path.place, *before, *anchor


def _candidates(
    model: Model, paths: list[_Path], chances: Array, width: int
) -> list[tuple[float, int, int, float]]:
    """Each path's likeliest allowed tokens, as (score, path, token, probability)."""
    candidates = []
    for parent, path in enumerate(paths):
        allowed = (chances[parent] + 1e-30) * model.mask(path.state.allowed())
        for _ in range(width):
            number = int(allowed.argmax())
            probability, allowed[number] = min(float(allowed[number]), 1.0), 0
            if probability == 0:
                break
            candidates.append((path.score + math.log(probability), parent, number, probability))
            if math.log(probability) > -math.exp(-_HOPELESS):
                break
    return candidates


def _reading(last: _Path) -> Reading:
    steps = []
    path = last
    while path.earlier:
        steps.append(path)
        path = path.earlier
    steps.reverse()
    centres = np.array([step.place[::-1] * 2 for step in steps])
    boxes = (centres + np.sinh(np.array([step.box for step in steps]).clip(-8, 8))) * CELL
    tokens = [step.token for step in steps]
    span_contents(tokens, boxes)
    return Reading(tokens, [step.probability for step in steps], boxes, last.score)
