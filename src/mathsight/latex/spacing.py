"""TeX's rules for the space between atoms, and the few explicit spaces that we spell."""

from collections.abc import Callable
from dataclasses import replace

from mathsight.latex import symbols as sym
from mathsight.latex.symbols import BIN, CLOSE, OP, OPEN, ORD, PUNCT, REL, SCRIPT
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
    base_of,
)

# Space in mu between a left (row) and a right (column) class; negative ones vanish in scripts.
_TABLE = (
    (0, 3, -4, -5, 0, 0, 0, -3),
    (3, 3, 0, -5, 0, 0, 0, -3),
    (-4, -4, 0, 0, -4, 0, 0, -4),
    (-5, -5, 0, 0, -5, 0, 0, -5),
    (0, 0, 0, 0, 0, 0, 0, 0),
    (0, 3, -4, -5, 0, 0, 0, -3),
    (-3, -3, 0, -3, -3, -3, -3, -3),
    (-3, 3, -4, -5, -3, 0, -3, -3),
)
_FULL = [[abs(gap) for gap in row] for row in _TABLE]
_SMALL = [[max(gap, 0) for gap in row] for row in _TABLE]
_NO_LEFT_OPERAND = (None, BIN, OP, REL, OPEN, PUNCT)
_NO_RIGHT_OPERAND = (None, REL, CLOSE, PUNCT)

# Token -> (width in mu, whether it shrinks in scripts), widest first.
SPACE_TOKENS = {
    r"\qquad": (36, False),
    r"\quad": (18, False),
    "\\ ": (6, False),
    r"\,": (3, True),
    r"\!": (-3, True),
}

type Edges = tuple[int | None, int | None]
"""The classes of the unseen atoms before and after a row, such as the delimiters of a fence."""
NO_EDGES: Edges = (None, None)

type LookAlike = Callable[[Node], tuple[Node, int] | None]
"""Offers a node that draws the same but is spaced otherwise, at a cost in explicit spaces."""


def kind_of(node: Node) -> int:
    """The class by which TeX spaces a node."""
    if isinstance(node, Symbol):
        return sym.CLASSES[node.name]
    if isinstance(node, Scripts):
        return kind_of(node.base)
    if isinstance(node, Group):
        return node.kind
    if isinstance(node, Fence) or (isinstance(node, Grid) and node.kind == "cases"):
        return sym.INNER
    if isinstance(node, Command):
        if node.name in sym.STACKS:
            kinds = [kind_of(inner) for inner in node.args[1]]
            # TeX spaces \underset{x}{\max} as a letter, which no author means.
            kept = (BIN, REL, OP) if node.name == r"\underset" and len(kinds) == 1 else (BIN, REL)
            return kinds[0] if kinds and kinds[0] == kinds[-1] in kept else ORD
        return (
            sym.OP if node.name in sym.BRACES else sym.REL if node.name in sym.ARROWS else sym.ORD
        )
    return sym.ORD


def scale(style: int) -> float:
    """The length of a style's mu, in the mu of text style."""
    return 0.75 if style >= SCRIPT else 1.0


def natural_gaps(kinds: list[int], styles: list[int], edges: Edges) -> list[int]:
    """The space in mu that TeX puts before each atom and after the last, each in its style."""
    chain: list[int | None] = [edges[0], *kinds, edges[1]]
    for i in range(1, len(chain) - 1):
        if chain[i] == BIN and (
            chain[i - 1] in _NO_LEFT_OPERAND or chain[i + 1] in _NO_RIGHT_OPERAND
        ):
            chain[i] = ORD
    return [
        0 if left is None or right is None else (_SMALL if style >= SCRIPT else _FULL)[left][right]
        for left, right, style in zip(chain, chain[1:], styles, strict=False)
    ]


def explicit_spaces(width: float, style: int) -> list[Space]:
    """The fewest explicit spaces that come within about one mu of `width`, in the style's mu."""
    left = round(width)
    if left < 0:
        return [Space(-3) for _ in range((1 - left) // 3)]
    spaces = []
    for size, scaled in SPACE_TOKENS.values():
        step = size if scaled else round(size / scale(style))
        while step > 0 and left + 1 >= step:
            spaces.append(Space(size, scaled))
            left -= step
    return spaces


def quads(ems: int) -> list[str]:
    """The tokens of a gap of whole ems."""
    double, single = divmod(ems, 2)
    return [r"\qquad"] * double + [r"\quad"] * single


def gaps_of(row: Row, style: int, edges: Edges) -> tuple[Row, list[int], list[float]]:
    """A row's drawn nodes, their styles, and the gaps around them in the mu of text style."""
    drawn: Row = []
    styles, explicit = [], [0.0]
    for node in row:
        if isinstance(node, Space):
            explicit[-1] += node.width * scale(style) if node.scaled else node.width
        elif isinstance(node, Style):
            style = node.level
        else:
            drawn.append(node)
            styles.append(style)
            explicit.append(0.0)
    styles.append(style)
    natural = natural_gaps([kind_of(node) for node in drawn], styles, edges)
    return (
        drawn,
        styles,
        [e + n * scale(s) for e, n, s in zip(explicit, natural, styles, strict=True)],
    )


def space_out(
    nodes: Row, gaps: list[float], style: int, edges: Edges, look_alike: LookAlike
) -> Row:
    """Choose among look-alike atoms and add explicit spaces, so that TeX leaves these gaps."""
    styles = [style] * len(gaps)
    kinds = [kind_of(node) for node in nodes]

    def missing() -> list[int]:
        natural = natural_gaps(kinds, styles, edges)
        return [round(gap / scale(style) - auto) for gap, auto in zip(gaps, natural, strict=True)]

    def cost(widths: list[int]) -> int:
        return sum(len(explicit_spaces(w, style)) * (1 + (w < 0)) for w in widths if abs(w) > 1)

    widths = missing()
    if not any(widths):
        return nodes
    for i, node in enumerate(nodes):
        base = base_of(node)
        if max(abs(widths[i]), abs(widths[i + 1])) > 1 and (offer := look_alike(base)):
            other, price = offer
            kinds[i] = kind_of(other)
            trial = missing()
            if cost(trial) + price < cost(widths):
                nodes[i] = replace(node, base=other) if isinstance(node, Scripts) else other
                widths = trial
            kinds[i] = kind_of(nodes[i])
    row: Row = []
    for width, node in zip(widths, nodes, strict=False):
        row += explicit_spaces(width, style) if width else ()
        row.append(node)
    return row + explicit_spaces(widths[-1], style)
