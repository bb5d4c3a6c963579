"""MathML through math-core."""

import re
from string import ascii_letters

import math_core

from mathsight.errors import LatexError
from mathsight.latex import symbols as sym

_CONVERTER = math_core.LatexToMathML(
    xml_namespace=True,
    allow_unreliable_rendering=True,
    fancy_error=False,
    unicode_substitution="never",
    macros={
        "surd": "\\text{\N{SQUARE ROOT}}",
        "smallsetminus": r"\setminus",
        "centerdot": r"\cdot",
        "varpropto": r"\propto",
        "substack": r"\begin{subarray}{c}#1\end{subarray}",
    },
)
_SMALL_MATRIX = {
    r"\begin{smallmatrix}": r"\begin{subarray}{cccccccccc}",
    r"\end{smallmatrix}": r"\end{subarray}",
}
_NOT = re.compile(r"\\not(?![a-zA-Z])\s*(?=(\\[a-zA-Z]+|.|$))")
# math-core 0.9 gives a blackboard H for the Fraktur I.
_FRAKTUR = re.compile(r"\\mathfrak\{[a-zA-Z]*I[a-zA-Z]*\}")
_STRUCK = {*sym.RELATIONS, *ascii_letters} - {r"\not"}
# Chromium draws no <menclose>, which other programs need.
_BOX = '<menclose notation="box"'
_BORDER = ' style="border: 0.05em solid; padding: 0.25em"'


def to_mathml(latex: str) -> str:
    """A `<math>` element of MathML Core."""
    for missing, substitute in _SMALL_MATRIX.items():
        latex = latex.replace(missing, substitute)
    latex = _NOT.sub(lambda found: found[0] if found[1] in _STRUCK else r"\:{/}\!\!\!\!", latex)
    latex = _FRAKTUR.sub(lambda found: "{" + found[0].replace("I", r"}\Im\mathfrak{") + "}", latex)
    try:
        markup = _CONVERTER.convert_with_local_state(latex, displaystyle=True)
    except math_core.LatexError as error:
        raise LatexError("MathML cannot show this", str(error).partition(": ")[2]) from error
    return markup.replace(_BOX, _BOX + _BORDER)
