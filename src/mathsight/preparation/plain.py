"""Formulas as people write them by hand: short, and without fonts, sizes or spacing."""

from collections.abc import Iterator
from itertools import pairwise

from mathsight.latex import symbols as sym
from mathsight.latex import tokens as tok
from mathsight.latex.grammar import CLOSERS, OPENERS, accepts
from mathsight.latex.spacing import SPACE_TOKENS

MOST_SYMBOLS = 32
_ALIKE = {
    r"\varepsilon": r"\epsilon",
    r"\vartheta": r"\theta",
    r"\varrho": r"\rho",
    r"\varsigma": r"\sigma",
    r"\varkappa": r"\kappa",
    r"\upsilon": "v",
    r"\imath": "i",
    r"\jmath": "j",
    r"\hslash": r"\hbar",
    r"\varnothing": r"\emptyset",
    r"\leqslant": r"\leq",
    r"\geqslant": r"\geq",
    r"\longrightarrow": r"\to",
    r"\longleftarrow": r"\leftarrow",
    r"\longleftrightarrow": r"\leftrightarrow",
    r"\Longrightarrow": r"\Rightarrow",
    r"\Longleftarrow": r"\Leftarrow",
    r"\Longleftrightarrow": r"\Leftrightarrow",
    r"\longmapsto": r"\mapsto",
    r"\bigtriangleup": r"\Delta",
    r"\triangle": r"\Delta",
    r"\top": "T",
    r"\intercal": "T",
    r"\star": "*",
    r"\bullet": r"\cdot",
    r"\mid": "|",
    r"\parallel": r"\|",
    r"\bot": r"\perp",
    r"\backslash": r"\setminus",
    r"\smallsetminus": r"\setminus",
    r"\widehat{": r"\hat{",
    r"\widetilde{": r"\tilde{",
    r"\overrightarrow{": r"\vec{",
    **{rf"\{size}{name}{{": rf"\{name}{{" for size in "dt" for name in ("frac", "binom")},
    **dict(zip(sym.ITALIC_GREEK, sym.UPPER_GREEK, strict=True)),
    **dict(zip(sym.MIDDLES, sym.BARS, strict=True)),
    **{name: delimiter for name, (_, delimiter) in sym.SIZED.items()},
    **{name: base for name, (font, base) in sym.STYLED.items() if font != r"\mathbb"},
    **dict.fromkeys((r"\begin{array}", r"\begin{smallmatrix}"), r"\begin{matrix}"),
    **dict.fromkeys((r"\end{array}", r"\end{smallmatrix}"), r"\end{matrix}"),
}
_UNSEEN = {*SPACE_TOKENS, *tok.COLUMNS, tok.LAST_RULE, r"\nolimits", r"\left.", r"\right."}
_BREAKS = {*sym.RELATIONS, ",", ";"}


def plain(token: str) -> str:
    """The token that a hand cannot tell this one from."""
    while token in _ALIKE:
        token = _ALIKE[token]
    return token


def by_hand(tokens: list[str]) -> Iterator[list[str]]:
    """The plain form of a formula, or of its clauses if it is long. One with words gives none."""
    if any(a in sym.UPRIGHT and b in sym.UPRIGHT for a, b in pairwise(tokens)):
        return
    for part in _parts(plain_form(tokens)):
        while part and part[-1] in (".", ",", ";"):
            part = part[:-1]
        if accepts(part):
            yield part


def plain_form(tokens: list[str]) -> list[str]:
    """Canonical tokens, made plain. Only the delimiters of a matrix keep `\\left` and `\\right`."""
    tokens = [token for token in map(plain, tokens) if token not in _UNSEEN]
    kept: list[str] = []
    opened: list[str] = []
    for before, token, after in zip(["", *tokens], tokens, [*tokens[1:], ""], strict=False):
        if token in tok.LEFTS and after != r"\begin{matrix}":
            token = token.removeprefix(r"\left")
        elif token in tok.RIGHTS and before != r"\end{matrix}":
            token = token.removeprefix(r"\right")
        elif token == r"\limits" and before not in sym.INTEGRALS:
            continue
        elif token in OPENERS and token not in tok.LEFTS and token not in tok.BEGINS:
            opened.append(token)
        elif token == "}" and opened.pop() in tok.GROUPS:
            continue
        if token == "}" and kept[-2:-1] == [r"\overline{"]:
            kept[-2] = r"\bar{"
        if token not in tok.GROUPS:
            kept.append(token)
    return kept


def _parts(tokens: list[str]) -> Iterator[list[str]]:
    """Cut at the relation or comma nearest the middle until each part is short."""
    if sum(token not in tok.STRUCTURAL for token in tokens) <= MOST_SYMBOLS:
        yield tokens
        return
    depth, breaks = 0, []
    for index, token in enumerate(tokens):
        depth += (token in OPENERS or token in sym.OPENERS) - (
            token in CLOSERS or token in sym.CLOSERS
        )
        if not depth and token in _BREAKS:
            breaks.append(index)
    if breaks:
        cut = min(breaks, key=lambda index: abs(2 * index - len(tokens)))
        yield from _parts(tokens[:cut])
        yield from _parts(tokens[cut + 1 :])
