import pytest

from mathsight.typesetting import tex
from mathsight.typesetting.faces import FACES

PREAMBLE = FACES["cm12"].preamble


def glyphs(result):
    return "".join(chr(mark.shape[2]) for mark in result.page)


@pytest.mark.parametrize(
    "bad",
    [
        r"\nosuch",
        r"\left( x",
        r"\begin{array}{c} x",
        r"\end{array}",
        "x }",
        "x $ y",
        "x % y",
        r"\iffalse",
        r"\begingroup",
        r"\loop\iftrue\repeat",
        r"\nosuch " * 200,
        r"\hspace{9000pt} x",
    ],
)
def test_a_bad_formula_costs_only_itself(bad, monkeypatch):
    monkeypatch.setattr(tex, "SECONDS_PER_RUN", 3)
    first, second, middle, last = tex.typeset(["a", "b", bad, "c"], PREAMBLE)
    assert middle.error
    assert [(glyphs(good), good.error) for good in (first, second, last)] == [
        ("a", ""),
        ("b", ""),
        ("c", ""),
    ]


@pytest.mark.parametrize(
    "template",
    [
        r"\input{FILE}",
        r"\csname input\endcsname{FILE}",
        r"\begin{input}FILE \end{input}",
        r"^^5cinput{FILE}",
        r"\immediate\write18{touch FILE.made}",
    ],
)
def test_formulas_cannot_reach_files(template, tmp_path):
    private = tmp_path / "private.tex"
    private.write_text("x")
    (result,) = tex.typeset([template.replace("FILE", str(private))], PREAMBLE)
    assert result.page is None
    assert "not allowed" in result.error
    assert list(tmp_path.iterdir()) == [private]
