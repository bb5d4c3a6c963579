"""Arrays and derivations put together from real parts, since few real ones have many rows."""

import random

from mathsight.latex import tokens as tok
from mathsight.latex.grammar import accepts
from mathsight.preparation.variation import swap_symbols

_LONGEST_LINE, _LONGEST_CELL, _LONGEST_MATRIX = 45, 7, 70
_RELATIONS = ["="] * 8 + [r"\leq", r"\geq", r"\approx", r"\equiv", "<", "+", "-"]
_GRID_FENCES = (
    [("(", ")")] * 9 + [("[", "]")] * 3 + [(r"\{", ".")] * 3 + [("|", "|"), (r"\{", r"\}")]
)
_FLUSH = {token for token in tok.COLUMNS if "c" not in token}
_PRODUCT_SIGNS = [[], [], ["="], ["="], ["+"], [r"\otimes"], [r"\rightarrow"]]
_LIST_GAPS = [
    [*before, ",", *after]
    for before in ([], [], [r"\,"], ["\\ "])
    for after in ([], [r"\,"], ["\\ "], ["\\ "] * 2, ["\\ "] * 3, *[[r"\quad"], [r"\qquad"]] * 3)
]


class Parts:
    """What formulas offer: left-hand sides, what is short enough for a line, and matrices."""

    def __init__(self, formulas: list[list[str]]) -> None:
        flat = [f for f in formulas if tok.BEGINS.keys().isdisjoint(f) and tok.TAG not in f]
        sides = [(f[: f.index("=")], f[f.index("=") + 1 :]) for f in flat if "=" in f[1:12]]
        sides = [(left, right) for left, right in sides if accepts(left)]
        self.names = [left for left, _ in sides] or [["A"]]
        lines = [right for _, right in sides] + [f for f in flat if "=" not in f]
        self.lines = [line for line in lines if len(line) <= _LONGEST_LINE] or [["x"]]
        self.cells = [part for part in self.names + lines if len(part) <= _LONGEST_CELL] or [["x"]]
        bare = (f for f in formulas if len(f) <= _LONGEST_MATRIX and is_bare_array(f))
        self.matrices = [array for array in bare if "=" not in array]


def compose(parts: Parts, rng: random.Random) -> list[str]:
    """A derivation of up to 13 rows, or a table of up to 9 with or without rules."""
    if rng.random() < 0.3:
        return surround(_table(parts, rng), parts, rng)
    kind = rng.choices(["aligned", "gathered", "array"], [7, 2, 1])[0]
    named, tab = rng.choice([0, 0, 0.3, 1]), [tok.CELL] * (kind == "aligned")
    rows = rng.choice([2, 3, 3, 4, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13])
    # Short lines teach as much about rows, for fewer pixels.
    draws, echoes = rng.choice([1, 2, 4] if rows < 6 else [1, 2, 4, 8]), rng.choice([0, 0, 0.8])
    tokens: list[str] = []
    line: list[str] = []
    for row in range(rows):
        left = rng.choice(parts.names) if row == 0 or not tab or rng.random() < named else []
        # The steps of a real derivation look alike, which makes it easy to lose one's place.
        if line and rng.random() < echoes:
            line = swap_symbols(line, 0.15, rng)
        else:
            line = min(rng.choices(parts.lines, k=draws), key=len)
        tokens += [tok.ROW, *left, *tab, rng.choice(_RELATIONS), *line]
    spec = [rng.choice(["<c>", "<l>"])] * (kind == "array")
    return [rf"\begin{{{kind}}}", *tokens[1:], rf"\end{{{kind}}}", *spec]


def _table(parts: Parts, rng: random.Random) -> list[str]:
    columns, numeric, ruled = rng.randint(1, 8), rng.choice([0.3, 1]), rng.choice([0, 0, 0.4, 1])
    tokens = []
    for row in range(rng.randint(2, 9)):
        tokens += [tok.ROW] * (row > 0) + [tok.LINE] * (row > 0 and rng.random() < ruled)
        for column in range(columns):
            number = [*str(rng.choice([0, 1, rng.randint(-9, 9), rng.randint(0, 99)]))]
            tokens += [tok.CELL] * (column > 0)
            tokens += number if rng.random() < numeric else rng.choice(parts.cells)
    letter = rng.choice("ccccrl")
    spec = [f"<{'|' * (n > 0 and rng.random() < ruled)}{letter}>" for n in range(columns)]
    return [r"\begin{array}", *tokens, r"\end{array}", *spec]


def is_bare_array(tokens: list[str]) -> bool:
    """Whether a formula is one array with nothing around it."""
    alone = tokens[0] == r"\begin{array}" and tokens.count(tokens[0]) == 1
    return alone and (tokens[-1] in tok.COLUMNS or tokens[-1] == tok.LAST_RULE)


def surround(array: list[str], parts: Parts, rng: random.Random) -> list[str]:
    """Set a bare array in delimiters, as a matrix or as cases, within a short formula.

    A matrix may be followed by others, as in a product or a list of definitions.
    """
    if {"=", tok.ROW} <= set(array) and rng.random() < 0.7:
        return array
    fences, narrow = rng.choice(_GRID_FENCES), rng.random() < 0.35
    if not {*array}.isdisjoint(_FLUSH) and rng.random() < 0.6:
        fences = r"\{", "."
    tokens = [*rng.choice(parts.names), "="] if rng.random() < 0.85 else []
    if rng.random() < 0.2:
        tokens += rng.choice(parts.names)
    tokens += _fenced(array, fences, narrow, rng)
    if array in parts.matrices and "." not in fences:
        gap = rng.choice(_LIST_GAPS) if rng.random() < 0.55 else None
        for _ in range(rng.choice([0, 0, 1, 1, 2, 3])):
            tokens += [*gap, *rng.choice(parts.names), "="] if gap else rng.choice(_PRODUCT_SIGNS)
            other = rng.choice([swap_symbols(array, 0.3, rng), rng.choice(parts.matrices)])
            tokens += _fenced(other, fences, narrow, rng)
    return tokens + rng.choice([[], [], [","], ["."], [r"\,", "."], rng.choice(parts.names)])


def _fenced(
    array: list[str], fences: tuple[str, str], narrow: bool, rng: random.Random
) -> list[str]:
    """With `narrow`, in the environment that amsmath has for it, if there is one."""
    end, (left, right) = array.index(r"\end{array}"), fences
    cells, spec = array[1:end], array[end + 1 :]
    if narrow and right == "." and len(spec) <= 2:
        return [r"\begin{cases}", *cells, r"\end{cases}"]
    if narrow and set(spec) == {"<c>"}:
        kind = "smallmatrix" if rng.random() < 0.12 else "matrix"
        array = [rf"\begin{{{kind}}}", *cells, rf"\end{{{kind}}}"]
    return [r"\left" + left, *array, r"\right" + right]
