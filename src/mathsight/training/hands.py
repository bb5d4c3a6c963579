"""Drawing samples of handwriting, each time in a new hand and with a new pen."""

import math
import random
from collections import Counter, defaultdict
from itertools import accumulate
from string import ascii_letters, digits

import numpy as np

from mathsight.imaging.scaling import resize
from mathsight.imaging.strokes import Trace, drawn
from mathsight.latex import symbols as sym
from mathsight.preparation.hand_store import HandSet, Written
from mathsight.preparation.needs import needs
from mathsight.preparation.store import EM
from mathsight.training.augmentation import capture, log_uniform, on_paper
from mathsight.training.layout import Layout
from mathsight.training.samples import Plan, Sample
from mathsight.training.targets import targets

_SWAPPED_SHARE = 0.5
_FAMILIES = [
    [*ascii_letters, *sym.LOWER_GREEK, *sym.UPPER_GREEK],
    [*digits],
    ["+", "-", *sym.commands("pm times div cdot")],
    ["=", "<", ">", *sym.commands("leq geq neq in")],
    sym.commands("sin cos tan log"),
]
_FEW_EXAMPLES, _RARE_ODDS = 60, 0.3
"""A formula is drawn less often for a symbol with few examples, which are soon learnt by heart."""
_TYPICAL_TOKENS = 20
_SIZE_SPREAD = 1.22
_WIDEST_EMS = 26


class _Bank:
    """Every example of every symbol."""

    def __init__(self, data: HandSet) -> None:
        self.centres = data.centres
        self.examples: dict[str, list[Trace]] = defaultdict(list)
        for token, trace in zip(*data.symbols, strict=True):
            self.examples[token].append(trace)
        self.sides = {
            token: float(np.median([_side(trace) for trace in traces[:300]]))
            for token, traces in self.examples.items()
        }
        self.families: dict[str, tuple[list[str], list[float]]] = {}
        for family in _FAMILIES:
            known = [token for token in family if token in self.examples]
            # Some capitals are counted with the small letters that stand in for them.
            counts = (_FEW_EXAMPLES if t.isupper() else len(self.examples[t]) for t in known)
            odds = list(accumulate(count**0.4 for count in counts))
            self.families |= dict.fromkeys(known, (known, odds))

    def example(self, token: str, rng: random.Random) -> Trace:
        """One writer's symbol, brought halfway to the usual size."""
        trace = rng.choice(self.examples[token])
        factor = ((self.sides[token] + 0.03) / (_side(trace) + 0.03)) ** 0.6
        return trace * np.array([factor, factor, 1], np.float32)

    def relative(self, token: str, rng: random.Random) -> str:
        """A symbol that could stand in this one's place."""
        known, odds = self.families.get(token, ([token], [1]))
        return rng.choices(known, cum_weights=odds)[0]


def _side(trace: Trace) -> float:
    return 2 * float(np.abs(trace[:, :2]).max())


