"""Which handwritten symbols it takes to write a formula."""

from collections.abc import Iterable

from mathsight.latex import symbols as sym
from mathsight.latex import tokens as tok

_WRITTEN_WHOLE = sym.commands("sin cos tan log lim")
MARKS: dict[str, list[str]] = {
    r"\frac{": ["-"],
    r"\binom{": ["(", ")"],
    r"\sqrt[": [r"\sqrt{"],
    r"\bar{": ["-"],
    r"\overline{": ["-"],
    r"\hat{": [r"\wedge"],
    r"\tilde{": [r"\sim"],
    r"\vec{": [r"\to"],
    r"\dot{": ["."],
    r"\ddot{": [".", "."],
    r"\begin{cases}": [r"\{"],
    **{side + name: [name] for side in (r"\left", r"\right") for name in sym.DELIMITERS},
    **{name: list(name[1:]) for name in sym.FUNCTIONS if name not in _WRITTEN_WHOLE},
}
"""The symbols that stand for each token that is not collected under its own name."""
_BLANK = {tok.SUB, tok.SUP, tok.NEXT_ARGUMENT, tok.END_OPTION, "}", tok.CELL, tok.ROW, r"\limits"}
_BLANK |= {*tok.ENDS, r"\begin{matrix}", r"\begin{aligned}", r"\begin{gathered}"}


def needs(tokens: Iterable[str]) -> set[str]:
    """The symbols, and any tokens that cannot be laid out."""
    return {name for token in tokens if token not in _BLANK for name in MARKS.get(token, [token])}
