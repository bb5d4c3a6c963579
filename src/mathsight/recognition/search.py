"""Beam search under the grammar.

Paths advance one symbol at a time, and those that differ only in spacing are merged. A path that
falls far behind is dropped, and one that rejoins a better one rides on it, so the beam holds one
path wherever the model is sure.
"""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from mathsight.imaging.scaling import CELL
from mathsight.latex.grammar import State
from mathsight.latex.spacing import SPACE_TOKENS
from mathsight.latex.tokens import COLUMNS, END
from mathsight.recognition.boxes import span_contents
from mathsight.recognition.model import Array
from mathsight.recognition.paths import CORNER, Choice, Path, Step, pooled, reaches, rejoined
from mathsight.recognition.sight import Look, Sight

MAX_TOKENS = 1500
_MOST_SPACES = 10
"""In a row. The decoder can lose count in a long gap, which is measured afterwards."""
_LOST = -6.0
_HOPELESS, _HOPELESS_A_TOKEN = -25.0, -0.4
"""A search ends below this log-probability. Noise costs twice as much a token, and never ends."""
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
    steps: Sequence[Step] = ()
    """As the decoder took them, which mending the tokens does not change."""

    def respelled(self, kept: list[tuple[str, int]]) -> Reading:
        """A reading of these tokens, each with the box and probability of the one so numbered."""
        places = [index for _, index in kept]
        probabilities = [self.probabilities[index] for index in places]
        tokens = [token for token, _ in kept]
        return self._replace(tokens=tokens, probabilities=probabilities, boxes=self.boxes[places])

    def without(self, spare: set[int]) -> Reading:
        """The reading less the tokens so numbered."""
        return self.respelled([(t, i) for i, t in enumerate(self.tokens) if i not in spare])


class _Decoding:
    """One search of one image."""

    def __init__(self, sight: Sight, beam: Beam) -> None:
        self.model, self.sight, self.beam = sight.model, sight, beam
        self.spaces = np.array([self.model.ids[token] for token in SPACE_TOKENS])
        self.least = min(math.exp(-beam.reach), 0.1)
        # Every place chosen on any path; the grammar's anchors are indices into it.
        self.trodden: list[tuple[int, int]] = []
        rows, columns, _ = sight.features.shape
        self.steps_left = min(MAX_TOKENS, 20 + rows * columns)

    def advance(self, paths: list[Path], floor: float) -> list[Path]:
        """The best ways to add any spaces and then one other token, best first."""
        arrived: dict[tuple[int, str], list[Path]] = {}
        for spaces_left in range(_MOST_SPACES, -1, -1):
            if not (paths and self.steps_left):
                break
            self.steps_left -= 1
            extended, paths = self._extend(paths, floor, spaces_left > 0), []
            for path in extended:
                token = path.last.token
                if token in SPACE_TOKENS:
                    paths.append(path)
                else:
                    arrived.setdefault((path.origin, _MERGED.get(token, token)), []).append(path)
                    floor = max(floor, path.score - self.beam.reach)
            paths = _best(paths, floor, self.beam.width)
        return _best([*map(pooled, arrived.values())], floor, self.beam.width)

    def look(self, paths: list[Path]) -> tuple[Look, list[Array]]:
        """Run the decoder once for all the paths."""
        recurrent = paths[0].recurrent
        if len(paths) > 1:
            recurrent = tuple(map(np.concatenate, zip(*(p.recurrent for p in paths), strict=True)))
        context, h, c, visited = recurrent
        marks = np.array([self._marks(path) for path in paths], np.int64)
        return self.sight.look(
            {"marks": marks, "context": context, "h": h, "c": c, "visited": visited}
        )

    def _extend(self, paths: list[Path], floor: float, may_space: bool) -> list[Path]:
        """Add to each path each of its likely tokens."""
        model, reach = self.model, self.beam.reach
        (totals, joint, places, boxes, contexts), (h, c, visited) = self.look(paths)
        extended: list[Path] = []
        if not may_space:
            totals[:, self.spaces] = 0
            totals /= totals.sum(axis=1, keepdims=True)
        for row, path in enumerate(paths):
            chances = totals[row] * (mask := model.mask(path.state.allowed()))
            # A space too unlikely to follow casts no doubt on the symbols.
            unlikely = sum([p for p in chances.take(self.spaces).tolist() if p < self.least])
            base, one, left = (
                path.score - math.log1p(-unlikely),
                slice(row, row + 1),
                1.0 - unlikely,
            )
            for _ in range(self.beam.width):
                number = int(chances.argmax())
                probability, chances[number] = min(chances.item(number), 1.0), 0
                if not probability or (score := base + math.log(probability)) < floor:
                    break
                token, cell = model.vocabulary[number], int(joint[row, :, number].argmax())
                if token in SPACE_TOKENS and probability < self.least and extended:
                    continue
                state = path.state.after(token, len(self.trodden))
                self.trodden.append(place := tuple(places[row, cell].tolist()))
                choice = Choice(path.state.opener, mask, totals[row], joint[row], places[row], cell)
                step = Step(token, probability, place, boxes[row, cell], path.last, choice)
                recurrent = contexts[one, cell], h[one], c[one], visited[one]
                extended.append(Path(score, path.origin, step, state, recurrent, path.riders))
                floor, left = max(floor, score - reach), left - probability
                if base + math.log(max(left, 1e-30)) < floor:
                    break
        return extended

    def _marks(self, path: Path) -> tuple[int, ...]:
        last, state, ids = path.last, path.state, self.model.ids
        before = last.earlier.place if last.earlier else CORNER
        anchor = self.trodden[state.anchor] if state.anchor >= 0 else CORNER
        return ids[last.token], ids[state.opener], *last.place, *before, *anchor


