"""An answer's LaTeX in the formats of other programs, and as a picture."""

import base64
from enum import StrEnum

from mathsight.errors import LatexError
from mathsight.formats.mathml import to_mathml
from mathsight.formats.pasted import bare_formula
from mathsight.formats.typst import to_typst
from mathsight.formats.word import to_docx
from mathsight.latex.canonical import canonical
from mathsight.latex.parser import parse
from mathsight.latex.writer import INLINE, write


class Format(StrEnum):
    """What `--format` takes."""

    LATEX = "latex"
    MARKDOWN = "markdown"
    MATHML = "mathml"
    TYPST = "typst"
    DOCX = "docx"


def convert(latex: str, format: str) -> str:
    """A formula in another format, or `LatexError`. A Word document is given in Base64."""
    latex = bare_formula(latex)
    match format:
        case Format.LATEX:
            return latex
        case Format.MARKDOWN:
            return f"${latex.removeprefix(INLINE)}$" if latex.startswith(INLINE) else f"$${latex}$$"
        case Format.MATHML:
            # Our parser bounds the depth, and math-core crashes the process if it is not bounded.
            return to_mathml(write(canonical(parse(latex))))
        case Format.TYPST:
            return to_typst(latex)
        case Format.DOCX:
            return base64.b64encode(to_docx([latex])).decode()
    raise LatexError("unknown format", f"{format}; choose from {', '.join(Format)}")
