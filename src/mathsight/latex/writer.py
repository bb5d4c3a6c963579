"""Spelling a canonical formula as a careful author would."""

import re
from collections.abc import Iterable, Sequence

from mathsight.errors import LatexError
from mathsight.latex import symbols as sym
from mathsight.latex import tokens as tok
from mathsight.latex.canonical import canonical
from mathsight.latex.parser import parse
from mathsight.latex.spacing import NO_EDGES, SPACE_TOKENS, Edges, kind_of, natural_gaps
from mathsight.latex.tree import Command, Fence, Grid, Group, Node, Row, Scripts, Space, Symbol
from mathsight.latex.words import spelling, with_words

INLINE = r"\textstyle "
"""How a formula starts that was set in running text."""
_ENDS_IN_WORD = re.compile(r"\\[a-zA-Z]+$")
_MATRIX_NAMES = {delimiters: name for name, delimiters in sym.FENCED_MATRICES.items()}
_PLAIN = sym.UPRIGHT | {r"\text{-}": "-"} | dict.fromkeys(SPACE_TOKENS, "")
_BARE_SCRIPTS = {
    *sym.LOWER_GREEK,
    *sym.UPPER_GREEK,
    *sym.commands("infty dagger circ ell top star pm mp"),
}


def write_tokens(tokens: Sequence[str]) -> tuple[str, str | None]:
    """The LaTeX of tokens that the grammar accepts, and the text of their tag if they have one."""
    tag = None
    if tok.TAG in tokens:
        start = tokens.index(tok.TAG)
        tag = tag_text(tokens[start + 1 : -1])
        tokens = tokens[:start]
    if tok.STRUCTURAL.issuperset(tokens) or not (
        latex := write(canonical(parse(tok.spell(tokens))))
    ):
        raise LatexError("empty")
    return latex, tag


def tag_text(tokens: Sequence[str]) -> str:
    """The plain text of an equation's number."""
    return "".join(_PLAIN.get(token, token) for token in tokens)


def write(row: Row) -> str:
    """The LaTeX of a canonical formula."""
    row, style = in_own_style(row)
    return INLINE * (style == sym.TEXT) + _row(row, style)


def in_own_style(row: Row) -> tuple[Row, int]:
    """A canonical formula and its style: text style if it has small operators and nothing large."""
    if r"{\textstyle" in tok.tokenize(row):
        inline = canonical(row, sym.TEXT)
        if {r"{\displaystyle", r"\dfrac{", r"\dbinom{"}.isdisjoint(tok.tokenize(inline)):
            return inline, sym.TEXT
    return row, sym.DISPLAY


def _join(pieces: Iterable[str]) -> str:
    """Concatenate, with a space wherever a command would run into a letter or digit."""
    joined: list[str] = []
    for piece in filter(None, pieces):
        if joined and piece == " " and joined[-1].endswith(" "):
            continue
        if joined and piece[0].isalnum() and _ENDS_IN_WORD.search(joined[-1][-24:]):
            joined.append(" ")
        joined.append(piece)
    return "".join(joined)


def _row(row: Row, style: int, edges: Edges = NO_EDGES) -> str:
    """Write a row, with spaces in the source where TeX leaves some in the picture."""
    row = with_words(row, style, edges)
    kinds = [kind_of(node) for node in row if not isinstance(node, Space)]
    gaps = iter(natural_gaps(kinds, [style] * len(kinds), edges))
    pieces: list[str] = []
    previous: Node | None = None
    for node in row:
        if isinstance(node, Space):
            wide = bool(previous) and node.width >= 18
        else:
            gap = next(gaps)
            wide = (
                bool(previous)
                and not isinstance(previous, Space)
                and (gap > 3 or _breathes(previous, gap))
            )
        wide = wide or (isinstance(previous, Space) and previous.width >= 18)
        pieces += [" " * wide, _node(node, style)]
        previous = node
    return _join(pieces)


def _breathes(node: Node | None, gap: int) -> bool:
    """Whether a thin space after this node shows in the source: after a comma or a sum's limits."""
    if not node or not gap:
        return False
    return kind_of(node) == sym.PUNCT or (kind_of(node) == sym.OP and isinstance(node, Scripts))


