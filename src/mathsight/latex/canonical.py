"""One tree for one picture.

A row is first flattened to what the eye sees: atoms, each with its size and the gap before it.
The canonical row is then rebuilt from that alone, so braces, spacing classes and spelling in the
source matter only as far as they show.
"""

from itertools import groupby

from mathsight.errors import LatexError
from mathsight.latex import symbols as sym
from mathsight.latex.atoms import Atom, atoms_of, draws, has_limits, same_size
from mathsight.latex.spacing import NO_EDGES, Edges, kind_of, space_out
from mathsight.latex.tree import (
    Command,
    Fence,
    Grid,
    Group,
    Node,
    Row,
    Scripts,
    Symbol,
)

_TWINS = {bare: spaced for spaced, bare in sym.SPACED_TWINS.items()}
_SPACED = (sym.BIN, sym.REL, sym.PUNCT)


def canonical(row: Row, ambient: int = sym.DISPLAY) -> Row:
    """The canonical form of a formula in display style, for a place in style `ambient`."""
    tags = [node for node in row if isinstance(node, Command) and node.name == r"\tag"]
    body = _row(
        [node for node in row if node not in tags] if tags else row, sym.DISPLAY, ambient, trim=True
    )
    return body + [
        Command(tag.name, [_row(tag.args[0], sym.TEXT, sym.TEXT, trim=True)]) for tag in tags[:1]
    ]


def _row(row: Row, style: int, ambient: int, edges: Edges = NO_EDGES, trim: bool = False) -> Row:
    """Rewrite a row that was set in `style` for a place where TeX will be in style `ambient`."""
    if len(row) == 1 and style == ambient and edges is NO_EDGES and isinstance(row[0], Symbol):
        return [Symbol(sym.SPACED_TWINS.get(row[0].name, row[0].name))]
    atoms, tail = atoms_of(row, style, edges)
    if trim:
        tail = 0.0
        if atoms:
            atoms[0].gap = 0.0
    return _rebuild(atoms, tail, ambient, edges)


def _rebuild(atoms: list[Atom], tail: float, ambient: int, edges: Edges) -> Row:
    """Spell atoms, wrapping those that would not get their size from `ambient`."""
    nodes: Row = []
    gaps = []
    for style, members in groupby(atoms, lambda atom: _needed_style(atom, ambient)):
        run = list(members)
        if style == ambient:
            nodes += [_node(atom, ambient) for atom in run]
            gaps += [atom.gap for atom in run]
        else:
            gaps.append(run[0].gap)
            run[0].gap = 0.0
            nodes.append(Command(sym.STYLES[style], [_rebuild(run, 0.0, style, NO_EDGES)]))
    return space_out(nodes, [*gaps, tail], ambient, edges, _look_alike)


def _needed_style(atom: Atom, ambient: int) -> int:
    base, style = atom.base, atom.style
    if style == ambient or isinstance(base, Grid):
        return ambient
    if isinstance(base, Command) and base.name in (r"\frac", r"\binom") and style <= sym.TEXT:
        return ambient if ambient <= sym.TEXT or not atom.scripted else style
    if (isinstance(base, Symbol) and base.name in sym.LARGE_OPERATORS) or (
        isinstance(base, Command) and base.name == r"\atop"
    ):
        return style
    return ambient if same_size(style, ambient) else max(style, sym.TEXT)


def _node(atom: Atom, ambient: int) -> Node:
    base = _base(atom.base, atom.style, ambient)
    if not atom.scripted:
        return base
    sub, sup = (
        row and _row(row, sym.script_style(atom.style), sym.script_style(ambient))
        for row in (atom.sub, atom.sup)
    )
    unusual = kind_of(base) == sym.OP and atom.limits != has_limits(base, ambient)
    return Scripts(base, sub, sup, atom.limits if unusual and isinstance(base, Symbol) else None)


def _base(node: Node, style: int, ambient: int) -> Node:
    if isinstance(node, Symbol):
        return Symbol(sym.SPACED_TWINS.get(node.name, node.name))
    if isinstance(node, Group):
        return Group(_row(node.row, style, ambient))
    if isinstance(node, Fence):
        return _fence(node, style, ambient)
    if isinstance(node, Grid):
        return _grid(node)
    assert isinstance(node, Command)
    name = node.name
    if name in (r"\frac", r"\binom") and style != ambient and style <= sym.TEXT:
        name = "\\" + "dt"[style] + name[1:]
    levels = (sym.argument_styles(name, len(node.args), level) for level in (style, ambient))
    return Command(name, list(map(_row, node.args, *levels, strict=True)))


def _fence(fence: Fence, style: int, ambient: int) -> Fence:
    return Fence(fence.left, _row(fence.row, style, ambient, (sym.OPEN, sym.CLOSE)), fence.right)


def _grid(grid: Grid) -> Grid:
    kind, spec = grid.kind, grid.spec
    most, style = sym.GRIDS[kind]
    rows = []
    for cells in grid.rows:
        row = [
            _row(cell, style, style, (sym.ORD, None) if kind == "aligned" and i % 2 else NO_EDGES)
            if draws(cell)
            else []
            for i, cell in enumerate(cells)
        ]
        while len(row) > 1 and not row[-1]:
            row.pop()
        rows.append(row)
    # An empty row shows only as extra height, which is kept once, between the rows of an array.
    full = [i for i, row in enumerate(rows) if row != [[]]]
    spacers = [i + 1 for i in full[:-1]] if kind == "array" and not grid.lines else []
    kept = sorted({*full, *spacers})
    lines = frozenset(sum(i < line for i in kept) for line in grid.lines)
    rows = [rows[i] for i in kept]
    if not rows:
        raise LatexError("empty", kind)
    columns = max(map(len, rows))
    if kind == "matrix" and (columns > most or lines):
        kind, spec, most = "array", "c" * columns, sym.GRIDS["array"][0]
    if columns > most or (kind == "array" and columns > len(spec.replace("|", ""))):
        raise LatexError("too many columns", kind)
    if kind == "array":
        ends = [i for i, letter in enumerate(spec) if letter != "|"]
        spec = spec[: ends[columns]] if len(ends) > columns else spec
        if len(rows) == 1:
            spec = spec.replace("l", "c").replace("r", "c")
    return Grid(kind, rows, spec, lines if kind == "array" else frozenset())


def _look_alike(node: Node) -> tuple[Node, int] | None:
    """The same drawing with other spacing: `\\mid` for `|`, or `{+}` for `+`."""
    if not isinstance(node, Symbol) or node.name == r"\not":
        return None
    if node.name in _TWINS:
        return Symbol(_TWINS[node.name]), 0
    return (Group([node]), 2) if sym.CLASSES[node.name] in _SPACED else None
