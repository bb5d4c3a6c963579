"""Which tokens may come next, so that every finished answer compiles."""

from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from mathsight.latex import symbols as sym
from mathsight.latex import tokens as tok
from mathsight.latex.spacing import SPACE_TOKENS

MAX_DEPTH = 10

# What the last token leaves open within a row.
_START, _BARE, _ATOM, _OPERATOR, _LIMITS, _SUBSCRIPT, _SPEC, _SPEC_DONE, _TAGGED = range(9)

_CONSTRUCTS = frozenset(
    [*tok.ONE_ARGUMENT, *tok.TWO_ARGUMENTS, *tok.WITH_OPTION, *tok.GROUPS, *tok.LEFTS, *tok.BEGINS]
)
OPENERS = _CONSTRUCTS | {tok.SUB, tok.SUP, tok.TAG}
CLOSERS = frozenset(["}", *tok.RIGHTS, *tok.ENDS])
_SYMBOLS = frozenset(sym.CLASSES) - set(sym.MIDDLES)
_TAG_TEXT = frozenset([*"0123456789.,*", r"\text{-}", *sym.UPRIGHT])
_ACCENTS = frozenset(name + "{" for name in sym.ACCENTS)
_NARROW_ACCENTS = _ACCENTS - {r"\widehat{", r"\widetilde{"}
_ROW_END: dict[str, Iterable[str]] = {
    "": [tok.END],
    **dict.fromkeys(tok.TWO_ARGUMENTS, (tok.NEXT_ARGUMENT,)),
    **dict.fromkeys(tok.WITH_OPTION, (tok.END_OPTION,)),
    **dict.fromkeys(tok.LEFTS, tok.RIGHTS + sym.MIDDLES),
    **{begin: [end, tok.ROW] for begin, end in zip(tok.BEGINS, tok.ENDS, strict=True)},
}


class State(NamedTuple):
    """A place in a formula: inside the row that `opener` began, within the row `parent`."""

    opener: str = ""
    parent: State | None = None
    depth: int = 0
    last: int = _START
    column: int = 1
    widest: int = 1
    letters_due: int = 0
    anchor: int = -1
    """Index of the token that began this row, or this line of a grid."""
    accented: bool = False

    def allowed(self) -> frozenset[str]:
        """The tokens that may come next."""
        room = self.opener in tok.BEGINS and self.column < sym.GRIDS[tok.BEGINS[self.opener]][0]
        return _allowed(self.opener, self.last, room, self.depth < MAX_DEPTH, self.accented)

    def after(self, token: str, index: int = -1) -> State:
        """The state after an allowed `token`, which is number `index` of its formula."""
        opener, parent, depth, _, column, widest, due, anchor, accented = self
        if token in sym.CLASSES:
            last = _OPERATOR if sym.CLASSES[token] == sym.OP else _ATOM
            last = _BARE if token in sym.MIDDLES else last
        elif token in OPENERS:
            return State(
                token, self, depth + 1, anchor=index, accented=accented or token in _NARROW_ACCENTS
            )
        elif token in (tok.NEXT_ARGUMENT, tok.END_OPTION):
            return State(token, parent, depth, anchor=anchor, accented=accented)
        elif token in CLOSERS:
            assert parent is not None
            if token == r"\end{array}":
                return parent._replace(last=_SPEC, letters_due=widest)
            ending = {tok.SUB: _SUBSCRIPT, tok.SUP: _BARE, tok.TAG: _TAGGED}
            return parent._replace(last=ending.get(opener, _ATOM))
        elif token == tok.CELL:
            last, column, widest = _BARE, column + 1, max(widest, column + 1)
        elif token == tok.ROW:
            last, column, anchor = _START, 1, index
        elif token in tok.COLUMNS:
            last, due = _SPEC if due > 1 else _SPEC_DONE, due - 1
        else:
            last = _LIMITS if token in tok.LIMITS else _ATOM if token == tok.LAST_RULE else _BARE
        return State(opener, parent, depth, last, column, widest, due, anchor, accented)


@cache
def _allowed(opener: str, last: int, room: bool, may_nest: bool, accented: bool) -> frozenset[str]:
    if last == _TAGGED:
        return frozenset([tok.END])
    if last == _SPEC:
        return frozenset(tok.COLUMNS)
    if last == _LIMITS:
        return frozenset([tok.SUB, tok.SUP])
    if opener == tok.TAG:
        return _TAG_TEXT if last == _START else _TAG_TEXT | {"}"}
    allowed = {*_SYMBOLS, *SPACE_TOKENS, *_ROW_END.get(opener, ["}"])}
    if may_nest:
        allowed |= _CONSTRUCTS
        if last in (_ATOM, _OPERATOR, _SPEC_DONE):
            allowed |= {tok.SUB, tok.SUP}
        if last == _SUBSCRIPT:
            allowed.add(tok.SUP)
        if last == _OPERATOR:
            allowed.update(tok.LIMITS)
    # amsmath stacks accents only directly on each other, and TeX strips the braces from a lone
    # accent, whose scripts then clash with the group's.
    if accented and not (opener in _NARROW_ACCENTS and last == _START):
        allowed -= _NARROW_ACCENTS
    if opener == "{" and last == _START:
        allowed -= _ACCENTS
    if room:
        allowed.add(tok.CELL)
    if last == _SPEC_DONE:
        allowed.add(tok.LAST_RULE)
    if last == _START and opener == r"\begin{array}":
        allowed.add(tok.LINE)
    if not opener:
        allowed = allowed - {tok.END} if last == _START else allowed | {tok.TAG}
    return frozenset(allowed)


def accepts(tokens: Iterable[str]) -> bool:
    """Whether the tokens make a whole formula."""
    state = State()
    for token in tokens:
        if token not in state.allowed():
            return False
        state = state.after(token)
    return tok.END in state.allowed()