def _node(node: Node, style: int) -> str:
    if isinstance(node, Symbol):
        return node.name
    if isinstance(node, Scripts):
        return _scripts(node, style)
    if isinstance(node, Command):
        return _command(node, style)
    if isinstance(node, Fence):
        return _fence(node, style)
    if isinstance(node, Group):
        return _group(node, style)
    if isinstance(node, Grid):
        return _grid(node, node.kind)
    return tok.tokenize([node])[0]


def _group(group: Group, style: int) -> str:
    only = group.row[0] if len(group.row) == 1 else None
    if only and group.kind == sym.OP:
        return rf"\operatorname{{{spelling(only)}}}"
    if isinstance(only, Symbol) and only.name in sym.SIZED:
        return "".join(sym.SIZED[only.name])
    return f"{{{_row(group.row, style)}}}"


def _scripts(node: Scripts, style: int) -> str:
    pieces = [_node(node.base, style)]
    if node.limits is not None:
        pieces.append(tok.LIMITS[not node.limits])
    sup = node.sup or []
    primes = next((i for i, item in enumerate(sup) if item != Symbol(r"\prime")), len(sup))
    if primes == len(sup) and kind_of(node) != sym.OP:
        return _join([*pieces, "'" * primes, _script("_", node.sub, style)])
    return _join([*pieces, _script("_", node.sub, style) + _script("^", sup, style)])


def _script(mark: str, row: Row | None, style: int) -> str:
    if not row:
        return ""
    text = _row(row, sym.script_style(style))
    return mark + (
        text if text in _BARE_SCRIPTS or re.fullmatch(r"[\w*+-]", text) else f"{{{text}}}"
    )


def _command(node: Command, style: int) -> str:
    name = node.name
    if name in sym.STYLES:
        return f"{{{_join([name, _row(node.args[0], sym.STYLES.index(name))])}}}"
    if name in sym.ALPHABETS or name == r"\text":
        return f"{name}{{{_join(_node(letter, style) for letter in node.args[0])}}}"
    styles = sym.argument_styles(name, len(node.args), style)
    args = [_row(arg, level) for arg, level in zip(node.args, styles, strict=True)]
    if name == r"\atop":
        return rf"\genfrac{{}}{{}}{{0pt}}{{}}{{{args[0]}}}{{{args[1]}}}"
    if name + "[" in tok.WITH_OPTION and len(args) == 2:
        option = f"{{{args[0]}}}" if "]" in args[0] or not args[0] else args[0]
        return f"{name}[{option}]{{{args[1]}}}"
    return name + "".join(f"{{{arg}}}" for arg in args)


def _fence(fence: Fence, style: int) -> str:
    only = fence.row[0] if len(fence.row) == 1 else None
    name = _MATRIX_NAMES.get((fence.left, fence.right))
    if name and isinstance(only, Grid) and only.kind == "matrix":
        return _grid(only, name)
    inside = _row(fence.row, style, (sym.OPEN, sym.CLOSE))
    return _join([r"\left" + fence.left, inside, r"\right" + fence.right])


def _grid(grid: Grid, name: str) -> str:
    style = sym.GRIDS[grid.kind][1]
    lines = []
    for number, cells in enumerate(grid.rows):
        pieces = [r"\hline "] * (number in grid.lines)
        for column, cell in enumerate(cells):
            paired = grid.kind == "aligned" and column % 2
            text = _row(cell, style, (sym.ORD, None) if paired else NO_EDGES)
            if column == 0:
                # TeX would take these as an option of the line break before them.
                pieces.append(re.sub(r"^[\[*]", lambda m: tok.spell([m[0]]) + " ", text))
            else:
                pieces += [" ", "&" if paired else "& ", text]
        lines.append(_join(pieces).lstrip())
    body = r" \\ ".join(lines + [r"\hline"] * (len(lines) in grid.lines))
    if name == "substack":
        return rf"\substack{{{body}}}"
    return rf"\begin{{{name}}}{f'{{{grid.spec}}}' if grid.spec else ''} {body} \end{{{name}}}"
