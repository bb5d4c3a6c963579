"""Word's own equations (Office MathML), written from the canonical tree, and documents of them."""

import io
import re
from collections.abc import Iterable
from html import escape

from mathsight.errors import needs_extra
from mathsight.formats.characters import character, spacing_class, with_negations
from mathsight.latex import symbols as sym
from mathsight.latex.atoms import has_limits
from mathsight.latex.canonical import canonical
from mathsight.latex.parser import parse
from mathsight.latex.spacing import NO_EDGES, Edges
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

_NAMESPACE = "http://schemas.openxmlformats.org/officeDocument/2006/math"
_SPACES = {36: "\u2003\u2003", 18: "\u2003", 6: "\u2004", 3: "\u2009", -3: ""}
_ACCENTS = dict(
    zip(
        [*sym.ACCENTS, r"\overrightarrow", r"\overleftarrow", r"\overleftrightarrow"],
        "\u0302\u0305\u0303\u0307\u0308\u20db\u20d7\u030c\u0306\u0301\u0300\u030a\u0302\u0303"
        "\u20d7\u20d6\u20e1",
        strict=True,
    )
)
# LibreOffice drops any other operator of this kind.
_NARY = {*sym.INTEGRALS, *sym.commands("sum prod coprod")}
# It also loses symbols unless a fence opens and closes with these.
_OPENING, _CLOSING = ([*side[:4], "|", r"\|", "."] for side in (sym.OPENERS, sym.CLOSERS))
_JUSTIFICATIONS = {"l": "left", "c": "center", "r": "right"}
_COLUMNS = {"cases": "l", "aligned": "rl"}
_INFIXES = [*map(Symbol, [*"+-=<>", *sym.commands("leq geq neq pm times cdot approx equiv in to")])]
_SPLIT_NUMBER = re.compile(r'(?<=[\d.])</m:t></m:r><m:r><m:t xml:space="preserve">(?=[\d.])')


def _tag(name: str, *content: str, **properties: object) -> str:
    """An element, with its properties in the order given, which Word's schema fixes."""
    listed = "".join(f'<m:{key} m:val="{value}"/>' for key, value in properties.items())
    head = f"<m:{name}Pr>{listed}</m:{name}Pr>" if listed else ""
    return f"<m:{name}>{head}{''.join(content)}</m:{name}>"


def _run(text: str, **properties: object) -> str:
    return _tag("r", f'<m:t xml:space="preserve">{escape(text, quote=False)}</m:t>', **properties)


# Word shows a dotted box in an empty place.
_NOTHING = _run("\N{ZERO WIDTH SPACE}")


def to_docx(formulas: Iterable[str]) -> bytes:
    """A document with one editable equation for each formula."""
    with needs_extra("all", "writing a Word document"):
        import docx
        from docx.oxml.parser import parse_xml

    document = docx.Document()
    document.core_properties.author = document.core_properties.comments = ""
    for latex in formulas:
        document.add_paragraph()._p.append(parse_xml(to_omml(latex)))
    document.save(stream := io.BytesIO())
    return stream.getvalue()


def to_omml(latex: str) -> str:
    """One display equation."""
    body = _tag("oMath", _row(*in_own_style(canonical(parse(latex)))))
    return f'<m:oMathPara xmlns:m="{_NAMESPACE}">{body}</m:oMathPara>'


def _row(row: Row, style: int, edges: Edges = NO_EDGES) -> str:
    return _nodes(with_negations(with_words(row, style, edges)), style)


def _nodes(row: Row, style: int) -> str:
    pieces = []
    at = 0
    while at < len(row):
        node = row[at]
        base = base_of(node)
        at += 1
        if isinstance(base, Symbol) and base.name in _NARY:
            end = _end_of_term(row, at)
            pieces.append(_nary(node, base, _nodes(row[at:end], style), style))
            at = end
        elif isinstance(node, Symbol) and _is_infix(row[max(at - 2, 0) : at + 1]):
            pieces.append(_run(character(node.name)))
        else:
            pieces.append(_node(node, style))
    return _SPLIT_NUMBER.sub("", "".join(pieces)) or _NOTHING


def _is_infix(around: Row) -> bool:
    """Whether these are an operand, a common operator and an operand."""
    operators = [
        isinstance(node, Space) or spacing_class(node) in (sym.BIN, sym.REL) for node in around
    ]
    return operators == [False, True, False] and around[1] in _INFIXES


def _end_of_term(row: Row, start: int) -> int:
    """Where the operand of a sum or an integral ends."""
    depth = 0
    for at in range(start, len(row)):
        kind = spacing_class(row[at])
        depth += (kind == sym.OPEN) - (kind == sym.CLOSE)
        ends = kind in (sym.REL, sym.PUNCT) or row[at] in (Symbol("+"), Symbol("-"))
        if depth < 0 or (ends and not depth):
            return at
    return len(row)


def _node(node: Node, style: int) -> str:
    if isinstance(node, Symbol):
        return _symbol(node.name)
    if isinstance(node, Space):
        return _run(_SPACES[int(node.width)]) if node.width > 0 else ""
    if isinstance(node, Scripts):
        return _scripts(node, style)
    if isinstance(node, Command):
        return _command(node, style)
    if isinstance(node, Fence):
        return _fenced(node.left, _row(node.row, style, (sym.OPEN, sym.CLOSE)), node.right)
    if isinstance(node, Grid):
        return _fenced(r"\{", _grid(node), ".") if node.kind == "cases" else _grid(node)
    assert isinstance(node, Group)
    return _row(node.row, style)


