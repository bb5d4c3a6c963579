"""Typst mathematics, written from the canonical tree."""

import re
from collections.abc import Callable
from typing import NamedTuple

from mathsight.formats import typst_names as names
from mathsight.formats.characters import NEGATION, STRUCK, character, spacing_class, with_negations
from mathsight.latex import symbols as sym
from mathsight.latex.canonical import canonical
from mathsight.latex.parser import parse
from mathsight.latex.spacing import NO_EDGES, Edges
from mathsight.latex.tokens import STRUCTURAL, tokenize
from mathsight.latex.tree import (
    Command,
    Fence,
    Grid,
    Group,
    Node,
    Row,
    Scripts,
    Space,
    Symbol,
    base_of,
)
from mathsight.latex.words import spelling, with_words
from mathsight.latex.writer import in_own_style

type Paint = Callable[[str], str]
"""Given the next token that draws something, a template to put around its source."""

_PAIRS = {"(": ")", "[": "]", r"\{": r"\}"}
_BRACKETS = {*_PAIRS, *_PAIRS.values()}
_BARS = "|\N{DOUBLE VERTICAL LINE}"
_BAR_IN_SHORTHAND = re.compile(r"(?<=[\[|])\||\|(?=\]|->|=>)")
_NUMBER = re.compile(r"\d+\.?\d*")
_BARE_SCRIPT = re.compile(r"[a-zA-Z]+|\d+|[*+-]")
_TALL = re.compile(r"frac|binom|atop|begin|brace|\\(sum|prod|i+nt|oint|big|Big|left|sqrt|lim)")


class _Place(NamedTuple):
    style: int
    paint: Paint | None
    in_call: bool = False
    """Whether a comma here would end an argument."""


def to_typst(latex: str, paint: Paint | None = None) -> str:
    """A display equation, with its dollar signs."""
    row, style = in_own_style(canonical(parse(latex)))
    row = [node for node in row if not (isinstance(node, Command) and node.name == r"\tag")]
    place = _Place(style, paint, in_call=style == sym.TEXT)
    only = row[0] if len(row) == 1 else None
    if isinstance(only, Grid) and only.kind in ("aligned", "gathered"):
        source = r" \ ".join(map(" & ".join, _cells(only, place))).replace('"" &', "&")
    else:
        source = f"inline({_row(row, place)})" if place.in_call else _row(row, place)
    return "$ {} $".format(_BAR_IN_SHORTHAND.sub(r"\\|", source))


def _row(row: Row, place: _Place, edges: Edges = NO_EDGES) -> str:
    row = with_negations(row if place.paint else with_words(row, place.style, edges))
    bare = not place.paint and _brackets_may_be_bare(row)
    source, last = "", ""
    for node in row:
        piece = _node(node, place)
        if bare and piece[:2] in (r"\(", r"\)", r"\[", r"\]", r"\{", r"\}"):
            piece = piece[1:]
        if last and _is_apart(last, piece):
            source += " "
        joins_number = _NUMBER.fullmatch(last + piece) is not None
        source, last = source + piece, last * joins_number + piece
    return source or '""'


def _brackets_may_be_bare(row: Row) -> bool:
    """Typst pairs bare brackets and grows them, which is harmless if all is paired and low."""
    due = []
    for node in row:
        base = base_of(node)
        name = base.name if isinstance(base, Symbol) else ""
        if name in _PAIRS and base is node:
            due.append(_PAIRS[name])
        elif due[-1:] == [name]:
            due.pop()
        elif name in _BRACKETS or (due and _TALL.search(" ".join(tokenize([base])))):
            return False
    return not due


def _is_apart(last: str, piece: str) -> bool:
    """Whether a space goes between two pieces. Typst shows one that is beside a bar or a string."""
    if _NUMBER.fullmatch(last) and (piece[0].isdigit() or piece == "."):
        return "." in last and piece == "."
    if last[-1] in _BARS or piece[0] in _BARS or last[-1] == '"' or piece[0] == '"':
        return False
    is_applied = piece[0] == "(" and len(last) == 1 and last.isalpha()
    return not (is_applied or last in ("(", "[", "{") or piece[0] in ")]},")


def _node(node: Node, place: _Place) -> str:
    if isinstance(node, Symbol):
        return _painted(node.name, place).format(_symbol(node.name, place))
    if isinstance(node, Space):
        return names.SPACES[int(node.width)]
    if isinstance(node, Scripts):
        return _scripts(node, place)
    inside = place._replace(in_call=True)
    if isinstance(node, Command):
        return _command(node, inside)
    if isinstance(node, Fence):
        return _fence(node, inside)
    if isinstance(node, Grid):
        return _grid(node, inside)
    assert isinstance(node, Group)
    if node.kind == sym.OP:
        return f'op("{spelling(node.row[0])}")'
    return f'class("normal", {_row(node.row, inside)})' if node.row else '""'


