"""LaTeX as people paste it."""

import re

from mathsight.errors import LatexError

MAX_CHARACTERS = 20_000
_DELIMITED = re.compile(
    r"\$\$(.*)\$\$|\$(.*)\$|\\\[(.*)\\\]|\\\((.*)\\\)|\\begin\{equation\*?\}(.*)\\end\{equation\*?\}",
    re.DOTALL,
)


def bare_formula(latex: str) -> str:
    """A formula without what opened and closed its math mode, or `LatexError`."""
    if len(latex) > MAX_CHARACTERS:
        raise LatexError("too long", f"over {MAX_CHARACTERS:,} characters")
    latex = latex.strip()
    if found := _DELIMITED.fullmatch(latex):
        latex = "".join(found.groups("")).strip()
    if not latex:
        raise LatexError("the formula is empty")
    return latex
