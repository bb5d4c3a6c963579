"""A row as the eye sees it: atoms, each with its size, its scripts and the gap before it."""

from dataclasses import dataclass

from mathsight.latex import symbols as sym
from mathsight.latex.spacing import NO_EDGES, Edges, gaps_of, kind_of
from mathsight.latex.tree import (
    Command,
    Fence,
    Grid,
    Group,
    Node,
    Row,
    Scripts,
    Space,
    Style,
    Symbol,
)


@dataclass(slots=True)
class Atom:
    """Something drawn, in `style`, a `gap` (in the mu of text style) after the last thing."""

    base: Node
    style: int
    gap: float
    sub: Row | None = None
    sup: Row | None = None
    limits: bool = False

    @property
    def scripted(self) -> bool:
        return bool(self.sub or self.sup)


def atoms_of(row: Row, style: int, edges: Edges) -> tuple[list[Atom], float]:
    """The atoms of a row set in `style`, and the gap after the last."""
    atoms: list[Atom] = []
    tail = _flatten(row, style, edges, atoms, 0.0)
    return _join_functions(_join_scripts(atoms)), tail


def _flatten(row: Row, style: int, edges: Edges, atoms: list[Atom], gap: float) -> float:
    """Append a row's atoms, the first of them `gap` further on; return the gap after the last."""
    drawn, styles, gaps = gaps_of(row, style, edges)
    for node, level, before in zip(drawn, styles, gaps, strict=False):
        gap = _place(node, level, atoms, gap + before)
    return gap + gaps[-1]


def _place(node: Node, style: int, atoms: list[Atom], gap: float) -> float:
    if isinstance(node, Group):
        return _flatten(node.row, style, NO_EDGES, atoms, gap)
    if isinstance(node, Scripts):
        return _place_scripts(node, style, atoms, gap)
    if isinstance(node, Grid) and node.kind in ("aligned", "gathered"):
        lines = [cells for cells in node.rows if any(map(draws, cells))]
        if len(lines) == 1 and not any(map(draws, lines[0][2:])):
            line = [inner for cell in lines[0] for inner in cell]
            return _flatten(line, sym.DISPLAY, NO_EDGES, atoms, gap)
    if isinstance(node, Command):
        if node.name == r"\tag":
            return gap
        if node.name in sym.FORCED_STYLES:
            node, style = Command("\\" + node.name[2:], node.args), sym.FORCED_STYLES[node.name]
        elif node.name in sym.STYLES:
            return _flatten(node.args[0], sym.STYLES.index(node.name), NO_EDGES, atoms, gap)
        elif node.name == r"\underset" and _is_operator(node.args[1]):
            return _place_scripts(
                Scripts(Group(node.args[1], sym.OP), node.args[0], limits=True), style, atoms, gap
            )
    atoms.append(Atom(node, style, gap))
    return 0.0


def _is_operator(row: Row) -> bool:
    atoms, _ = atoms_of(row, sym.DISPLAY, NO_EDGES)
    return len(atoms) == 1 and not atoms[0].scripted and kind_of(atoms[0].base) == sym.OP


def has_limits(base: Node, style: int) -> bool:
    """Whether an operator's scripts go above and below when nothing says otherwise."""
    if isinstance(base, Command):
        return base.name in sym.BRACES
    return style == sym.DISPLAY and (not isinstance(base, Symbol) or base.name in sym.TAKES_LIMITS)


