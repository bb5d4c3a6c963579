import pytest

from mathsight.evaluation.spelling import canonical_tokens
from mathsight.recognition.likeness import appearance


@pytest.mark.parametrize(
    ("one", "other", "alike"),
    [
        (r"a\,b", "ab", True),
        (r"f\left(x\right)", "f(x)", True),
        (r"\left(\frac12\right)", r"(\frac12)", False),
        (r"a \mid b", "a|b", True),
        ("x^{ab}", "x^ab", False),
        ("x^a", "x_a", False),
        (r"\frac{ab}{c}", r"\frac{a}{bc}", False),
        (r"\begin{matrix}a&b\\c\end{matrix}", r"\begin{array}{l}a\quad b\\c\end{array}", True),
        (r"\begin{matrix}a&b\\c\end{matrix}", r"\begin{matrix}a\\b&c\end{matrix}", False),
    ],
)
def test_readings_are_alike_if_their_symbols_stand_alike(one, other, alike):
    assert (appearance(canonical_tokens(one)) == appearance(canonical_tokens(other))) == alike
