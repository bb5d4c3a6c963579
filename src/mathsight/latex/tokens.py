"""The vocabulary, and the way from a canonical tree to tokens and from tokens to LaTeX.

A token is a piece of LaTeX, so that joining tokens gives the formula. There is one exception: an
array's column letters follow `\\end{array}`, because they show only once the cells are read.
"""

from collections.abc import Sequence

from mathsight.latex import symbols as sym
from mathsight.latex.spacing import SPACE_TOKENS
from mathsight.latex.tree import Command, Fence, Grid, Group, Row, Scripts, Space, Symbol

END = "<end>"
SUB, SUP, NEXT_ARGUMENT, END_OPTION = "_{", "^{", "}{", "]{"
CELL, ROW, LINE = "&", "\\\\", r"\hline"
TAG = r"\tag{"
LIMITS = (r"\limits", r"\nolimits")
# Column letters, with the rule on their left, then the rule that may close the array.
COLUMNS = {f"<{rule}{letter}>": rule + letter for rule in ("", "|") for letter in "lcr"}
LAST_RULE = "<|>"

ONE_ARGUMENT = [name + "{" for name in (*sym.ACCENTS, *sym.COVERS, *sym.BRACES, *sym.ARROWS)]
TWO_ARGUMENTS = [name + "{" for name in (*sym.FRACTIONS, *sym.STACKS)]
WITH_OPTION = [name + "[" for name in (r"\sqrt", *sym.ARROWS)]
GROUPS = ["{", *("{" + style for style in sym.STYLES)]
LEFTS = [r"\left" + delimiter for delimiter in sym.DELIMITERS]
RIGHTS = [r"\right" + delimiter for delimiter in sym.DELIMITERS]
BEGINS = {rf"\begin{{{kind}}}": kind for kind in sym.GRIDS}
ENDS = {rf"\end{{{kind}}}": kind for kind in sym.GRIDS}

STRUCTURAL = frozenset(
    [END, SUB, SUP, NEXT_ARGUMENT, END_OPTION, "}", CELL, ROW, LINE, LAST_RULE, *LIMITS]
    + [*COLUMNS, *GROUPS, *BEGINS, *ENDS, *SPACE_TOKENS, r"\left.", r"\right."]
    + [name + "{" for name in (r"\atop", *sym.STACKS)]
) - {r"\begin{cases}"}
"""Tokens that draw nothing of their own."""

VOCABULARY = list(
    dict.fromkeys(
        [END, *sorted(STRUCTURAL), *BEGINS, TAG, *ONE_ARGUMENT, *TWO_ARGUMENTS, *WITH_OPTION]
        + [*LEFTS, *RIGHTS, *sym.CLASSES]
    )
)

_SPACE_NAMES = {width: name for name, (width, _) in SPACE_TOKENS.items()}
# Spellings that are safe wherever the token may stand: TeX looks for `[` and `*` after `\\`.
_SAFE = {
    "[": r"\lbrack",
    "*": r"\ast",
    END_OPTION: "}]{",
    r"\atop{": r"\genfrac{}{}{0pt}{}{",
    r"\begin{substack}": r"\substack{",
    r"\end{substack}": "}",
    **{opener: opener + "{" for opener in WITH_OPTION},
}


def tokenize(row: Row) -> list[str]:
    """The tokens of a canonical row."""
    tokens: list[str] = []
    for node in row:
        if isinstance(node, Symbol):
            tokens.append(node.name)
        elif isinstance(node, Scripts):
            tokens += tokenize([node.base])
            if node.limits is not None:
                tokens.append(LIMITS[not node.limits])
            for opener, script in ((SUB, node.sub), (SUP, node.sup)):
                if script:
                    tokens += [opener, *tokenize(script), "}"]
        elif isinstance(node, Space):
            tokens.append(_SPACE_NAMES[int(node.width)])
        elif isinstance(node, Command):
            tokens += _command(node)
        elif isinstance(node, Fence):
            tokens += [r"\left" + node.left, *tokenize(node.row), r"\right" + node.right]
        elif isinstance(node, Group):
            tokens += ["{", *tokenize(node.row), "}"]
        elif isinstance(node, Grid):
            tokens += _grid(node)
    return tokens


def _command(node: Command) -> list[str]:
    first = tokenize(node.args[0])
    if len(node.args) == 1:
        return ["{" + node.name if node.name in sym.STYLES else node.name + "{", *first, "}"]
    optional = node.name + "[" in WITH_OPTION
    opener, between = ("[", END_OPTION) if optional else ("{", NEXT_ARGUMENT)
    return [node.name + opener, *first, between, *tokenize(node.args[1]), "}"]


def _grid(grid: Grid) -> list[str]:
    tokens = [rf"\begin{{{grid.kind}}}"]
    for number, cells in enumerate(grid.rows):
        tokens += [ROW] * (number > 0) + [LINE] * (number in grid.lines)
        for column, cell in enumerate(cells):
            tokens += [CELL] * (column > 0) + tokenize(cell)
    tokens += [ROW, LINE] * (len(grid.rows) in grid.lines)
    tokens.append(rf"\end{{{grid.kind}}}")
    rule = ""
    for letter in grid.spec:
        if letter != "|":
            tokens.append(f"<{rule}{letter}>")
        rule = letter if letter == "|" else ""
    return tokens + [LAST_RULE] * len(rule)


def spell_each(tokens: Sequence[str]) -> list[str]:
    """The LaTeX that each token contributes. A tag is left as `\\tag{...}`."""
    pieces: list[str] = []
    arrays: list[int] = []
    closed = 0
    for token in tokens:
        if token in COLUMNS or token == LAST_RULE:
            pieces[closed] = pieces[closed][:-1] + COLUMNS.get(token, "|") + "}"
            token = ""
        elif token == r"\begin{array}":
            arrays.append(len(pieces))
            token += "{}"
        elif token == r"\end{array}":
            closed = arrays.pop()
        pieces.append(_SAFE.get(token, token))
    return pieces


def spell(tokens: Sequence[str]) -> str:
    """Join tokens that the grammar accepts into LaTeX."""
    return " ".join(spell_each(tokens))
