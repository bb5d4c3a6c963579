"""Symbols as Unicode, for the formats that are written from the tree."""

import html
import re
import unicodedata
from functools import cache

from mathsight.formats.mathml import to_mathml
from mathsight.latex import symbols as sym
from mathsight.latex.spacing import kind_of
from mathsight.latex.tree import Node, Row, Scripts, Space, Symbol, base_of

_DOTS = {r"\ldots": "\N{HORIZONTAL ELLIPSIS}", r"\cdots": "\N{MIDLINE HORIZONTAL ELLIPSIS}"}
_SELECTORS = dict.fromkeys([0xFE00, 0xFE01])
STRUCK = r"\not "
NEGATION = "\N{COMBINING LONG SOLIDUS OVERLAY}"


@cache
def character(name: str) -> str:
    """The Unicode for a symbol or a delimiter."""
    name = sym.SIZED[name][1] if name in sym.SIZED else name.removeprefix(r"\middle")
    if name == r"\not":
        return "/"
    if name.startswith(STRUCK):
        return unicodedata.normalize("NFC", character(name.removeprefix(STRUCK)) + NEGATION)
    if name in _DOTS:
        return _DOTS[name]
    return html.unescape(re.sub("<[^>]*>", "", to_mathml(name))).translate(_SELECTORS)


def with_negations(row: Row) -> Row:
    """Join each `\\not` and the symbol that it strikes into one symbol, for `character`."""
    joined: Row = []
    for node in row:
        base = base_of(node)
        if joined[-1:] != [Symbol(r"\not")] or base == joined[-1]:
            joined.append(node)
        elif isinstance(base, Symbol) and base.name not in sym.MIDDLES:
            struck = Symbol(STRUCK + base.name)
            joined[-1] = (
                Scripts(struck, node.sub, node.sup) if isinstance(node, Scripts) else struck
            )
        elif not isinstance(base, Space):
            joined.append(node)
    return joined


def spacing_class(node: Node) -> int:
    """As `kind_of`, in a row that may have struck symbols."""
    base = base_of(node)
    return kind_of(Symbol(base.name.removeprefix(STRUCK)) if isinstance(base, Symbol) else base)
