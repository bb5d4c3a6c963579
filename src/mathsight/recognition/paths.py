"""The answers so far that a search holds, and when two of them can go on as one."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from mathsight.latex.grammar import State
from mathsight.recognition.model import Array

CORNER = (0, 0)
_AGREEING_STEPS = 3


class Choice(NamedTuple):
    """What a step had before it."""

    opener: str
    allowed: Array
    """One for each token that the grammar allowed."""
    chances: Array
    """Of every token."""
    joint: Array
    """The same by cell. Each look adds up to one, and a second one's cells follow the first's."""
    places: Array
    cell: int
    """The one that was taken."""


class Step(NamedTuple):
    """A token, linked to those before it."""

    token: str = ""
    probability: float = 1.0
    place: tuple[int, int] = CORNER
    box: Array | None = None
    earlier: Step | None = None
    choice: Choice | None = None

    def since(self, start: Step | None = None) -> list[Step]:
        """The steps after `start`, or all, up to this one."""
        steps, step = [], self
        while step is not start and step.earlier:
            steps.append(step)
            step = step.earlier
        return steps[::-1]


def reaches(steps: Sequence[Step]) -> Array:
    """The left, top, right and bottom of each step's box, in cells from its place."""
    cells: Array = np.sinh(np.array([step.box for step in steps]).clip(-8, 8))
    return cells


class Rider(NamedTuple):
    """A worse start, which takes whatever follows the step `joint` of the path that carries it."""

    behind: float
    steps: list[Step]
    joint: Step


class Path(NamedTuple):
    """An answer so far."""

    score: float
    origin: int
    """Which path of the beam it continues."""
    last: Step
    state: State
    recurrent: tuple[Array, ...]
    """The decoder's `context`, `h`, `c` and `visited`, each as a batch of one."""
    riders: tuple[Rider, ...] = ()

    def answers(self) -> Iterator[tuple[float, list[Step]]]:
        """The score and the steps of this path and of each rider."""
        yield self.score, self.last.since()
        for behind, steps, joint in self.riders:
            yield self.score - behind, steps + self.last.since(joint)


def pooled(paths: list[Path]) -> Path:
    """Of paths that differ only in spacing the likeliest, with the probability of all."""
    if len(paths) == 1:
        return paths[0]
    best = max(paths, key=lambda path: path.score)
    share = sum(math.exp(path.score - best.score) for path in paths)
    last = best.last._replace(probability=min(best.last.probability * share, 1.0))
    return best._replace(score=best.score + math.log(share), last=last)


def rejoined(paths: list[Path], most_riders: int) -> list[Path]:
    """Let each path that has come to read as a better one does ride on it, at no further cost."""
    kept: list[Path] = []
    for path in paths:
        for number, better in enumerate(kept):
            if _agree(path, better):
                riders = [
                    Rider(better.score - s, steps, better.last) for s, steps in path.answers()
                ]
                riders = sorted([*better.riders, *riders], key=lambda rider: rider.behind)
                kept[number] = better._replace(riders=tuple(riders[:most_riders]))
                break
        else:
            kept.append(path)
    return kept


def _agree(one: Path, other: Path) -> bool:
    """Whether they read their last tokens alike, and the grammar allows them the same future."""
    a, b = one.last, other.last
    for _ in range(_AGREEING_STEPS):
        if a.token != b.token or math.dist(a.place, b.place) > 1 or not (a.earlier and b.earlier):
            return False
        a, b = a.earlier, b.earlier
    return _outlook(one.state) == _outlook(other.state)


def _outlook(state: State | None) -> State | None:
    return state and state._replace(anchor=-1, parent=_outlook(state.parent))
