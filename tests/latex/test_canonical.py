import pytest

from mathsight.errors import LatexError
from mathsight.evaluation.pictures import draw, symbol_match
from mathsight.latex.canonical import canonical
from mathsight.latex.parser import parse
from mathsight.latex.spacing import SPACE_TOKENS
from mathsight.latex.tokens import spell, tokenize
from mathsight.latex.writer import write
from mathsight.typesetting.faces import FACES
from mathsight.typesetting.tex import typeset


def tokens_of(latex):
    return tokenize(canonical(parse(latex)))


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (r"a \le b \ne c", r"a\leq b\not=c"),
        (r"{a \over b}", r"\frac ab"),
        (r"{n \choose k}", r"\binom{n}{k}"),
        (r"x^2_i", r"{{x}}_{{i}}^{2}"),
        (r"f''", r"f^{\prime\prime}"),
        (r"{\cal L}{\bf x}{\rm d}", r"\mathcal L\mathbf{x}\text{d}"),
        (r"a\;\;\;\,b", r"a\quad b"),
        (r"a\hspace{1em}b\label{eq}\nonumber", r"a\quad b"),
        (r"\mathrm{sin}\,x", r"\operatorname{sin} x"),
        (r"a \mathrel{|} b", r"a \mid b"),
        (r"\pmatrix{a&b\cr c&d\cr}", r"\left(\begin{matrix}a&b\\c&d\end{matrix}\right)"),
        (r"\sum\limits_i \int\nolimits_0", r"\sum_i \int_0"),
        (r"\dfrac12 {\textstyle\frac34}", r"\frac12\tfrac34"),
        (r"\stackrel{!}{=} 1", r"\overset{!}{=} 1"),
        (r"\mbox{\boldmath $\alpha$}", r"\bm\alpha"),
        (r"{\mit\Omega}", r"\varOmega"),
        (r"a=~-b", r"a=\ {}-b"),
        (r"\underset{x}{\max} f", r"\max_x f"),
        ("x % remark\n + 1", "x+1"),
    ],
)
def test_one_picture_has_one_form(one, other):
    assert tokens_of(one) == tokens_of(other)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("a+b", "a{+}b"),
        (r"a\,b", "ab"),
        (r"\frac12", r"\tfrac12"),
        ("x_i^j", "x_i{}^j"),
        ("{x'}^2", r"x^{\prime2}"),
        (r"\begin{array}{c}a\\ \\b\end{array}", r"\begin{array}{c}a\\b\end{array}"),
    ],
)
def test_different_pictures_stay_different(one, other):
    assert tokens_of(one) != tokens_of(other)


@pytest.mark.parametrize(
    "source",
    [
        "{",
        "a}",
        "x^1^2",
        r"\frac{a}",
        r"\left(a",
        r"\nosuch",
        r"\begin{matrix}a",
        "{" * 5000,
        "a&b",
    ],
)
def test_broken_source_is_refused(source):
    with pytest.raises(LatexError):
        parse(source)


def test_canonical_form_is_idempotent_and_survives_the_writer(full_walks):
    for tokens in full_walks:
        row = canonical(parse(spell(tokens)))
        assert tokens_of(spell(tokenize(row))) == tokenize(row), spell(tokens)
        rewritten = [token for token in tokens_of(write(row)) if token not in SPACE_TOKENS]
        assert rewritten == [token for token in tokenize(row) if token not in SPACE_TOKENS]


def test_canonical_form_keeps_the_picture(full_walks):
    sources = [spell(tokens) for tokens in full_walks]
    before, after = (
        typeset(formulas, FACES["cm12"].preamble)
        for formulas in (sources, [write(canonical(parse(source))) for source in sources])
    )
    changed = [
        source
        for source, a, b in zip(sources, before, after, strict=True)
        if not symbol_match(a.page, b.page)
        or abs(draw(a.page).shape[1] - draw(b.page).shape[1]) > 10
    ]
    # docs/latex.md lists the detail that is rounded away on purpose.
    assert len(changed) <= 0.02 * len(sources), changed
