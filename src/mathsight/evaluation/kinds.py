"""Naming the kind of an error, from how the canonical tokens of label and answer differ."""

from rapidfuzz.distance import Levenshtein

from mathsight.latex import symbols as sym
from mathsight.latex import tokens as tok
from mathsight.latex.spacing import SPACE_TOKENS

_ACCENTS = {name + "{" for name in (*sym.ACCENTS, *sym.COVERS[:5])}
_DELIMITERS = {*tok.LEFTS, *tok.RIGHTS, *sym.SIZED}
_GRID = {*tok.BEGINS, *tok.ENDS, *tok.COLUMNS, tok.CELL, tok.ROW, tok.LINE, tok.LAST_RULE}
_STYLE = {*tok.GROUPS[1:], *tok.LIMITS, *(name + "{" for name in sym.FORCED_STYLES)}


def error_kind(label: list[str] | None, answer: list[str] | None) -> str:
    """The kind of a wrong answer that compiles."""
    if label is None or answer is None:
        return "outside the vocabulary"
    label, answer = ([t for t in tokens if t not in SPACE_TOKENS] for tokens in (label, answer))
    lost: list[str] = []
    added: list[str] = []
    for block in Levenshtein.opcodes(label, answer):
        if block.tag != "equal":
            lost += label[block.src_start : block.src_end]
            added += answer[block.dest_start : block.dest_end]
    changed = {*lost, *added}
    if not changed:
        return "detail that the canonical form drops"
    for kind, tokens in (
        ("rows and columns", _GRID),
        ("size or style", _STYLE),
        ("delimiter size", _DELIMITERS),
        ("accent", _ACCENTS),
    ):
        if changed & tokens:
            return kind
    lost, added = ([t for t in side if t not in tok.STRUCTURAL] for side in (lost, added))
    if sorted(lost) == sorted(added):
        return "script or grouping"
    if len(lost) != len(added):
        return "symbol missing" if len(lost) > len(added) else "symbol added"
    plain = [[sym.STYLED.get(token, ("", token))[1] for token in side] for side in (lost, added)]
    return "font" if plain[0] == plain[1] else "wrong symbol"