def search(sight: Sight, beam: Beam, cut: bool = False) -> list[Reading]:
    """The best finished readings, best first; none if the decoder did not reach an end.

    With `cut`, a reading ends at the first place where it may once it has become unlikely.
    """
    decoding, paths, floor = _Decoding(sight, beam), [_start(sight)], -math.inf
    finished: list[Path] = []
    hopeless = _HOPELESS
    while paths and paths[0].score > hopeless and len(finished) < 2 * beam.width:
        advanced, paths = decoding.advance(paths, floor), []
        hopeless += _HOPELESS_A_TOKEN
        for path in rejoined(advanced, beam.width - 1) if len(advanced) > 1 else advanced:
            if cut and path.score < _LOST and END in path.state.allowed() - {path.last.token}:
                path = path._replace(last=path.last._replace(token=END, earlier=path.last))
            if path.last.token == END:
                finished.append(path)
                # An early end is cheap, so what goes on past it gets more room.
                floor = max(floor, path.score - 2 * beam.reach)
            else:
                paths.append(
                    path if path.origin == len(paths) else path._replace(origin=len(paths))
                )
    answers = sorted((a for path in finished for a in path.answers()), key=lambda a: -a[0])
    return [_reading(*answer) for answer in answers[: 2 * beam.width]]


def chance_of_first(sight: Sight, tokens: Iterable[str]) -> float:
    """The probability that a reading begins with one of these tokens."""
    look, _ = _Decoding(sight, Beam(1, 0)).look([_start(sight)])
    return float(look.totals[0] @ sight.model.mask(frozenset(tokens)))


def _start(sight: Sight) -> Path:
    rows, columns, depth = sight.features.shape
    width = sight.model.manifest.architecture["state_width"]
    shapes = (1, depth), (1, width), (1, width), (1, rows, columns)
    return Path(0.0, 0, Step(), State(), tuple(np.zeros(shape, np.float32) for shape in shapes))


def _best(paths: list[Path], floor: float, width: int) -> list[Path]:
    kept = [path for path in paths if path.score >= floor]
    return sorted(kept, key=lambda path: -path.score)[:width] if len(kept) > 1 else kept


def _reading(score: float, steps: list[Step]) -> Reading:
    centres = np.array([step.place[::-1] * 2 for step in steps])
    boxes = (centres + reaches(steps)) * CELL
    tokens = [step.token for step in steps]
    span_contents(tokens, boxes)
    return Reading(tokens, [step.probability for step in steps], boxes, score, steps)
