"""When two readings show the same symbols in the same places, and so support each other."""

from collections.abc import Hashable, Sequence

from mathsight.latex import symbols as sym
from mathsight.latex import tokens as tok
from mathsight.latex.grammar import CLOSERS, OPENERS

_FLAT = {"{", *tok.LEFTS}
_TALL = {*tok.TWO_ARGUMENTS, *tok.BEGINS, *sym.LARGE_OPERATORS, *sym.SIZED, tok.SUP}
_TALL |= {r"\sqrt{", r"\sqrt["}
_SAME = {r"\begin{matrix}": r"\begin{array}", r"\begin{gathered}": r"\begin{aligned}"}
_SAME |= sym.SPACED_TWINS


def appearance(tokens: Sequence[str]) -> tuple[Hashable, ...]:
    """Each symbol with the constructs that raise, lower or shrink it.

    Spacing, columns and braces do not count, nor does `\\left` around what is too low to grow it.
    """
    seen: list[Hashable] = []
    around: list[str] = []
    opened: list[tuple[int, int]] = []
    for index, token in enumerate(tokens):
        if token in CLOSERS:
            (start, first), _ = opened.pop(), around.pop()
            if token in tok.RIGHTS and _TALL.isdisjoint(tokens[start:index]):
                token = token.removeprefix(r"\right")
                if tokens[start] not in tok.STRUCTURAL:
                    seen[first] = tokens[start].removeprefix(r"\left"), "".join(around)
        elif token in (tok.NEXT_ARGUMENT, tok.END_OPTION, tok.ROW):
            around[-1] += token
        if token not in tok.STRUCTURAL:
            seen.append((_SAME.get(token, token), "".join(around)))
        if token in OPENERS:
            opened.append((index, len(seen) - 1))
            around.append("" if token in _FLAT else _SAME.get(token, token))
    return tuple(seen)
