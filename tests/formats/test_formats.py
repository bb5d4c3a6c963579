import runpy
from pathlib import Path

import pytest

from mathsight import LatexError, convert, render
from mathsight.formats.picture import render_labelled
from mathsight.latex import symbols as sym
from mathsight.latex.writer import write_tokens

CHECKS = runpy.run_path(Path(__file__).parents[2] / "benchmarks" / "formats.py")
CONSUMERS = {
    "typst": lambda formulas: CHECKS["in_typst"]([convert(f, "typst") for f in formulas]),
    "mathml": lambda formulas: CHECKS["in_chromium"](
        [convert(f, "mathml") for f in formulas], "mathml"
    ),
    "docx": CHECKS["in_libreoffice"],
}


@pytest.mark.parametrize(
    ("latex", "format", "expected"),
    [
        ("x^2", "markdown", "$$x^2$$"),
        (r"\textstyle \sum_i x", "markdown", r"$\sum_i x$"),
        (r"f'(x) \leq \frac{\alpha}{12.5}", "typst", "$ f' (x) <= frac(alpha, 12.5) $"),
        (r"\sqrt{a, b}/\mathbb{R}", "typst", r"$ sqrt(a \, b) \/ bb(R) $"),
        (r"\begin{bmatrix}1&0\\0&1\end{bmatrix}", "typst", '$ mat(delim: "[", 1, 0; 0, 1) $'),
        (r"\begin{aligned}a&=b\\&=c\end{aligned}", "typst", r"$ a & = b \ & = c $"),
    ],
)
def test_spelling(latex, format, expected):
    assert convert(latex, format) == expected


@pytest.mark.parametrize("format", CONSUMERS)
def test_every_symbol_and_random_formulas_survive_their_consumer(format, full_walks):
    names = [name for name in sym.CLASSES if name not in sym.MIDDLES]
    rows = [
        [t for name in names[i : i + 40] for t in (name, "x")] for i in range(0, len(names), 40)
    ]
    formulas = [write_tokens(tokens)[0] for tokens in rows + full_walks[:150]]
    assert CHECKS["losses"](formulas, CONSUMERS[format](formulas)) == {}


def test_every_random_formula_is_drawn_with_its_tokens(full_walks):
    for tokens in full_walks:
        assert render_labelled(write_tokens(tokens)[0], tokens).startswith("<svg")


@pytest.mark.parametrize(
    "pasted", ["$x^2$", "$$\r\nx^2\r\n$$\r\n", r"\[ x^2 \]", r"\begin{equation*}x^2\end{equation*}"]
)
def test_a_formula_may_come_in_its_delimiters(pasted):
    assert convert(pasted, "mathml") == convert("x^2", "mathml")
    assert render(pasted) == render("x^2")


def test_text_stays_text():
    assert "<b>" not in convert(r"\text{<b>}", "mathml")
    assert CHECKS["in_typst"]([convert(r"\#panic() \text{\#a}", "typst")])[0].count("#") == 2


@pytest.mark.parametrize("format", ["mathml", "typst", "docx", "rtf"])
@pytest.mark.parametrize("latex", [r"\nosuch", "{" * 9000 + "}" * 9000, " ", "x" * 20_001], ids=len)
def test_what_cannot_be_converted_is_an_error(latex, format):
    with pytest.raises(LatexError):
        convert(latex, format)


def test_a_huge_picture_is_refused():
    with pytest.raises(LatexError, match="megapixels"):
        render("x" * 3000, em=1000)
