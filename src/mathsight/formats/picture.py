"""Drawing a formula without TeX, through the Typst compiler and the fonts that it carries."""

import re
import threading
from collections.abc import Sequence
from difflib import SequenceMatcher
from functools import cache
from typing import TYPE_CHECKING, Literal

from mathsight.errors import LatexError, needs_extra
from mathsight.formats.characters import STRUCK
from mathsight.formats.pasted import bare_formula
from mathsight.formats.typst import to_typst
from mathsight.latex.tokens import STRUCTURAL

if TYPE_CHECKING:
    import typst

MAX_PIXELS = 64_000_000
_PAGE = "#set page(width: auto, height: auto, margin: 0.4em, fill: {})\n#set text({}pt{})\n"
_TIGHT = ', top-edge: "bounds", bottom-edge: "bounds"'
# The colour of token n is #01 and n in hexadecimal, until it is replaced by a label.
_CODED = re.compile(r'(fill|stroke)="#01([0-9a-f]{4})"')
_SIZE = re.compile(rb'viewBox="0 0 ([\d.]+) ([\d.]+)"')
_LOCK = threading.Lock()


def render(latex: str, kind: Literal["png", "svg"] = "png", em: float = 48) -> bytes:
    """A picture with `em` pixels to the em: black on white, or in an SVG on nothing."""
    return _draw(to_typst(bare_formula(latex)), kind, em)


def render_marked(latex: str, tokens: Sequence[str], colours: dict[int, str], em: float) -> bytes:
    """A PNG in which what shows token number n has `colours[n]`, given as rrggbb."""
    return _draw(_painted(latex, tokens, colours), "png", em)


def render_labelled(latex: str, tokens: Sequence[str]) -> str:
    """An SVG in the current colour, whose shapes have the number of their token as `data-token`."""
    codes = {number: f"01{number:04x}" for number in range(len(tokens))}
    svg = _draw(_painted(latex, tokens, codes), "svg", 20).decode()
    svg = _CODED.sub(lambda m: f'{m[1]}="currentColor" data-token="{int(m[2], 16)}"', svg)
    return svg.replace('"#000000"', '"currentColor"')


def _painted(latex: str, tokens: Sequence[str], colours: dict[int, str]) -> str:
    """Typst source with colours. The tokens need only resemble those of the formula."""
    shown: list[str] = []

    def paint(token: str) -> str:
        shown.append(token.removeprefix(STRUCK))
        return f"ink(#{len(shown) - 1}, {{}})"

    source = to_typst(bare_formula(latex), paint)
    drawn = [number for number, token in enumerate(tokens) if token not in STRUCTURAL]
    inks = ["000000"] * len(shown)
    matcher = SequenceMatcher(None, shown, [tokens[number] for number in drawn], len(shown) > 400)
    for kind, start, end, other, other_end in matcher.get_opcodes():
        if kind == "equal" or end - start == other_end - other:
            inks[start:end] = (colours.get(number, "000000") for number in drawn[other:other_end])
    listed = "".join(f'"{ink}",' for ink in inks)
    return f"#let inks = ({listed})\n#let ink(n, body) = text(rgb(inks.at(n)), body)\n{source}"


@cache
def _compiler() -> typst.Compiler:
    with needs_extra("all", "drawing a formula"):
        import typst
    return typst.Compiler(ignore_system_fonts=True)


def _draw(source: str, kind: Literal["png", "svg"], em: float) -> bytes:
    if kind == "png":
        size = _SIZE.search(_draw(source, "svg", em))
        if size and float(size[1]) * float(size[2]) > MAX_PIXELS:
            raise LatexError(
                "too large", f"the picture would pass {MAX_PIXELS // 10**6} megapixels"
            )
    page = _PAGE.format("white" if kind == "png" else "none", em, _TIGHT)
    try:
        with _LOCK:
            picture = _compiler().compile((page + source).encode(), format=kind, ppi=72)
    except RuntimeError as error:
        raise LatexError("cannot be drawn", str(error)) from error
    assert isinstance(picture, bytes)
    return picture
