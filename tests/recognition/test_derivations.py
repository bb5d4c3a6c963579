import random

import numpy as np
import pytest
from PIL import Image

import mathsight
from mathsight.imaging.ink import find_ink
from mathsight.imaging.lines import split_lines
from mathsight.latex import tokens as tok
from mathsight.latex.grammar import accepts
from mathsight.recognition.coverage import read_twice
from mathsight.recognition.derivations import joined
from mathsight.recognition.search import Reading

EM = 25
STEPS = [
    rf"&= (x + {n})^2 - \sqrt{{z}}"
    if n % 3
    else rf"f_{n} &= \sum_{{k=1}}^n a_k + \frac{{b}}{{c + {n}}}"
    for n in range(12)
]


def lines(rows, kind="aligned"):
    return rf"\begin{{{kind}}} " + r" \\ ".join(rows) + rf" \end{{{kind}}}"


@pytest.mark.parametrize(
    "latex",
    [
        lines(STEPS),
        lines([rf"f_n(x) &= \frac{{a_nx^2 + {n}}}{{\sqrt{{1 + x}}}}" for n in range(10)]),
        lines([step.replace("&", "") for step in STEPS], "gathered"),
        lines([r"\phi(u) = 0", r"1 + c - 26 + 6\alpha x^2 = \frac{1}{2}", "T = 2x"], "gathered"),
        lines([r"S &= \frac{a}{2} + b + c", r"&\qquad + \int f(x)\,dx", r"&\leq 2M"]),
        lines([r"&\frac{a}{2} + b + c = 1", r"&x^2 \geq 0", r"&y + z = \frac{1}{3}"]),
    ],
)
def test_every_line_is_read_and_aligned_as_it_stands(picture, latex):
    result = mathsight.read(picture(latex))
    assert (result.latex, result.is_doubtful) == (latex, False)


@pytest.mark.parametrize("degrees", [-3, 1, 2])
def test_a_tilted_derivation_keeps_its_alignment(picture, degrees):
    image = picture(lines(STEPS), 200).rotate(degrees, Image.BICUBIC, True, fillcolor=255)
    assert mathsight.read(image).latex == lines(STEPS)


def test_the_boxes_of_each_part_are_on_their_ink(picture):
    image = picture(lines(STEPS))
    boxes = [token.box for token in mathsight.read(image).tokens if token.text == "="]
    assert len(boxes) == 16
    assert all(image.crop(box).getextrema()[0] < 160 for box in boxes)
    assert boxes[-1][1] > 0.9 * image.height


@pytest.mark.parametrize(
    ("latex", "count"),
    [
        (r"\frac{a}{c} = \frac{x + z}{n}", 1),
        (r"a + \cfrac{1}{b + \cfrac{1}{c + \cfrac{1}{d + \cfrac{1}{e}}}}", 1),
        (r"\max_{x} \sum_{n=a}^{\infty} x", 1),
        (lines([r"y &= \sqrt{\frac{a + b}{c}}"] * 4), 4),
    ],
)
def test_ink_is_cut_only_between_lines(picture, latex, count):
    assert len(split_lines(find_ink(picture(latex)), EM)) == count


def test_joined_parts_keep_their_symbols_and_the_grammar(full_walks):
    rng, noise = random.Random(0), np.random.default_rng(0)
    shown = [walk for walk in full_walks if not tok.STRUCTURAL.issuperset(walk)]
    accepted = 0
    for _ in range(300):
        parts = [[*walk, tok.END] for walk in rng.sample(shown, rng.randint(2, 4))]
        readings = [Reading(p, [1.0] * len(p), noise.uniform(0, 99, (len(p), 4)), 0) for p in parts]
        tokens = joined(readings, EM).tokens
        wanted = [token for part in parts for token in part if token not in tok.STRUCTURAL]
        assert [token for token in tokens if token not in tok.STRUCTURAL] == wanted
        accepted += accepts(tokens[:-1])
    # The environment may take the deepest walks past the grammar's limit.
    assert accepted > 285


def test_a_symbol_at_the_place_of_its_like_is_read_twice():
    boxes = np.array([(x, 0, x + 9, 9) for x in (0, 10, 1, 0, 20)], float)
    assert read_twice(Reading([*"xxxy", tok.END], [1.0] * 5, boxes, 0)) == 1