def _place_scripts(node: Scripts, style: int, atoms: list[Atom], gap: float) -> float:
    base = node.base
    sub, sup = (row if row and draws(row) else None for row in (node.sub, node.sup))
    if not sub and not sup:
        return _place(base, style, atoms, gap)
    limits = kind_of(base) == sym.OP and (
        has_limits(base, style) if node.limits is None else node.limits
    )
    if not isinstance(base, Group):
        inner: list[Atom] = []
        tail = _place(base, style, inner, 0.0)
    elif limits and not _is_operator(base.row):
        stack: Node = base
        for name, script in ((r"\underset", sub), (r"\overset", sup)):
            if script:
                stack = Command(name, [script, base.row if stack is base else [stack]])
        atoms.append(Atom(stack, style, gap))
        return 0.0
    else:
        inner = []
        tail = _flatten(base.row, style, NO_EDGES, inner, 0.0)
        inner = _join_functions(inner)
    if inner and ((_is_tall(inner[:-1]) and not _is_tall(inner[-1:])) or (sup and _lifts(inner))):
        inner, tail = [Atom(base, style, 0.0)], 0.0
    if inner:
        inner[0].gap += gap
        atoms += inner
    if inner and abs(tail) < 1 and not inner[-1].scripted and same_size(inner[-1].style, style):
        inner[-1].sub, inner[-1].sup, inner[-1].limits = sub, sup, limits
    else:
        atoms.append(Atom(Group([]), style, tail if inner else gap + tail, sub, sup))
    return 0.0


def same_size(style: int, other: int) -> bool:
    return max(style, sym.TEXT) == max(other, sym.TEXT)


def _join_scripts(atoms: list[Atom]) -> list[Atom]:
    """Give scripts on an empty base to the atom before, if they would stand in the same place."""
    joined = atoms[:1]
    for atom in atoms[1:]:
        last = joined[-1]
        loose = atom.scripted and atom.base == Group([]) and abs(atom.gap) < 1
        if not loose or last.limits or not same_size(last.style, atom.style):
            joined.append(atom)
        elif not last.scripted and _is_letter(last.base):
            last.sub, last.sup = atom.sub, atom.sup
        elif last.sup and atom.sup and not (last.sub or atom.sub):
            last.sup = [Group(last.sup), Group(atom.sup)]
        elif last.sub and atom.sub and not (last.sup or atom.sup):
            last.sub = [Group(last.sub), Group(atom.sub)]
        else:
            joined.append(atom)
    return joined


def draws(row: Row) -> bool:
    return any(
        draws(node.row) if isinstance(node, Group) else not isinstance(node, Space | Style)
        for node in row
    )


def _is_letter(node: Node) -> bool:
    if isinstance(node, Command):
        return node.name in sym.ACCENTS
    return (
        isinstance(node, Symbol)
        and sym.CLASSES[node.name] == sym.ORD
        and node.name not in sym.SIZED
    )


def _is_tall(atoms: list[Atom]) -> bool:
    """Whether scripts on these atoms as a group would stand visibly higher or lower."""
    return any(
        isinstance(base, Fence | Grid)
        or (isinstance(base, Command) and base.name in sym.FRACTIONS)
        or (
            isinstance(base, Symbol)
            and (base.name in sym.SIZED or base.name in sym.LARGE_OPERATORS)
        )
        for base in (atom.base for atom in atoms)
    )


def _lifts(atoms: list[Atom]) -> bool:
    """Whether these atoms end in a superscript that would lift the one on their group.

    The grammar has no group that starts with an accent.
    """
    first = atoms[0].base
    return bool(atoms[-1].sup) and not (isinstance(first, Command) and first.name in sym.ACCENTS)


def _join_functions(atoms: list[Atom]) -> list[Atom]:
    """Replace each upright word that names a function, such as sin, by that function."""
    joined: list[Atom] = []
    word = ""
    for atom, after in zip(atoms, [*atoms[1:], None], strict=False):
        joined.append(atom)
        word += _letter(atom)
        if not word or (
            after
            and _letter(after)
            and not atom.scripted
            and abs(after.gap) < 1
            and after.style == atom.style
        ):
            continue
        if "\\" + word in sym.FUNCTIONS:
            atom.base, atom.gap = Symbol("\\" + word), joined[-len(word)].gap
            joined[-len(word) :] = [atom]
        word = ""
    return joined


def _letter(atom: Atom) -> str:
    return sym.UPRIGHT.get(atom.base.name, "") if isinstance(atom.base, Symbol) else ""
