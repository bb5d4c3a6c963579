"""From an author's formula to the canonical token lists that it yields."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

from mathsight.errors import LatexError
from mathsight.latex.canonical import canonical
from mathsight.latex.grammar import accepts
from mathsight.latex.macros import Macro
from mathsight.latex.parser import parse
from mathsight.latex.spacing import SPACE_TOKENS
from mathsight.latex.symbols import FRACTIONS
from mathsight.latex.tokens import GROUPS, LIMITS, STRUCTURAL, tokenize
from mathsight.latex.tree import Grid, Row, Style
from mathsight.preparation.extraction import Document

_UNSEEN = {*SPACE_TOKENS, *GROUPS, *LIMITS, "}", ",", ".", ";", *(n + "{" for n in FRACTIONS)}


@dataclass(frozen=True)
class Limits:
    """Bounds on a formula's source text and on its canonical tokens."""

    min_characters: int = 1
    max_characters: int = 4096
    max_tokens: int = 400


PAPER_LIMITS = Limits(35, 1024, 175)


def clean(document: Document, limits: Limits, style: int) -> tuple[list[str], Counter[str]]:
    """A document's formulas as tab-separated tokens, and how many were dropped for each reason.

    Each line of a multi-line formula also counts as a formula of its own. All are taken to be
    set in `style`.
    """
    kept = []
    dropped: Counter[str] = Counter()
    macros = document.all_macros()
    for source in document.formulas:
        try:
            if len(source) < limits.min_characters:
                raise LatexError("too short")
            if len(source) > limits.max_characters:
                raise LatexError("too long")
            whole = _parse(source, macros)
        except LatexError as error:
            dropped[error.reason] += 1
            continue
        for row in (whole, *_lines(whole)):
            try:
                kept.append("\t".join(checked_tokens([Style(style), *row], limits)))
            except LatexError as error:
                dropped[error.reason] += 1
    return kept, dropped


def checked_tokens(row: Row, limits: Limits) -> list[str]:
    """The canonical tokens of a formula that is fit to train on."""
    tokens = tokenize(canonical(row))
    if STRUCTURAL.issuperset(tokens):
        raise LatexError("empty")
    if len(tokens) > limits.max_tokens:
        raise LatexError("too long")
    if not accepts(tokens):
        raise LatexError("outside the grammar")
    return tokens


def likeness(formula: str) -> str:
    """What is left of tab-separated tokens when spacing, style and punctuation are ignored."""
    return "\t".join(token for token in formula.split("\t") if token not in _UNSEEN)


def _parse(source: str, macros: Mapping[str, Macro]) -> Row:
    """Parse a formula, which in a list may be the bare inside of an alignment."""
    try:
        return parse(source, macros)
    except LatexError as error:
        if error.reason != "unbalanced":
            raise
    return parse(rf"\begin{{eqnarray}}{source}\end{{eqnarray}}", macros)


def _lines(row: Row) -> list[Row]:
    grid = next((node for node in row if isinstance(node, Grid)), None)
    if grid is None or grid.kind not in ("aligned", "gathered") or len(grid.rows) < 2:
        return []
    return [[node for cell in cells for node in cell] for cells in grid.rows if len(cells) <= 2]
