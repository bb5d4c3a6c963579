import pytest

from mathsight.latex.canonical import canonical
from mathsight.latex.parser import parse
from mathsight.latex.writer import write, write_tokens


@pytest.mark.parametrize(
    "latex",
    [
        r"x^2 + y_{ij}^\alpha = \frac{a}{b}",
        r"2\sin x\cos(y) - f'(t)",
        r"\sum_{i=1}^n a_i \leq \sqrt[3]{n}",
        r"A = \begin{pmatrix} a & b \\ c & d \end{pmatrix}",
        r"|x| = \begin{cases} x & \text{if }x > 0 \\ -x & \text{otherwise} \end{cases}",
        r"\begin{aligned} a &= b \\ &= c \end{aligned}",
        r"\begin{array}{l|r} \hline a & b \\ c & d \\ \hline \end{array}",
        r"2\operatorname{Tr}A + \mathrm{d}x",
        r"a \quad \text{for all }n \in \mathbb{N}",
        r"P(A \mid B)",
        r"\textstyle \sum_i \frac{1}{i}",
        r"\underbrace{a + b}_n \xrightarrow{f} \hat{\mathbf{x}}",
    ],
)
def test_careful_spelling_is_kept(latex):
    assert write(canonical(parse(latex))) == latex


def test_a_tag_is_not_part_of_the_formula():
    tokens = ["x", r"\tag{", r"\mathrm{A}", ".", "3", "}"]
    assert write_tokens(tokens) == ("x", "A.3")
