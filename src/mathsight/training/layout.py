"""Setting handwritten symbols by TeX's rules of layout, with a writer's liberties."""

import random
from collections.abc import Callable

import numpy as np

from mathsight.imaging.strokes import Trace
from mathsight.latex import symbols as sym
from mathsight.latex import tokens as tok
from mathsight.latex.grammar import CLOSERS
from mathsight.preparation.hand_store import NO_INK, Written
from mathsight.preparation.hand_symbols import RADICAL
from mathsight.preparation.needs import MARKS

type Hand = Callable[[str], tuple[Trace, float]]
"""Gives a symbol's strokes, centred on zero, and the y at which its middle belongs."""

_AXIS = -0.27
_ROW_ENDS = {*CLOSERS, tok.END, tok.NEXT_ARGUMENT, tok.END_OPTION, tok.CELL, tok.ROW}
_PAIRED = {*sym.OPENERS, *sym.CLOSERS, "|", r"\|"}


class _Box:
    """Strokes that move together, each with its token's index. The baseline is at y = 0."""

    left: float
    top: float
    right: float
    bottom: float

    def __init__(self, *parts: _Box) -> None:
        self.marks: list[tuple[int, Trace]] = [mark for part in parts for mark in part.marks]
        sides = [(p.left, p.top, p.right, p.bottom) for p in parts] or [(0.0, -0.4, 0.1, 0.0)]
        lefts, tops, rights, bottoms = zip(*sides, strict=True)
        self.left, self.top = min(lefts), min(tops)
        self.right, self.bottom = max(rights), max(bottoms)

    @classmethod
    def of(cls, index: int, trace: Trace) -> _Box:
        box = cls()
        box.marks = [(index, trace)]
        box.left, box.top, _ = trace.min(axis=0).tolist()
        box.right, box.bottom, _ = trace.max(axis=0).tolist()
        return box

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def middle(self) -> float:
        return (self.left + self.right) / 2

    def move(self, across: float, down: float, wider: float = 1, taller: float = 1) -> _Box:
        """Scale about the origin, then shift."""
        factor, shift = np.array([[wider, taller, 1], [across, down, 0]], np.float32)
        self.marks = [(index, trace * factor + shift) for index, trace in self.marks]
        self.left, self.right = self.left * wider + across, self.right * wider + across
        self.top, self.bottom = self.top * taller + down, self.bottom * taller + down
        return self

    def span(self, top: float, bottom: float) -> _Box:
        """Stretch to these heights."""
        taller = (bottom - top) / max(self.height, 0.1)
        return self.move(0, top - self.top * taller, taller**0.35, taller)