def _painted(token: str, place: _Place) -> str:
    return place.paint(token) if place.paint and token not in STRUCTURAL else "{}"


def _symbol(name: str, place: _Place) -> str:
    if name.startswith(STRUCK) and NEGATION in character(name):
        return f"cancel({_symbol(name.removeprefix(STRUCK), place._replace(in_call=True))})"
    if place.paint and name in ("|", r"\|"):
        return f'class("normal", {character(name)})'
    escaped = name in ",;:" and (place.in_call or place.paint or name == ";")
    return "\\" + name if escaped else names.name_of(name)


def _scripts(node: Scripts, place: _Place) -> str:
    wrapper = None if node.limits is None else "limits" if node.limits else "scripts"
    if spacing_class(node) == sym.REL or (
        isinstance(node.base, Command) and node.base.name in sym.STACKS
    ):
        wrapper = "scripts"
    source = _node(node.base, place._replace(in_call=place.in_call or bool(wrapper)))
    source = f"{wrapper}({source})" if wrapper else source
    sup = node.sup or []
    if not place.paint and all(item == Symbol(r"\prime") for item in sup):
        source, sup = source + "'" * len(sup), []
    for mark, row in (("_", node.sub), ("^", sup)):
        if row:
            script = _row(row, _Place(sym.script_style(place.style), place.paint))
            source += mark + (script if _BARE_SCRIPT.fullmatch(script) else f"({script})")
    return source


def _command(node: Command, place: _Place) -> str:
    name = node.name
    if name == r"\text":
        return '"{}"'.format("".join(n.name for n in node.args[0] if isinstance(n, Symbol)))
    if name in sym.ALPHABETS:
        letters = [names.name_of(n.name) for n in node.args[0] if isinstance(n, Symbol)]
        return names.ALPHABETS[name].format(" ".join(letters))
    if name in sym.STYLES:
        return names.COMMANDS[name].format(
            _row(node.args[0], place._replace(style=sym.STYLES.index(name)))
        )
    optional = name in names.WITH_OPTION and len(node.args) == 2
    paint = _painted(name + "{["[optional], place)
    styles = sym.argument_styles(name, len(node.args), place.style)
    args = [_row(arg, place._replace(style=s)) for arg, s in zip(node.args, styles, strict=True)]
    return paint.format((names.WITH_OPTION if optional else names.COMMANDS)[name].format(*args))


def _fence(fence: Fence, place: _Place) -> str:
    def delimiter(side: str, name: str) -> str:
        return "" if name == "." else _painted(side + name, place).format(names.name_of(name))

    only = fence.row[0] if len(fence.row) == 1 else None
    paired = not place.paint and _PAIRS.get(fence.left) == fence.right
    if paired and isinstance(only, Grid) and only.kind == "matrix":
        return _grid(only, place, "" if fence.left == "(" else f'delim: "{fence.left[-1]}", ')
    left = delimiter(r"\left", fence.left)
    inside = _row(fence.row, place, (sym.OPEN, sym.CLOSE))
    right = delimiter(r"\right", fence.right)
    if paired:
        return f"lr({left[1:]}{inside}{right[1:]})"
    # An edge without a delimiter gets a space of no width, so that what stands there is not grown.
    return f"lr({left or 'zws '}{inside}{' ' * inside[-1].isalpha()}{right or ' zws'})"


def _cells(grid: Grid, place: _Place) -> list[list[str]]:
    place = place._replace(style=sym.GRIDS[grid.kind][1])
    return [
        [
            _row(cell, place, (sym.ORD, None) if grid.kind == "aligned" and i % 2 else NO_EDGES)
            for i, cell in enumerate(cells)
        ]
        for cells in grid.rows
    ]


def _grid(grid: Grid, place: _Place, options: str = "delim: #none, ") -> str:
    paint = _painted(rf"\begin{{{grid.kind}}}", place)
    rows = _cells(grid, place)
    if grid.kind == "cases":
        return paint.format(f"cases({', '.join(map(' & quad '.join, rows))})")
    if grid.kind in ("aligned", "gathered"):
        rows = [[" & ".join(f"display({cell})" for cell in cells)] for cells in rows]
    if letters := grid.spec.replace("|", ""):
        aligned = {"l": "& {}", "c": "{}", "r": "{} &"}
        rows = [[aligned[a].format(c) for a, c in zip(letters, cs, strict=False)] for cs in rows]
    rules = [len(grid.spec[:i].replace("|", "")) for i, a in enumerate(grid.spec) if a == "|"]
    if rules or grid.lines:
        across, down = ("".join(f"{n}," for n in ns) for ns in (sorted(grid.lines), rules))
        options += f"augment: #(hline: ({across}), vline: ({down})), "
    matrix = f"mat({options}{'; '.join(map(', '.join, rows))})"
    return (
        f"script({matrix})" if grid.kind == "smallmatrix" and place.style < sym.SCRIPT else matrix
    )
