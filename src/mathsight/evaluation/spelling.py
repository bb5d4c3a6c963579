"""Formulas as tokens for scoring: canonical, or as a data set spells them."""

import re

from mathsight.errors import LatexError
from mathsight.latex import symbols as sym
from mathsight.latex import tokens as tok
from mathsight.latex.canonical import canonical
from mathsight.latex.parser import parse

_TOKEN = re.compile(
    r"\\(?:begin|end)\{[a-zA-Z*]+\}|\\(?:left|right)(?:\\[a-zA-Z]+|\\.|[^a-zA-Z\s])"
    r"|\\operatorname\*|\\[a-zA-Z]+|\\\S?|-{2,3}|\S"
)
_SPACED_LENGTH = re.compile(
    r"(?<![a-zA-Z\\])(?:[-+] )?(?:[\d.] )+(?:p t|[cm] m|e [mx]|i n|m u|p c)\b"
)
_SPELLINGS = {
    r"\to": r"\rightarrow",
    "\\ ": r"\;",
    **{name: rf"\operatorname{{{name[1:]}}}" for name in sym.FUNCTIONS},
    **{name: rf"\operatorname*{{{name[1:]}}}" for name in sym.LIMIT_FUNCTIONS},
    **{
        name: rf"{{\cal {base}}}"
        for name, (font, base) in sym.STYLED.items()
        if font == r"\mathcal"
    },
    **{name: rf"{{\bf {base}}}" for name, (font, base) in sym.STYLED.items() if font == r"\mathbf"},
    **{begin: begin + "{" for begin in tok.BEGINS},
    **{end: "}\\\\" + end for end in tok.ENDS},
    tok.CELL: "}&{",
    tok.ROW: "}\\\\{",
}


def compilable(formula: str) -> str:
    """Undo the one thing in IM2LATEX's spelling that TeX rejects: spaces inside a length."""
    if not re.search(r"\\(?:[hv]space|[hvm]skip|m?kern|raise|rule|unitlength)", formula):
        return formula
    return _SPACED_LENGTH.sub(lambda found: found[0].replace(" ", ""), formula)


def canonical_tokens(formula: str) -> list[str] | None:
    """The canonical tokens of a formula, unless it is outside the vocabulary."""
    try:
        return tok.tokenize(canonical(parse(formula)))
    except LatexError:
        return None


def plain_tokens(formula: str) -> list[str]:
    """Split LaTeX as IM2LATEX does: a token for each command, brace and character."""
    return _TOKEN.findall(formula)


def canonical_spelling(formula: str, tokens: list[str] | None) -> list[str]:
    """The canonical form, split like IM2LATEX's labels so that the two BLEU scores compare."""
    return plain_tokens(formula if tokens is None else tok.spell(tokens))


def im2latex_spelling(formula: str, tokens: list[str] | None) -> list[str]:
    """A formula as IM2LATEX would spell it. One that is already split into tokens is kept."""
    if tokens is None or plain_tokens(formula) == formula.split():
        return plain_tokens(formula)
    pieces = tok.spell_each(tokens)
    text = " ".join(
        piece + "{"
        if token == r"\begin{array}"
        else _SPELLINGS.get(token, token if token in "[*" else piece)
        for token, piece in zip(tokens, pieces, strict=True)
    )
    return plain_tokens(re.sub(r"(?:\\mathrm\{\w\} ?)+", _one_word, text))


def crohme_spelling(formula: str, tokens: list[str] | None) -> list[str]:
    """A formula as CROHME's token labels spell it."""
    if tokens is None:
        return plain_tokens(formula)
    return plain_tokens(" ".join(r"\rightarrow" if t == r"\to" else t for t in tokens))


def _one_word(letters: re.Match[str]) -> str:
    return r"\mathrm{" + "".join(re.findall(r"\{(\w)\}", letters[0])) + "}"