class Layout:
    """One writer setting one formula."""

    def __init__(self, tokens: list[str], hand: Hand, rng: random.Random) -> None:
        self.tokens, self.hand, self.rng, self.next = [*tokens, tok.END], hand, rng, 0
        self.gap, self.operator_gap = rng.uniform(0.07, 0.38), rng.uniform(0, 0.35)
        self.script_size, self.lift = rng.uniform(0.48, 0.88), rng.uniform(-0.04, 0.24)
        self.drop, self.fraction_gap = rng.uniform(-0.04, 0.16), rng.uniform(0.1, 0.4)
        self.wobble = rng.uniform(0.015, 0.06)

    def written(self) -> Written:
        """Each token's strokes."""
        pieces: list[list[Trace]] = [[NO_INK] for _ in self.tokens[1:]]
        for index, trace in self._row().marks:
            pieces[index].append(trace)
        return Written(self.tokens[:-1], [np.concatenate(piece) for piece in pieces])

    def _row(self, size: float = 1) -> _Box:
        """Set tokens up to the end of their row, and pass over that end."""
        rng = self.rng
        atoms: list[_Box] = []
        opened: list[tuple[str, int]] = []
        x = baseline = space = 0.0
        while (token := self.tokens[self.next]) not in _ROW_ENDS:
            base = self._base()
            if token in _PAIRED:
                if opened and (token in sym.CLOSERS or opened[-1][0] == token not in sym.OPENERS):
                    self._enclose(atoms, opened.pop()[1], base, baseline)
                elif token not in sym.CLOSERS:
                    opened.append((token, len(atoms)))
            atom = self._scripted(base, token)
            kind = sym.CLASSES.get(token, sym.INNER)
            around = self.operator_gap * size * (kind in (sym.BIN, sym.REL, sym.OP, sym.INNER))
            x += (self.gap * size**0.5 + max(space, around)) * rng.uniform(0.3, 1.5) - 0.02
            baseline = 0.8 * baseline + rng.gauss(0, self.wobble)
            atoms.append(atom.move(x - atom.left, baseline))
            x, space = atom.right, around + 0.15 * (kind == sym.PUNCT)
        self.next += 1
        return _Box(*atoms).move(0, 0, size, size)

    def _enclose(self, atoms: list[_Box], first: int, closer: _Box, baseline: float) -> None:
        """Grow a pair of delimiters to what stands between them."""
        inside, opener = _Box(*atoms[first + 1 :]), atoms[first]
        if inside.height > 1.1 * closer.height and self.rng.random() < 0.85:
            for box, level in ((opener, 0), (closer, baseline)):
                right = box.right
                top, bottom = (self.rng.uniform(-0.12, 0.12) * inside.height for _ in range(2))
                box.span(inside.top + top - level, inside.bottom + bottom - level)
                box.move(right - box.right, 0)

    def _symbol(self, name: str, index: int) -> _Box:
        if name in MARKS and name in sym.FUNCTIONS:
            letters: list[_Box] = []
            for letter in MARKS[name]:
                box = self._symbol(letter, index)
                letters.append(box.move(letters[-1].right + 0.04 - box.left if letters else 0, 0))
            return _Box(*letters)
        trace, centre = self.hand(name)
        return _Box.of(index, trace).move(0, centre)

    def _base(self) -> _Box:
        index, token = self.next, self.tokens[self.next]
        self.next += 1
        if token in sym.CLASSES:
            return self._symbol(token, index)
        if token in tok.TWO_ARGUMENTS:
            return self._fraction(token, index)
        if token in (RADICAL, r"\sqrt["):
            return self._root(token, index)
        if token in tok.BEGINS:
            grid = self._grid(token)
            return self._fenced(grid, (r"\{", index)) if token in MARKS else grid
        inside = self._row()
        if token in tok.LEFTS:
            right = MARKS[self.tokens[self.next - 1]][0], self.next - 1
            return self._fenced(inside, (MARKS[token][0], index), right)
        return self._accented(inside, token, index)

    def _scripted(self, base: _Box, token: str) -> _Box:
        rng, parts = self.rng, [base]
        stacked = token in sym.TAKES_LIMITS and rng.random() < 0.85
        if self.tokens[self.next] in tok.LIMITS:
            stacked, self.next = True, self.next + 1
        while (opener := self.tokens[self.next]) in (tok.SUB, tok.SUP):
            self.next += 1
            size = self.script_size * rng.uniform(0.85, 1.15)
            script, gap = self._row(size), rng.uniform(0.04, 0.25)
            across = base.right + rng.uniform(-0.04, 0.08 + self.gap / 2) - script.left
            if stacked:
                across = base.middle - script.middle + rng.gauss(0.03, 0.1)
                below = base.bottom + gap - script.top
                down = below if opener == tok.SUB else base.top - gap - script.bottom
            elif opener == tok.SUP:
                down = min(base.top, -0.4) - self.lift - _AXIS * size + rng.gauss(0, 0.06)
                down = min(down, -0.25 - script.bottom)
                if len(parts) > 1:
                    down = min(down, parts[1].top - 0.05 - script.bottom)
            else:
                low = base.bottom - 0.12 if base.bottom > 0.25 else base.bottom / 2
                down = max(low, 0) + self.drop - _AXIS * size + rng.gauss(0, 0.04)
                down = max(down, -0.3 - script.top)
            parts.append(script.move(across, down))
        return _Box(*parts)

    def _line(self, name: str, index: int, width: float) -> _Box:
        """A mark centred on zero and stretched to a width."""
        box = _Box.of(index, self.hand(name)[0])
        wider = width / max(box.width, 0.05)
        return box.move(0, 0, wider, min(wider**0.5, 0.22 / max(box.height, 0.01)))

    def _fraction(self, token: str, index: int) -> _Box:
        rng, size = self.rng, self.rng.uniform(0.72, 1)
        above, below = self._row(size), self._row(size)
        width = max(above.width, below.width) * rng.uniform(0.92, 1.15) + rng.uniform(0, 0.45)
        for part, edge, sign in ((above, above.bottom, -1), (below, below.top, 1)):
            aside = rng.gauss(0, 0.04 + 0.12 * max(width - part.width, 0))
            gap = self.fraction_gap * rng.uniform(0.6, 1.4)
            part.move(aside - part.middle, _AXIS + sign * gap - edge)
        if token == r"\binom{":
            return self._fenced(_Box(above, below), ("(", index), (")", index))
        return _Box(above, below, self._line("-", index, width).move(0, _AXIS))

    def _root(self, token: str, index: int) -> _Box:
        rng = self.rng
        parts = [self._row(rng.uniform(0.4, 0.6))] if token != RADICAL else []
        inside, trace = self._row(), self.hand(RADICAL)[0].copy()
        x, y = trace[:, 0], trace[:, 1]
        top = inside.top - rng.uniform(0.15, 0.35)
        y[:] = np.interp(y, (y.min(), y.max()), (top, inside.bottom + rng.uniform(-0.05, 0.2)))
        # The hook keeps its width, and only the roof is stretched.
        roof = (y < top + 0.3 * (y.max() - top)) & (x >= x[y.argmax()])
        corner = x[roof].min() if roof.any() else x.mean()
        start = inside.left - rng.uniform(0.05, 0.3)
        hook = min(float(corner - x.min()), 0.7)
        end = inside.right + rng.uniform(-0.1, 0.3)
        x[:] = np.interp(x, (x.min(), corner, x.max()), (start - hook, start, end))
        for degree in parts:
            degree.move(start - 0.4 * hook - degree.right, top + 0.3 - degree.bottom)
        return _Box(inside, _Box.of(index, trace), *parts)

    def _accented(self, inside: _Box, token: str, index: int) -> _Box:
        names, rng = MARKS[token], self.rng
        if names[0] == ".":
            dots = (_Box.of(index, self.hand(".")[0]) for _ in names)
            mark = _Box(*(dot.move(0.2 * number, 0) for number, dot in enumerate(dots)))
        else:
            mark = self._line(names[0], index, max(inside.width, 0.3) * rng.uniform(0.8, 1.15))
        across = inside.middle - mark.middle + rng.gauss(0.02, 0.04)
        return _Box(inside, mark.move(across, inside.top - rng.uniform(0.07, 0.2) - mark.bottom))

    def _fenced(self, inside: _Box, *sides: tuple[str, int]) -> _Box:
        parts, rng = [inside], self.rng
        for is_right, (name, index) in enumerate(sides):
            top, bottom, gap = (rng.uniform(-0.05, 0.25) for _ in range(3))
            box = self._symbol(name, index).span(inside.top - top, inside.bottom + bottom)
            left, right = inside.left - gap - 0.05, inside.right + gap + 0.05
            parts.append(box.move(right - box.left if is_right else left - box.right, 0))
        return _Box(*parts)

    def _grid(self, token: str) -> _Box:
        rng, rows = self.rng, [[self._row()]]
        while (end := self.tokens[self.next - 1]) not in tok.ENDS:
            rows += [[]] * (end == tok.ROW)
            rows[-1].append(self._row())
        kind = tok.BEGINS[token]
        x, gap = 0.0, self.operator_gap if kind == "aligned" else rng.uniform(0.5, 1.2)
        for column in range(max(map(len, rows))):
            cells = [row[column] for row in rows if column < len(row)]
            width = max(cell.width for cell in cells)
            share = {"aligned": 1 - column % 2, "cases": 0}.get(kind, 0.5)
            for cell in cells:
                cell.move(x + share * (width - cell.width) - cell.left + rng.gauss(0, 0.07), 0)
            x += width + gap
        lines, y, gap = [_Box(*row) for row in rows], 0.0, rng.uniform(0.25, 0.7)
        for line in lines:
            y = line.move(0, y - line.top).bottom + gap * rng.uniform(0.8, 1.2)
        return _Box(*lines).move(0, _AXIS - lines[-1].bottom / 2)
