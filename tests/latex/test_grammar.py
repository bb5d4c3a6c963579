import pytest

from mathsight.latex.grammar import accepts
from mathsight.latex.symbols import CLASSES, MIDDLES
from mathsight.latex.tokens import spell
from mathsight.latex.writer import write_tokens
from mathsight.typesetting.faces import FACES
from mathsight.typesetting.tex import typeset


def failures(sources):
    results = typeset(sources, FACES["cm12"].preamble)
    return [(s, result.error) for s, result in zip(sources, results, strict=True) if result.error]


def test_whatever_the_grammar_allows_compiles(walks, full_walks):
    assert failures([spell(tokens) for tokens in walks + full_walks]) == []
    assert failures([write_tokens(tokens)[0] for tokens in full_walks]) == []


def test_every_symbol_compiles_and_is_written_as_itself():
    symbols = [name for name in CLASSES if name not in MIDDLES]
    assert failures([write_tokens(["a", name, "b"])[0] for name in symbols]) == []
    for name in symbols:
        assert name in write_tokens(["1", name, "2"])[0] or name == r"\text{-}"


@pytest.mark.parametrize(
    "text",
    [
        "",
        "}",
        "^{ 2 }",
        "x ^{ 1 } ^{ 2 }",
        r"\frac{ a }",
        r"\left( a",
        "a & b",
        r"x \limits _{ i }",
        r"\begin{cases} a & b & c \end{cases}",
        r"\begin{array} a & b \end{array} <c>",
        r"\check{ \bar{ t } \bar{ t } }",
        r"{ \hat{ x } ^{ 2 } } ^{ 3 }",
        r"a \tag{ 1 } b",
    ],
)
def test_what_would_not_compile_is_refused(text):
    assert not accepts(text.split())
