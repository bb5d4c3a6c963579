"""LaTeX source to a tree, with macros expanded and fonts resolved to symbols."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from mathsight.errors import LatexError
from mathsight.latex import symbols as sym
from mathsight.latex.macros import Macro, Stream, lex
from mathsight.latex.synonyms import SYNONYMS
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

MAX_DEPTH = 60
_ENDS = frozenset(["", "}", "&", "\\\\", r"\right", r"\end", "$", r"\hline"])
_SPACES = {r"\,": 3, r"\:": 4, r"\;": 5, r"\!": -3}
_FIXED_SPACES = {"\\ ": 6, "~": 6, r"\enspace": 9, r"\quad": 18, r"\qquad": 36}
_MU_PER_UNIT = {"mu": 1, "em": 18, "ex": 7.9, "pt": 1.53, "bp": 1.54, "pc": 18.4}
_MU_PER_UNIT |= {"mm": 4.36, "cm": 43.6, "in": 111}
_LENGTH = re.compile(rf"([-+]?(?:\d+\.?\d*|\.\d+))(?:true)?({'|'.join(_MU_PER_UNIT)})")
_ROW_SKIP = re.compile(rf"\*?\[{_LENGTH.pattern}\]")
_SWITCHES = {"\\" + f: r"\math" + f for f in ("rm", "bf", "it", "sf", "tt", "cal")}
_SWITCHES[r"\mit"] = r"\mathnormal"
_FONTS = {*sym.ALPHABETS, r"\mathnormal"} - {r"\boldsymbol"}
_TEXT_FONTS = {r"\text" + f: r"\math" + f for f in ("bf", "it", "sf", "tt")}
_TEXT_FONTS |= {r"\text": r"\mathrm", r"\mbox": r"\mathrm"}
_TEXT_SIZES = {r"\tiny": sym.SCRIPTSCRIPT, r"\scriptsize": sym.SCRIPT}
_IGNORED_SIZES = sym.commands("footnotesize small normalsize large Large")
_KINDS = sym.commands("mathord mathop mathbin mathrel mathopen mathclose mathpunct mathinner")
_INFIX = {r"\over": r"\frac", r"\choose": r"\binom", r"\atop": r"\atop"}
_ARITY = dict.fromkeys([*sym.ACCENTS, *sym.COVERS, *sym.BRACES, *sym.ARROWS], 1)
_ARITY |= dict.fromkeys([*sym.FRACTIONS, *sym.STACKS], 2)
_SIDES = {"": sym.ORD, "l": sym.OPEN, "r": sym.CLOSE, "m": sym.REL}
_BIG = {size + side: (size, kind) for size in sym.SIZES for side, kind in _SIDES.items()}
_SIZED_NAMES = {parts: name for name, parts in sym.SIZED.items()}
_STYLED_NAMES = {parts: name for name, parts in sym.STYLED.items()}
_ALIGNED = ["align", "split", "eqnarray", "alignat", "alignedat", "flalign"]
_GRID_KINDS = dict.fromkeys(_ALIGNED, "aligned") | {"dcases": "cases", "subarray": "substack"}
_GRID_KINDS |= dict.fromkeys(["gather", "multline", "multlined"], "gathered")
_GRID_KINDS |= dict.fromkeys(sym.FENCED_MATRICES, "matrix") | {kind: kind for kind in sym.GRIDS}


class _Font(NamedTuple):
    alphabet: str = ""
    bold: bool = False

    def symbol(self, name: str) -> Symbol:
        alphabet = self.alphabet
        if not alphabet and not self.bold:
            return Symbol(name)
        if name in sym.UPPER_GREEK and alphabet in (r"\mathit", r"\mathnormal"):
            return Symbol(r"\var" + name[1:])
        styled = _STYLED_NAMES.get((alphabet, name), name)
        if styled == name and name.isalnum() and alphabet in (r"\mathcal", r"\mathbb", r"\mathscr"):
            raise LatexError("unknown symbol", f"{alphabet}{{{name}}}")
        if self.bold:
            upright = _STYLED_NAMES.get((r"\mathbf", name), styled)
            fallback = upright if alphabet == r"\mathrm" or styled == name else styled
            styled = _STYLED_NAMES.get((r"\boldsymbol", styled), fallback)
        return Symbol(styled)


def parse(source: str, macros: Mapping[str, Macro] = SYNONYMS) -> Row:
    """Parse the inside of a math environment, or raise `LatexError`."""
    parser = _Parser(Stream(lex(source), macros))
    return parser.enclosed(_Font(), "")


class _Parser:
    def __init__(self, stream: Stream) -> None:
        self.stream = stream
        self.depth = 0

    def enclosed(self, font: _Font, closer: str) -> Row:
        row, end = self.row(font)
        if end != closer:
            raise LatexError("unbalanced", f"unexpected {end or 'end'}")
        return row

    def row(self, font: _Font) -> tuple[Row, str]:
        """Read up to a lexeme that ends a row, and return both."""
        row: Row = []
        infix: tuple[str, Row] | None = None
        while (lexeme := self.stream.next()) not in _ENDS:
            if lexeme in sym.CLASSES and lexeme != r"\not":
                row.append(font.symbol(lexeme))
            elif lexeme in ("^", "_", "'", r"\limits", r"\nolimits"):
                self.script(row, lexeme, font)
            elif lexeme in _SWITCHES:
                font = _Font(_SWITCHES[lexeme], font.bold)
            elif lexeme in _INFIX:
                if infix:
                    raise LatexError("ambiguous fraction")
                infix, row = (_INFIX[lexeme], row), []
            else:
                row += self.nodes(lexeme, font)
        return [Command(infix[0], [infix[1], row])] if infix else row, lexeme

    def script(self, row: Row, mark: str, font: _Font) -> None:
        if not row or isinstance(row[-1], Space | Style):
            row.append(Group([]))
        node = row[-1] if isinstance(row[-1], Scripts) else Scripts(row[-1])
        row[-1] = node
        if mark.endswith("limits"):
            node.limits = mark == r"\limits"
        elif (node.sub if mark == "_" else node.sup) is not None:
            raise LatexError("double script")
        elif mark == "_":
            node.sub = self.argument(font)
        elif mark == "^":
            node.sup = self.argument(font)
        else:
            node.sup = [Symbol(r"\prime")]
            while self.stream.take("'"):
                node.sup.append(Symbol(r"\prime"))
            if self.stream.take("^"):
                node.sup += self.argument(font)

    def argument(self, font: _Font) -> Row:
        lexeme = self.stream.next()
        if lexeme in _ENDS:
            raise LatexError("missing argument")
        nodes = self.nodes(lexeme, font)
        return nodes[0].row if lexeme == "{" and isinstance(nodes[0], Group) else nodes

    def nodes(self, lexeme: str, font: _Font) -> Row:
        """Read the construct that `lexeme` starts."""
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise LatexError("nested too deeply")
        node = self.construct(lexeme, font)
        self.depth -= 1
        return [node] if node else []

    def construct(self, lexeme: str, font: _Font) -> Node | None:
        stream = self.stream
        if lexeme == "{":
            return Group(self.enclosed(font, "}"))
        if lexeme == "~":
            # LaTeX's tie ends in an empty group, which is spaced as a symbol is.
            return Group([Space(_FIXED_SPACES[lexeme], scaled=False)])
        if lexeme == r"\not" and stream.take("="):
            return Symbol(r"\neq")
        if lexeme in sym.CLASSES:
            return font.symbol(lexeme)
        if lexeme in _ARITY:
            optional = stream.optional() if lexeme in (r"\sqrt", *sym.ARROWS) else None
            if optional:
                stream.push(["{", *optional, "}"])
            return Command(
                lexeme, [self.argument(font) for _ in range(_ARITY[lexeme] + bool(optional))]
            )
        if lexeme in _FONTS:
            return Group(self.argument(_Font(lexeme, font.bold)))
        if lexeme == r"\boldsymbol":
            row = self.argument(_Font(font.alphabet, True))
            return row[0] if len(row) == 1 and isinstance(row[0], Symbol) else Group(row)
        if lexeme == r"\left":
            left = self.delimiter()
            return Fence(left, self.enclosed(font, r"\right"), self.delimiter())
        if lexeme == r"\middle":
            return self.known(lexeme + self.delimiter())
        if lexeme in _BIG:
            size, kind = _BIG[lexeme]
            name = _SIZED_NAMES.get((size, self.delimiter()))
            return Group([Symbol(name)] if name else [], kind)
        if lexeme in _TEXT_FONTS:
            return self.text_box(lexeme, _Font(_TEXT_FONTS[lexeme]))
        if lexeme == r"\operatorname":
            limits = None if stream.take("*") else False
            return Scripts(Group(self.argument(_Font(r"\mathrm")), sym.OP), limits=limits)
        if lexeme in _KINDS:
            return Group(self.argument(font), _KINDS.index(lexeme))
        if lexeme in sym.STYLES:
            return Style(sym.STYLES.index(lexeme))
        if lexeme == r"\dots":
            centred = stream.peek() != ":" and sym.CLASSES.get(stream.peek()) in (sym.BIN, sym.REL)
            return Symbol(r"\cdots" if centred else r"\ldots")
        if lexeme == r"\begin":
            return self.environment(font)
        if lexeme == r"\tag":
            return Command(lexeme, [[self.text_box(r"\text", _Font(r"\mathrm"))]])
        if lexeme == r"\genfrac":
            if ["".join(stream.argument()) for _ in range(4)] != ["", "", "0pt", ""]:
                raise LatexError("unknown symbol", lexeme)
            return Command(r"\atop", [self.argument(font), self.argument(font)])
        if lexeme == r"\buildrel":
            stream.push(["{", *stream.until(r"\over"), "}"])
            return Group(
                [Command(r"\overset", [self.argument(font), self.argument(font)])], sym.REL
            )
        return self.space(lexeme, font)

    def space(self, lexeme: str, font: _Font) -> Space | None:
        """Read spacing, or a command that has no effect inside mathematics."""
        if lexeme in _SPACES:
            return Space(_SPACES[lexeme])
        if lexeme in _FIXED_SPACES:
            return Space(_FIXED_SPACES[lexeme], scaled=False)
        if lexeme == r"\phantom":
            return Space(9.5 * len(self.argument(font)))
        if lexeme in (r"\hspace", r"\hskip", r"\vspace"):
            self.stream.take("*")
            braced = self.stream.take("{")
            length = self.stream.match(_LENGTH)
            if not length or (braced and not self.stream.take("}")):
                raise LatexError("unreadable length")
            width = float(length[1]) * _MU_PER_UNIT[length[2]]
            if abs(width) > 1000:
                raise LatexError("unreadable length", length[0])
            return None if lexeme == r"\vspace" else Space(width, scaled=length[2] == "mu")
        if lexeme in _TEXT_SIZES or lexeme in _IGNORED_SIZES or lexeme == r"\boldmath":
            return None
        raise LatexError("unknown symbol", lexeme)

    def known(self, name: str) -> Symbol:
        if name not in sym.CLASSES:
            raise LatexError("unknown symbol", name)
        return Symbol(name)

    def delimiter(self) -> str:
        lexeme = self.stream.next()
        if lexeme in (r"\mathopen", r"\mathclose", "{"):
            name = self.delimiter()
            if lexeme == "{":
                self.stream.take("}")
            return name
        name = {"<": r"\langle", ">": r"\rangle"}.get(lexeme, lexeme)
        if name not in sym.DELIMITERS:
            raise LatexError("unknown delimiter", lexeme)
        return name

    def text_box(self, command: str, font: _Font, bold_math: bool = False) -> Group:
        """Read one argument as text. Each character is its own group, so that none is spaced."""
        self.stream.push([*self.stream.argument(), "}"])
        row: Row = [Style(sym.TEXT)] if command == r"\mbox" else []
        previous = ""
        while (lexeme := self.stream.next(keep_space=True)) != "}":
            if lexeme == " ":
                row += [] if previous[1:].isalpha() else [Space(6)]
            elif lexeme == "$":
                row.append(Group(self.enclosed(_Font(bold=bold_math), "$")))
            elif lexeme in _SWITCHES:
                font = _Font(_SWITCHES[lexeme])
            elif lexeme in _TEXT_SIZES:
                row.append(Style(_TEXT_SIZES[lexeme]))
            elif lexeme == r"\boldmath":
                bold_math = True
            elif lexeme == "{" or lexeme in _TEXT_FONTS:
                self.stream.push(["{"] * (lexeme == "{"))
                self.depth += 1
                if self.depth > MAX_DEPTH:
                    raise LatexError("nested too deeply")
                inner = _Font(_TEXT_FONTS.get(lexeme, font.alphabet))
                row.append(self.text_box(r"\text", inner, bold_math))
                self.depth -= 1
            elif rf"\text{{{lexeme}}}" in sym.CLASSES:
                row.append(Symbol(rf"\text{{{lexeme}}}"))
            elif lexeme in sym.CLASSES:
                row.append(Group([font.symbol(lexeme)]))
            elif space := self.space(lexeme, font):
                row.append(space)
            previous = lexeme
        return Group(row)

    def environment(self, font: _Font) -> Node:
        stream = self.stream
        name = self.name()
        if name not in _GRID_KINDS:
            raise LatexError("unknown environment", name)
        stream.match(re.compile(r"\[[tcb]\]"))
        grid = Grid(_GRID_KINDS[name], [[]])
        if name in ("array", "subarray", "alignat", "alignedat"):
            spec = _column_spec("".join(stream.argument()))
            grid.spec = spec if name == "array" else ""
        while True:
            cell, end = self.row(font)
            if end == r"\hline" and not cell and not grid.rows[-1]:
                grid.lines |= {len(grid.rows) - 1}
                continue
            grid.rows[-1].append([Style(sym.DISPLAY), *cell] if name == "dcases" and cell else cell)
            if end == "\\\\":
                stream.match(_ROW_SKIP)
                grid.rows.append([])
            elif end == r"\end" and self.name() == name:
                break
            elif end != "&":
                raise LatexError("unbalanced", f"unexpected {end or 'end'} in {name}")
        if grid.rows[-1] == [[]] and len(grid.rows) > 1:
            grid.rows.pop()
        if name == "eqnarray":
            grid.rows = [[cells[0], [n for cell in cells[1:] for n in cell]] for cells in grid.rows]
        if name in sym.FENCED_MATRICES:
            left, right = sym.FENCED_MATRICES[name]
            return Fence(left, [grid], right)
        return grid

    def name(self) -> str:
        return "".join(self.stream.argument()).replace(" ", "").removesuffix("*")


def _column_spec(source: str) -> str:
    """Reduce a column specification to `l`, `c`, `r` and single `|`."""
    source = source.replace(" ", "")
    source = re.sub(r"\*\{(\d\d?)\}\{?([lcr|]+)\}?", lambda m: m[2] * int(m[1]), source)
    source = re.sub(r"p?\{(?:[^{}]|\{[^{}]*\})*\}", lambda m: "l" * (m[0][0] == "p"), source)
    return re.sub(r"\|+", "|", re.sub(r"[^lcr|]", "", source))
