"""The nodes of a parsed formula. A row of nodes is a formula."""

from dataclasses import dataclass

from mathsight.latex.symbols import ORD


@dataclass(slots=True)
class Symbol:
    """One drawn symbol, named by its token."""

    name: str


@dataclass(slots=True)
class Space:
    """Horizontal space in mu (18 to the em). Only a `scaled` one shrinks in scripts."""

    width: float
    scaled: bool = True


@dataclass(slots=True)
class Style:
    """A switch such as `\\scriptstyle`, which lasts to the end of its row."""

    level: int


@dataclass(slots=True)
class Group:
    """A braced row, spaced as one atom of class `kind`."""

    row: Row
    kind: int = ORD


@dataclass(slots=True)
class Command:
    """A construct with arguments, such as a fraction. An optional argument comes first."""

    name: str
    args: list[Row]


@dataclass(slots=True)
class Scripts:
    """A base with scripts. `limits` is set by `\\limits` and `\\nolimits`."""

    base: Node
    sub: Row | None = None
    sup: Row | None = None
    limits: bool | None = None


@dataclass(slots=True)
class Fence:
    """A row between `\\left` and `\\right`."""

    left: str
    row: Row
    right: str


@dataclass(slots=True)
class Grid:
    """Rows of cells. An array has a column `spec`, and `lines` above the rows so numbered."""

    kind: str
    rows: list[list[Row]]
    spec: str = ""
    lines: frozenset[int] = frozenset()


type Node = Symbol | Space | Style | Group | Command | Scripts | Fence | Grid
type Row = list[Node]


def base_of(node: Node) -> Node:
    """A node without its scripts."""
    return node.base if isinstance(node, Scripts) else node
