"""Single handwritten symbols, brought to a common size by their typeset glyphs."""

import random
from pathlib import Path
from typing import NamedTuple

import numpy as np

from mathsight.errors import DataError, LatexError
from mathsight.imaging.strokes import Trace, joined, resampled
from mathsight.latex import symbols as sym
from mathsight.latex import tokens as tok
from mathsight.latex.grammar import State
from mathsight.preparation.annotations import symbol_token
from mathsight.preparation.extraction import read_records
from mathsight.preparation.hand_store import Written
from mathsight.preparation.plain import plain
from mathsight.preparation.store import EM
from mathsight.typesetting.faces import FACES
from mathsight.typesetting.fonts import POINT, bitmap
from mathsight.typesetting.positions import locate

RADICAL = r"\sqrt{"
_SPACING = 0.035
_SCRIPT_SIZE = 0.62
_SHRINKING = (tok.SUB, tok.SUP, r"\sqrt[")
# Capitals that the public collections lack, and the symbols that are written like them.
_STAND_INS = {"o": "O", "u": "U", "w": "W", "z": "Z"}
_LARGEST_LONE = 0.6
"""Operators and relations are narrower by hand than in print: at most this many ems."""


class Metrics(NamedTuple):
    """A typeset glyph's size, and the y of its middle, in ems."""

    width: float
    height: float
    centre: float


def typeset_metrics() -> dict[str, Metrics]:
    """Measure every plain symbol as TeX sets it."""
    names = [name for name in sym.CLASSES if plain(name) == name]
    face = FACES["im2latex"]
    metrics = {}
    # The full stop shows where the baseline is.
    for name, found in zip(
        names, locate([[".", n] for n in names], face, random.Random(0)), strict=True
    ):
        if found is None:
            continue
        stop, *marks = found.page
        corners = []
        for mark in marks:
            glyph = bitmap(mark.shape, EM / face.points)
            origin = np.array([mark.x, mark.y - stop.y]) / face.points / POINT
            near = origin + np.array([glyph.left, glyph.top]) / EM
            corners += [near, near + np.array(glyph.ink.shape[::-1]) / EM]
        (left, top), (right, bottom) = np.min(corners, 0), np.max(corners, 0)
        metrics[name] = Metrics(right - left, bottom - top, round((top + bottom) / 2, 3))
    return metrics


def in_ems(written: Written, metrics: dict[str, Metrics]) -> Written:
    """A formula scaled so that its letters and digits are about as tall as typeset ones."""
    votes: dict[bool, list[float]] = {True: [], False: []}
    for token, trace, size in zip(*written, _sizes(written.tokens), strict=True):
        if token in metrics and (extent := np.ptp(trace[:, :2], axis=0)).any():
            width, height, _ = metrics[token]
            if token.isalnum() or token in sym.LOWER_GREEK:
                votes[True] += [extent[1] / height / size] * (3 if size == 1 else 1)
            votes[False].append(float(extent.max()) / max(width, height, 0.3) / size)
    logarithms = np.log([vote for vote in votes[True] if vote] or votes[False] or [1])
    em = np.exp((logarithms.mean() + np.median(logarithms)) / 2)
    scale = np.array([1 / em, 1 / em, 1], np.float32)
    traces = [resampled(t * scale, _SPACING) if len(t) else t for t in written.traces]
    return Written(written.tokens, traces)


def symbols_of(written: Written) -> list[tuple[str, Trace]]:
    """The symbols of a formula in ems, at their size on the main line."""
    found = []
    for token, trace, size in zip(*written, _sizes(written.tokens), strict=True):
        if token in sym.CLASSES or token == RADICAL:
            found.append((token, _centred(trace, 1 / size)))
        if token in _STAND_INS:
            found.append((_STAND_INS[token], _centred(trace, 1.6 / size)))
    return found


def read_symbols(path: Path, metrics: dict[str, Metrics]) -> list[tuple[str, Trace]]:
    """The symbols in the vocabulary from `{"tex", "strokes"}` lines, as Detexify's come."""
    found = []
    for record in read_records(path):
        try:
            token = symbol_token(record["tex"].replace(r"\mathds", r"\mathbb"))
            trace = joined(np.array(stroke)[:, :2] for stroke in record["strokes"])
        except LatexError:
            continue
        except (KeyError, IndexError, TypeError, ValueError, AttributeError) as error:
            raise DataError(f'{path}: expected "tex" and "strokes" on every line') from error
        # Ornate letters are not how people write plain ones.
        if sym.STYLED.get(token, ("",))[0] in (r"\mathfrak", r"\mathscr"):
            continue
        if (token := plain(token)) in metrics and (extent := np.ptp(trace[:, :2], axis=0).max()):
            width, height, _ = metrics[token]
            spaced = sym.CLASSES[token] in (sym.BIN, sym.REL) and width < 0.9
            side = max(min(width, _LARGEST_LONE) if spaced else width, height)
            found.append((token, resampled(_centred(trace, side / float(extent)), _SPACING)))
    return found


def _centred(trace: Trace, factor: float) -> Trace:
    points = trace[:, :2]
    centred = trace.copy()
    centred[:, :2] = (points - (points.min(axis=0) + points.max(axis=0)) / 2) * factor
    return centred


def _sizes(tokens: list[str]) -> list[float]:
    """How large each token is written, beside one on the main line."""
    state, levels, sizes = State(), [0], []
    for token in tokens:
        sizes.append(max(_SCRIPT_SIZE ** levels[-1], 0.45))
        state = state.after(token)
        levels[state.depth :] = [
            levels[state.depth - 1] + (state.opener in _SHRINKING) if state.depth else 0
        ]
    return sizes
