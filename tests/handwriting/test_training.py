import json
import random

import numpy as np
import pytest

from mathsight import Reader
from mathsight.latex import tokens as tok
from mathsight.latex.grammar import accepts
from mathsight.preparation.hand_store import HandSet
from mathsight.preparation.needs import needs
from mathsight.preparation.plain import by_hand
from mathsight.recognition.model import Manifest
from mathsight.training.architecture import Architecture
from mathsight.training.hands import HandSource
from mathsight.training.layout import Layout
from mathsight.training.loop import train
from mathsight.training.recipe import Data, Recipe

TOKENS = ["y", "=", "x", "^{", "2", "}", "+", r"\frac{", "3", "}{", "a", "}"]


@pytest.fixture(scope="module")
def prepared(inkml, cli, tmp_path_factory):
    folder = tmp_path_factory.mktemp("hand")
    (ink := folder / "ink").mkdir()
    (ink / "good.inkml").write_text(inkml)
    (ink / "empty.inkml").touch()
    (ink / "latin.inkml").write_bytes(inkml.replace("$y", "$\xe9").encode("latin-1"))
    (ink / "unlinked.inkml").write_text(inkml.replace('href="s2"', 'href="s9"'))
    lone = {"tex": r"\le", "strokes": [[[255, 0], [0, 90], [255, 180]], [[0, 250], [255, 250]]]}
    (folder / "lone.jsonl").write_text(
        json.dumps(lone) + '\n{"tex": "-", "strokes": [[[0, 120], [255, 130]]]}'
    )
    (folder / "list.txt").write_text("\\mathbf{x}_2 \\le \\dfrac{a}{y}\\,.\n\\alpha + 2\n3x\n")
    (folder / "held.txt").write_text("3 \\, x\n")
    hands = "--hand", ink, "--hand", folder / "lone.jsonl", "--exclude", folder / "held.txt"
    done = cli("prepare", ink, folder / "list.txt", *hands, "--output", folder / "set")
    assert done.returncode == 0, done.stderr
    return folder / "set", done


def test_prepare_keeps_each_tokens_strokes_and_says_what_it_skips(prepared):
    folder, done = prepared
    for name, reason in {"empty": "the file is empty", "latin": "the InkML is damaged"}.items():
        assert f"{name}.inkml: {reason}" in done.stderr
    assert "unlinked.inkml: the MathML and the symbols disagree" in done.stderr
    data = HandSet.load(folder)
    ((tokens, traces),) = data.written
    assert tokens == TOKENS
    assert [len(trace) > 0 for trace in traces] == [t not in tok.STRUCTURAL for t in tokens]
    assert np.ptp(traces[tokens.index("3")][:, 1]) == pytest.approx(0.7, abs=0.1)
    assert data.unwritten == [["x", "_{", "2", "}", r"\leq", r"\frac{", "a", "}{", "y", "}"]]


def test_all_ink_lies_in_the_boxes_of_a_sample(prepared):
    source, rng = HandSource(HandSet.load(prepared[0]), rough=0), random.Random(0)
    for _ in range(50):
        pixels, tokens, boxes, _ = source.plan(26, rng, jitter=True).draw()
        assert accepts(tokens) and pixels.max() == 1
        for left, top, right, bottom in (boxes + (-1, -1, 2, 2)).clip(0).astype(int):
            pixels[top:bottom, left:right] = 0
        assert pixels.max() < 0.2


def test_every_plain_formula_is_laid_out_with_ink_for_each_symbol(walks):
    stroke = np.array([[-0.2, -0.3, 0], [0, 0.3, 1], [0.2, -0.3, 1]], np.float32)
    known = {*tok.VOCABULARY} - tok.STRUCTURAL - {*tok.ONE_ARGUMENT, *tok.TWO_ARGUMENTS}
    known = known - {*tok.WITH_OPTION, *tok.BEGINS} | {r"\sqrt{"}
    formulas = [part for walk in walks for part in by_hand(walk) if needs(part) <= known]
    assert len(formulas) > 100
    for tokens in formulas:
        written = Layout(tokens, lambda _: (stroke, -0.3), random.Random(0)).written()
        assert [len(t) > 0 for t in written.traces] == [t not in tok.STRUCTURAL for t in tokens]
        assert all(np.isfinite(trace).all() for trace in written.traces)


def test_the_printed_model_grows_into_one_of_handwriting(prepared, strokes, latex, tmp_path):
    grown = Architecture(em=26, channels=(*Architecture().channels, 192))
    recipe = Recipe(
        tmp_path,
        [Data(prepared[0], rough=0)],
        steps=70,
        start="printed",
        architecture=grown,
        batch_pixels=60_000,
        learning_rate=1e-3,
        warmup_steps=5,
        precision="float32",
        quantise=False,
    )
    folder = train(recipe, lambda *_: None)
    assert Manifest.load(folder).handwriting
    assert Reader(folder).read(strokes).latex == latex
