import numpy as np

from mathsight import Reader
from mathsight.latex.spacing import SPACE_TOKENS
from mathsight.latex.tokens import END
from mathsight.recognition.signs import MEASURES, NAMES, signs_of


def signs(image):
    reader = Reader()
    names, measures = signs_of(reader.answers(image)[1][0].attempt, reader.model)
    assert (names.shape[1], measures.shape) == (NAMES, (len(names), MEASURES))
    assert np.isfinite(measures).all()
    return np.array(reader.model.vocabulary)[names].T.tolist()


def test_each_step_has_its_neighbours_its_construct_and_a_rival_that_is_no_space(picture):
    tokens, rivals, before, after, openers = signs(picture(r"a \, b^2"))
    assert tokens == ["a", r"\,", "b", "^{", "2", "}", END]
    assert (before[1:], after[:-1]) == (tokens[:-1], tokens[1:])
    assert openers[4:6] == ["^{", "^{"]
    assert SPACE_TOKENS.keys().isdisjoint(rivals)
    assert all(token != rival for token, rival in zip(tokens, rivals, strict=True))


def test_a_derivation_read_in_parts_is_judged_on_all_of_them(picture):
    rows = r"\\".join(rf"x_{n} &= \frac{{a + {n}}}{{b}}" for n in range(10))
    tokens, *_ = signs(picture(rf"\begin{{aligned}}{rows}\end{{aligned}}"))
    assert tokens.count(END) > 1
    assert tokens.count(r"\frac{") == 10
