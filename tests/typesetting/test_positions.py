import random

import pytest

from mathsight.latex.tokens import STRUCTURAL
from mathsight.typesetting.faces import FACES
from mathsight.typesetting.positions import NOBODY, locate


@pytest.mark.parametrize("face", ["im2latex", "cm-scaled", "times"])
def test_each_glyph_belongs_to_its_token(face):
    tokens = [r"\sum", "_{", "i", "}", "^{", "n", "}", r"\frac{", "a", "}{", "b", "}"]
    (found,) = locate([tokens], FACES[face], random.Random(0))
    marks = {tokens[owner]: mark for mark, owner in zip(found.page, found.owners, strict=True)}
    assert [chr(marks[letter].shape[2]) for letter in "inab"] == [*"inab"]
    assert marks["n"].y < marks[r"\sum"].y < marks["i"].y
    assert marks["a"].y < marks[r"\frac{"].y < marks["b"].y


def test_exactly_the_drawing_tokens_own_marks(full_walks):
    located = locate(full_walks, FACES["cm12"], random.Random(0))
    assert sum(found is None for found in located) < 0.03 * len(located)
    for tokens, found in zip(full_walks, located, strict=True):
        if found:
            drawing = {i for i, token in enumerate(tokens) if token not in STRUCTURAL}
            assert set(found.owners) - {NOBODY} == drawing, tokens