class HandSource:
    """Samples from a set of handwriting. The share `rough` looks photographed."""

    has_positions = True

    def __init__(self, data: HandSet, rough: float) -> None:
        self.data, self.rough, self.bank = data, rough, _Bank(data)
        counts = Counter(data.symbols.tokens)
        odds = [min(len(formula.tokens) / 6, 1) for formula in data.written] + [
            min(_TYPICAL_TOKENS / len(tokens), 1)
            * (_RARE_ODDS if any(counts[name] < _FEW_EXAMPLES for name in needs(tokens)) else 1)
            for tokens in data.unwritten
        ]
        self.odds = np.cumsum(odds)

    def plan(self, em: float, rng: random.Random, jitter: bool) -> Plan:
        """Choose a formula and how it is written."""
        index = int(self.odds.searchsorted(rng.random() * self.odds[-1]))
        if index >= len(self.data.written):
            written = self._composed(self.data.unwritten[index - len(self.data.written)], rng)
        elif rng.random() < _SWAPPED_SHARE:
            written = self._swapped(self.data.written[index], rng)
        else:
            written = self.data.written[index]
        trace = _distorted(written, rng)
        pen = round(log_uniform(rng, 1, 9) if rng.random() < 0.5 else rng.uniform(2, 5))
        trace[:, :2] = (trace[:, :2] - trace[:, :2].min(axis=0)) * EM + pen // 2 + 2
        width, height = (math.ceil(side) + pen // 2 + 3 for side in trace[:, :2].max(axis=0))
        em *= _SIZE_SPREAD ** rng.triangular(-1.4, 1.4) if jitter else 1
        size = max(round(height * em / EM), 1), max(round(width * em / EM), 1)

        def draw() -> Sample:
            canvas, rough = drawn(trace, (height, width), pen), rng.random() < self.rough
            canvas = on_paper(canvas, rng) if rough else canvas
            # Sharpness must say nothing of size, or the gauge would go by it.
            image = capture(canvas, min(em * log_uniform(rng, 0.6, 2.5), 2 * EM), 0, rough, rng)
            boxes, points = targets(written.tokens, _boxes(written, trace, pen), width)
            scale = size[1] / width, size[0] / height
            pixels = resize(image, size[1], size[0])
            return Sample(pixels, written.tokens, boxes * (scale * 2), points * scale)

        return Plan(*size, draw)

    def _composed(self, tokens: list[str], rng: random.Random) -> Written:
        """Write a formula afresh, at times with other letters and digits."""
        bank, habits = self.bank, dict[str, Trace]()
        rate = rng.choice([0, 0, 0.15, 0.4])
        swaps = {t: bank.relative(t, rng) for t in dict.fromkeys(tokens) if rng.random() < rate}

        def hand(token: str) -> tuple[Trace, float]:
            if token not in habits or rng.random() < 0.5:
                habits[token] = bank.example(token, rng)
            return habits[token], bank.centres.get(token, 0)

        return Layout([swaps.get(token, token) for token in tokens], hand, rng).written()

    def _swapped(self, written: Written, rng: random.Random) -> Written:
        """A real layout, with other symbols by other writers in some of its places."""
        bank, rate = self.bank, rng.uniform(0.2, 0.7)
        tokens, traces = [*written.tokens], [*written.traces]
        swaps = {
            token: bank.relative(token, rng)
            for token in dict.fromkeys(tokens)
            if token in bank.families and rng.random() < rate * (1 if token.isalnum() else 0.4)
        }
        for index, (old, trace) in enumerate(zip(*written, strict=True)):
            if old not in swaps or old == r"\cdot":
                continue
            tokens[index] = new = bank.relative(old, rng) if old.isdigit() else swaps[old]
            near, far = trace[:, :2].min(axis=0), trace[:, :2].max(axis=0)
            size = float((far - near).max()) / bank.sides[old]
            example = bank.example(new, rng)
            room = (far[0] - near[0] + 0.15 * size) / (2 * example[:, 0].max() + 1e-3)
            x, y = (near + far) / 2
            y += (bank.centres[new] - bank.centres[old]) * size
            factors = max(min(size, room), 0.6 * size), size, 1
            traces[index] = (example * factors + (x, y, 0)).astype(np.float32)
        return Written(tokens, traces)


def _distorted(written: Written, rng: random.Random) -> Trace:
    """All strokes as one trace, with each symbol, and then the whole, bent a little."""
    noise = np.random.default_rng(rng.getrandbits(32))
    pieces = [trace for trace in written.traces if len(trace)]
    counts = np.array([len(piece) for piece in pieces])
    trace, starts = np.concatenate(pieces), counts.cumsum() - counts
    points = trace[:, :2]
    near, far = np.minimum.reduceat(points, starts), np.maximum.reduceat(points, starts)
    # A long bar or a root must stay clear of what it spans.
    sides = (far - near).max(axis=1, keepdims=True)
    freedom = rng.uniform(0.3, 1.3) / sides.clip(1) ** 1.5
    local = points - ((near + far) / 2).repeat(counts, axis=0)
    bends = noise.normal(0, (0.1, 0.1, 0.1, 0.1, 0.03, 0.03), (len(pieces), 6)) * freedom
    bends = bends.repeat(counts, axis=0)
    points += local[:, :1] * bends[:, :2] + local[:, 1:] * bends[:, 2:4] + bends[:, 4:]
    unit = sides.clip(0.2, 0.8).repeat(counts, axis=0)
    for _ in range(2):
        waves = local / unit @ noise.normal(0, 3.5, (2, 2))
        phases = noise.uniform(0, 7, (len(pieces), 2)).repeat(counts, axis=0)
        points += rng.uniform(0, 0.055) * unit * np.sin(waves + phases)

    width = float(np.ptp(points[:, 0])) + 1
    points[:, 1] += rng.uniform(0, 0.15) * np.sin(
        points[:, 0] * rng.uniform(0.3, 1) + 7 * rng.random()
    )
    stretch = min(log_uniform(rng, 0.75, 1.25), _WIDEST_EMS / width)
    tilt = rng.gauss(0, min(0.05, 0.3 / width))
    points[:] = points @ np.array([[stretch, tilt], [rng.gauss(0, 0.13) - tilt, 1]])
    return trace


def _boxes(written: Written, trace: Trace, pen: int) -> list[list[int] | None]:
    """The box of each token that has strokes, in the pixels of `trace`."""
    counts = np.array([len(piece) for piece in written.traces])
    starts = (counts.cumsum() - counts)[counts > 0]
    near = np.minimum.reduceat(trace[:, :2], starts) - pen / 2
    far = np.maximum.reduceat(trace[:, :2], starts) + pen / 2 + 1
    boxes = iter(np.hstack([near, far]).round().astype(int).tolist())
    return [next(boxes) if count else None for count in counts]
