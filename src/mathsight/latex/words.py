"""Grouping a row's letters into the words, text and operator names an author would type."""

import re
from dataclasses import replace

from mathsight.latex import symbols as sym
from mathsight.latex.spacing import Edges, gaps_of, space_out
from mathsight.latex.tree import Command, Group, Node, Row, Scripts, Space, Symbol, base_of

_WORD_SPACE = Space(6, scaled=False)
_PROSE = re.compile(r"(?<!W)_?(?:[Ww]+_)*[Ww]+_?")
_SHORT_WORDS = frozenset("and or if for with where otherwise else when all as on in at".split())  # noqa: SIM905


def with_words(row: Row, style: int, edges: Edges) -> Row:
    """Rewrite a row so that a run of letters in one alphabet is a `Command` named for it."""
    row = _join_letters(row)
    if not any(isinstance(node, Space) for node in row):
        return _join_text(row, style)
    drawn, _, gaps = gaps_of(row, style, edges)
    return _join_text(space_out(drawn, gaps, style, edges, _look_alike), style)


def _join_letters(row: Row) -> Row:
    joined: Row = []
    for node in row:
        base = base_of(node)
        if not isinstance(base, Symbol) or base.name not in sym.STYLED:
            joined.append(node)
            continue
        font, letter = sym.STYLED[base.name]
        last = joined[-1] if joined else None
        if (
            isinstance(last, Command)
            and last.name == font
            and font not in (r"\mathcal", r"\mathbb", r"\mathscr")
        ):
            word = Command(font, [[*last.args[0], Symbol(letter)]])
            joined.pop()
        else:
            word = Command(font, [[Symbol(letter)]])
        joined.append(replace(node, base=word) if isinstance(node, Scripts) else word)
    return joined


def spelling(node: Node) -> str:
    """The letters of an upright word, or nothing for any other node."""
    if isinstance(node, Command) and node.name == r"\mathrm":
        return "".join(letter.name for letter in node.args[0] if isinstance(letter, Symbol))
    return ""


def _look_alike(node: Node) -> tuple[Node, int] | None:
    """An upright word may be an operator, and `\\bigl(` may have been typed as `\\big(`."""
    if len(word := spelling(node)) > 1 and word not in _SHORT_WORDS:
        return Group([node], sym.OP), 0
    if isinstance(node, Symbol) and node.name in sym.SIZED:
        return Group([node]), 0
    return None


def _join_text(row: Row, style: int) -> Row:
    """Turn upright words that word spaces or quads set apart, with those spaces, into `\\text`."""
    if style >= sym.SCRIPT:
        return row
    shape = "".join("_" if n == _WORD_SPACE else ".wW"[min(len(spelling(n)), 2)] for n in row)
    for found in reversed(list(_PROSE.finditer(shape))):
        start, end = found.span()
        text = "".join(spelling(node) or " " for node in row[start:end])
        apart = (
            " " in text
            or text in _SHORT_WORDS
            or any(isinstance(node, Space) and node.width >= 18 for node in row[end : end + 1])
        )
        if "W" in found[0] and apart:
            row = [*row[:start], Command(r"\text", [[Symbol(text)]]), *row[end:]]
    return row
