"""Beam search under the grammar.

Paths advance one symbol at a time, and those that differ only in spacing are merged. A path that
falls far behind is dropped, so the beam holds one path for as long as the model is sure.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from mathsight.imaging.scaling import CELL
from mathsight.latex.grammar import State
from mathsight.latex.spacing import SPACE_TOKENS
from mathsight.latex.tokens import COLUMNS, END
from mathsight.recognition.boxes import span_contents
from mathsight.recognition.model import Array, Model

MAX_TOKENS = 1500
_CORNER = (0, 0)
# Alignment is spacing too.
_MERGED = {token: "<|c>" if "|" in token else "<c>" for token in COLUMNS}


class Beam(NamedTuple):
    """How many paths to keep, and how far in log-probability they may be behind the best."""

    width: int
    reach: float


class Reading(NamedTuple):
    """A whole answer, whose last token is the end. Boxes are in the pixels that the model saw."""

    tokens: list[str]
    probabilities: list[float]
    boxes: Array
    log_probability: float
    """Of these symbols, with any spacing."""


class _Step(NamedTuple):
    """A token, linked to those before it."""

    token: str = ""
    probability: float = 1.0
    place: tuple[int, int] = _CORNER
    box: Array | None = None
    earlier: _Step | None = None


class _Path(NamedTuple):
    """An answer so far."""

    score: float
    origin: int
    """Which path of the beam it continues."""
    last: _Step
    state: State
    recurrent: tuple[Array, ...]
    """The decoder's `context`, `h`, `c` and `visited`, each as a batch of one."""


class _Decoding:
    """One search of one image."""

    def __init__(self, model: Model, memory: dict[str, Array], beam: Beam) -> None:
        self.model, self.inputs, self.beam = model, dict(memory), beam
        self.spaces = np.array([model.ids[token] for token in SPACE_TOKENS])
        self.least = min(math.exp(-beam.reach), 0.1)
        # Every place chosen on any path; the grammar's anchors are indices into it.
        self.trodden: list[tuple[int, int]] = []
        _, rows, columns, _ = memory["features"].shape
        self.steps_left = min(MAX_TOKENS, 20 + rows * columns)

    def advance(self, paths: list[_Path], floor: float) -> list[_Path]:
        """The best ways to add any spaces and then one other token, best first."""
        arrived: dict[tuple[int, str], list[_Path]] = {}
        while paths and self.steps_left:
            self.steps_left -= 1
            extended, paths = self._extend(paths, floor), []
            for path in extended:
                token = path.last.token
                if token in SPACE_TOKENS:
                    paths.append(path)
                else:
                    arrived.setdefault((path.origin, _MERGED.get(token, token)), []).append(path)
                    floor = max(floor, path.score - self.beam.reach)
            paths = _best(paths, floor, self.beam.width)
        return _best([*map(_merged, arrived.values())], floor, self.beam.width)

    def _extend(self, paths: list[_Path], floor: float) -> list[_Path]:
        """Run the decoder once, and add to each path each of its likely tokens."""
        model, inputs, reach = self.model, self.inputs, self.beam.reach
        recurrent = paths[0].recurrent
        if len(paths) > 1:
            recurrent = tuple(map(np.concatenate, zip(*(p.recurrent for p in paths), strict=True)))
        inputs["context"], inputs["h"], inputs["c"], inputs["visited"] = recurrent
        inputs["marks"] = np.array([self._marks(path) for path in paths], np.int64)
        joint, places, boxes, contexts, h, c, visited = model.step(inputs)
        extended: list[_Path] = []
        for row, path in enumerate(paths):
            chances = (joint[row].sum(axis=0) + 1e-30) * model.mask(path.state.allowed())
            # A space too unlikely to follow casts no doubt on the symbols.
            unlikely = sum(p for p in chances[self.spaces].tolist() if p < self.least)
            base, one, left = (
                path.score - math.log1p(-unlikely),
                slice(row, row + 1),
                1.0 - unlikely,
            )
            for _ in range(self.beam.width):
                number = int(chances.argmax())
                probability, chances[number] = min(float(chances[number]), 1.0), 0
                if not probability or (score := base + math.log(probability)) < floor:
                    break
                token, cell = model.vocabulary[number], joint[row, :, number].argmax()
                if token in SPACE_TOKENS and probability < self.least and extended:
                    continue
                state = path.state.after(token, len(self.trodden))
                self.trodden.append(place := tuple(places[row, cell].tolist()))
                step = _Step(token, probability, place, boxes[row, cell], path.last)
                recurrent = contexts[one, cell], h[one], c[one], visited[one]
                extended.append(_Path(score, path.origin, step, state, recurrent))
                floor, left = max(floor, score - reach), left - probability
                if base + math.log(max(left, 1e-30)) < floor:
                    break
        return extended

    def _marks(self, path: _Path) -> tuple[int, ...]:
        last, state, ids = path.last, path.state, self.model.ids
        before = last.earlier.place if last.earlier else _CORNER
        anchor = self.trodden[state.anchor] if state.anchor >= 0 else _CORNER
        return ids[last.token], ids[state.opener], *last.place, *before, *anchor


def search(model: Model, memory: dict[str, Array], beam: Beam) -> list[Reading]:
    """The best finished readings, best first; none if the decoder did not reach an end."""
    _, rows, columns, depth = memory["features"].shape
    width = model.manifest.architecture["state_width"]
    shapes = (1, depth), (1, width), (1, width), (1, rows, columns)
    paths = [_Path(0.0, 0, _Step(), State(), tuple(np.zeros(s, np.float32) for s in shapes))]
    decoding, floor = _Decoding(model, memory, beam), -math.inf
    finished: list[_Path] = []
    while paths and len(finished) < 2 * beam.width:
        advanced, paths = decoding.advance(paths, floor), []
        for path in advanced:
            if path.last.token == END:
                finished.append(path)
                # An early end is cheap, so what goes on past it gets more room.
                floor = max(floor, path.score - 2 * beam.reach)
            else:
                paths.append(
                    path if path.origin == len(paths) else path._replace(origin=len(paths))
                )
    return sorted(map(_reading, finished), key=lambda reading: -reading.log_probability)


def _best(paths: list[_Path], floor: float, width: int) -> list[_Path]:
    kept = [path for path in paths if path.score >= floor]
    return sorted(kept, key=lambda path: -path.score)[:width] if len(kept) > 1 else kept


def _merged(paths: list[_Path]) -> _Path:
    """The likeliest spacing, with the probability of all."""
    if len(paths) == 1:
        return paths[0]
    best = max(paths, key=lambda path: path.score)
    share = sum(math.exp(path.score - best.score) for path in paths)
    last = best.last._replace(probability=min(best.last.probability * share, 1.0))
    return best._replace(score=best.score + math.log(share), last=last)


def _reading(path: _Path) -> Reading:
    steps = []
    step = path.last
    while step.earlier:
        steps.append(step)
        step = step.earlier
    steps.reverse()
    centres = np.array([step.place[::-1] * 2 for step in steps])
    boxes = (centres + np.sinh(np.array([step.box for step in steps]).clip(-8, 8))) * CELL
    tokens = [step.token for step in steps]
    span_contents(tokens, boxes)
    return Reading(tokens, [step.probability for step in steps], boxes, path.score)
