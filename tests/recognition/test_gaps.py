import numpy as np
import pytest

from mathsight.evaluation.spelling import canonical_tokens
from mathsight.latex.writer import write_tokens
from mathsight.recognition.gaps import measure_gaps, tighten_scripts
from mathsight.recognition.search import Reading


def reading(latex, lefts=None):
    tokens = canonical_tokens(latex)
    boxes = np.array([(x, 0, x + 10, 10) for x in lefts or [0] * len(tokens)])
    return Reading(tokens, [1.0] * len(tokens), boxes, 0.0)


@pytest.mark.parametrize(
    ("latex", "tight"),
    [(r"x_{j\,=\,1}", "x_{j=1}"), (r"a\,=\,b", r"a\,=\,b"), (r"x_{\,j}", r"x_{\,j}")],
)
def test_only_a_browsers_spaces_leave_scripts(latex, tight):
    assert write_tokens(tighten_scripts(reading(latex)).tokens)[0] == tight


def test_a_long_gap_is_as_wide_as_its_boxes_show():
    measured = measure_gaps(reading(r"a\qquad b", [0, 112, 112]), em=20)
    assert measured.tokens == ["a", r"\qquad", r"\qquad", r"\quad", "b"]
    assert len(measured.boxes) == len(measured.probabilities) == 5