def _symbol(name: str) -> str:
    if name in sym.FUNCTIONS:
        return _run(character(name) + _SPACES[3], nor=1)
    if name in sym.UPPER_GREEK or name in sym.UPRIGHT:
        return _run(character(name), sty="p")
    # LibreOffice parses a sign unless it is marked literal, and fails if it lacks its partner.
    text = character(r"\setminus" if name == r"\backslash" else name)
    return (
        _run(text)
        if (text.isalnum() and not name.startswith(r"\text")) or text == "."
        else _run(text, lit=1)
    )


def _fenced(left: str, inside: str, right: str) -> str:
    if left not in _OPENING:
        return _symbol(left) + _fenced(".", inside, right)
    if right not in _CLOSING:
        return _fenced(left, inside, ".") + _symbol(right)
    begin, end = ("" if side == "." else character(side) for side in (left, right))
    return _tag("d", _tag("e", inside), begChr=begin, endChr=end)


def _has_limits(node: Scripts, style: int) -> bool:
    if node.limits is not None:
        return node.limits
    return isinstance(node.base, Symbol | Command) and has_limits(node.base, style)


def _script_rows(node: Scripts, style: int) -> list[str]:
    return [_row(row, sym.script_style(style)) if row else "" for row in (node.sub, node.sup)]


def _nary(node: Node, base: Symbol, operand: str, style: int) -> str:
    scripted = node if isinstance(node, Scripts) else Scripts(base)
    sub, sup = _script_rows(scripted, style)
    return _tag(
        "nary",
        *map(_tag, ("sub", "sup", "e"), (sub, sup, operand), strict=True),
        chr=character(base.name),
        limLoc="undOvr" if _has_limits(scripted, style) else "subSup",
        subHide=int(not sub),
        supHide=int(not sup),
    )


def _scripts(node: Scripts, style: int) -> str:
    base, (sub, sup) = _nodes([node.base], style), _script_rows(node, style)
    if _has_limits(node, style):
        return _stacked(base, sub, sup)
    parts = [_tag(name, part) for name, part in (("e", base), ("sub", sub), ("sup", sup)) if part]
    return _tag("s" + "Sub" * bool(sub) + "Sup" * bool(sup), *parts)


def _stacked(base: str, below: str, above: str) -> str:
    for name, limit in (("limLow", below), ("limUpp", above)):
        base = _tag(name, _tag("e", base), _tag("lim", limit)) if limit else base
    return base


def _command(node: Command, style: int) -> str:
    name = node.name
    if name in (r"\text", r"\mathrm"):
        return _run(spelling(Command(r"\mathrm", node.args)), nor=1)
    if name in sym.ALPHABETS:
        letters = (n.name for n in node.args[0] if isinstance(n, Symbol))
        return _run("".join(character(f"{name}{{{letter}}}") for letter in letters))
    if name in sym.STYLES:
        return _row(node.args[0], sym.STYLES.index(name))
    if name == r"\tag":
        return ""
    args = list(map(_row, node.args, sym.argument_styles(name, len(node.args), style), strict=True))
    option, last = "".join(args[:-1]), _tag("e", args[-1])
    if name in sym.FRACTIONS:
        kind = "bar" if name.endswith("frac") else "noBar"
        fraction = _tag("f", _tag("num", args[0]), _tag("den", args[1]), type=kind)
        return _fenced("(", fraction, ")") if name.endswith("binom") else fraction
    if name in sym.STACKS:
        return _stacked(args[1], *((option, "") if name == r"\underset" else ("", option)))
    if name in sym.ARROWS:
        arrow = Symbol(r"\longleftarrow" if "left" in name else r"\longrightarrow")
        return _stacked(_nodes([arrow], style), option, args[-1])
    if name == r"\sqrt":
        return _tag("rad", _tag("deg", option), last, degHide=int(not option))
    if name == r"\underbrace":
        return _tag("groupChr", last, chr="\N{BOTTOM CURLY BRACKET}", pos="bot", vertJc="top")
    if name == r"\overbrace":
        return _tag("groupChr", last, chr="\N{TOP CURLY BRACKET}", pos="top", vertJc="bot")
    if name in (r"\overline", r"\underline"):
        return _tag("bar", last, pos="top" if name == r"\overline" else "bot")
    return _tag("borderBox", last) if name == r"\boxed" else _tag("acc", last, chr=_ACCENTS[name])


def _grid(grid: Grid) -> str:
    """A matrix. Word's have no rules."""
    width, style = max(map(len, grid.rows)), sym.GRIDS[grid.kind][1]
    letters = (grid.spec.replace("|", "") or _COLUMNS.get(grid.kind, "c") * width)[:width]
    columns = (_tag("mc", count=1, mcJc=_JUSTIFICATIONS[letter]) for letter in letters)
    gap = '<m:cGpRule m:val="3"/><m:cGp m:val="0"/>' * (grid.kind == "aligned")
    rows = (
        _tag("mr", *(_tag("e", _row(cell, style)) for cell in cells + [[]] * (width - len(cells))))
        for cells in grid.rows
    )
    return _tag("m", _tag("mPr", gap, _tag("mcs", *columns)), *rows)
