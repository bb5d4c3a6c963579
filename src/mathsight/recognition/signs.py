"""What the critic is told of each step of a reading, to judge the risk that it went wrong."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mathsight.latex.spacing import SPACE_TOKENS
from mathsight.latex.tokens import COLUMNS, STRUCTURAL
from mathsight.recognition.model import Array, Model
from mathsight.recognition.paths import Choice, Step, reaches
from mathsight.recognition.view import Attempt

NAMES, MEASURES = 5, 18
_SPACES, _ALIGNMENTS = frozenset(SPACE_TOKENS), frozenset(COLUMNS)
_CELLS_TO_EM = 2.5


class Signs(NamedTuple):
    """A row for each step. Stored critics depend on these columns, so they must not change."""

    names: Array
    """The token, its strongest rival, the tokens before and after it, and the open construct."""
    measures: Array
    """The first stands for the probability of all rivals."""


def signs_of(attempt: Attempt, model: Model) -> Signs:
    """The signs of the steps that the decoder took, whatever was mended afterwards."""
    steps = attempt.reading.steps
    choices = [step.choice for step in steps if step.choice]
    rows = np.arange(len(steps))
    before, after = np.maximum(rows - 1, 0), np.minimum(rows + 1, rows[-1])
    tokens = np.array([model.ids[step.token] for step in steps])
    openers = [model.ids[choice.opener] for choice in choices]

    rivals = np.array([choice.chances for choice in choices])
    rivals *= [choice.allowed for choice in choices]
    forbidden = 1 - rivals.sum(axis=1)
    # Spacing makes no answer wrong, so neither a space nor another alignment is a rival.
    rivals *= 1 - model.mask(_SPACES)
    rivals[[step.token in COLUMNS for step in steps]] *= 1 - model.mask(_ALIGNMENTS)
    rivals[rows, tokens] = 0
    rival = rivals.argmax(axis=1)
    strongest, doubt = rivals[rows, rival], 1 - np.array([step.probability for step in steps])
    surprise = _log(doubt)
    overall = surprise.mean(), math.log(attempt.scale), math.log(max(attempt.scale, 0.6))
    measures = np.column_stack(
        [
            *(_log(rivals.sum(axis=1)), _log(strongest), strongest, doubt, _log(forbidden)),
            *(surprise, surprise[before], surprise[after]),
            *(_sizes(steps), *_attention(choices, tokens), np.tile(overall, (len(steps), 1))),
        ]
    )
    names = np.column_stack([tokens, rival, tokens[before], tokens[after], openers])
    return Signs(names.astype(np.int64), measures.astype(np.float32))


def _log(chances: Array) -> Array:
    """The logarithm, scaled to about the range of the other measures."""
    scaled: Array = np.log(np.maximum(chances, 0) + 1e-5) / 4
    return scaled


def _sizes(steps: Sequence[Step]) -> Array:
    """The logarithms of the width and height of each token that is drawn."""
    reach = reaches(steps)
    sizes: Array = np.log((reach[:, 2:] - reach[:, :2]).clip(0.1) / _CELLS_TO_EM)
    sizes[[step.token in STRUCTURAL for step in steps]] = 0
    return sizes


def _attention(choices: Sequence[Choice], tokens: Array) -> list[Array]:
    """How sure the cell was, and the token there; what strayed; and what a second look made."""
    joint = np.concatenate([choice.joint for choice in choices])
    places = np.concatenate([choice.places for choice in choices])
    counts = np.array([len(choice.joint) for choice in choices])
    starts, owners = counts.cumsum() - counts, np.arange(len(counts)).repeat(counts)
    cells, taken = np.arange(len(joint)), starts + [choice.cell for choice in choices]
    attention, named = joint.sum(axis=1), joint[cells, tokens[owners]]
    is_far = np.abs(places - places[taken][owners]).max(axis=1) > 1
    is_first = cells - starts[owners] < counts[owners] / 2
    looks = np.bincount(owners, attention).round()
    return [
        attention[taken],
        _log(1 - named[taken] / (attention[taken] + 1e-30)),
        _log(np.bincount(owners, attention * is_far) / looks),
        looks - 1,
        (looks - 1) * np.abs(np.bincount(owners, np.where(is_first, named, -named))),
    ]
