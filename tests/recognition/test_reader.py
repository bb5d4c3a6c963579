import io
import json
import runpy
import shutil
import struct
import zlib
from dataclasses import replace
from pathlib import Path
from unittest.mock import Mock

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont, ImageOps

import mathsight
from mathsight import ImageError, ModelError, Reader
from mathsight.recognition.model import Manifest, model_folder
from mathsight.recognition.search import MAX_TOKENS

FORMS = runpy.run_path(Path(__file__).parents[2] / "benchmarks" / "forms.py")["FORMS"]
FORMULA = r"\Theta = \log\frac{4N}{ML} + \sum_{k=1}^n a_k^2"


@pytest.mark.parametrize("dpi", [100, 200, 600])
@pytest.mark.parametrize(
    "latex",
    [
        FORMULA,
        r"\lim_{x\to 0} \frac{\sin x}{x} = 1",
        r"\nabla \times \mathbf{E} = -\frac{\partial\mathbf{B}}{\partial t}",
        r"A = \begin{bmatrix} 1 & 2 \\ 3 & 4 \end{bmatrix}",
        r"\begin{aligned} f(x) &= (x + 1)^2 \\ &= x^2 + 2x + 1 \end{aligned}",
    ],
)
def test_formulas_are_read_at_any_resolution(picture, latex, dpi):
    assert mathsight.read(picture(latex, dpi)).latex == latex


@pytest.mark.parametrize("form", FORMS)
def test_the_answer_does_not_depend_on_the_form(picture, form):
    assert mathsight.read(FORMS[form](picture(FORMULA, 200))).latex == FORMULA


@pytest.mark.parametrize("latex", ["2", "A", "f", r"\alpha", "x", "X", "c", "s"])
@pytest.mark.parametrize("dpi", [150, 600])
def test_a_lone_symbol_is_read(picture, latex, dpi):
    assert mathsight.read(picture(latex, dpi)).latex == latex


def test_a_path_bytes_and_an_image_agree(examples):
    path = examples / "quadratic.png"
    with Image.open(path) as image:
        results = {mathsight.read(source) for source in (path, str(path), path.read_bytes(), image)}
    assert len(results) == 1


def test_boxes_are_in_the_sources_pixels(picture):
    page = Image.new("L", (900, 500), 255)
    page.paste(picture("a + W", 150, 0), (400, 200))
    left, top, right, bottom = ImageOps.invert(page).getbbox()
    a, _, w = mathsight.read(page).tokens
    assert (a.text, w.text) == ("a", "W")
    np.testing.assert_allclose(
        [a.box[0], w.box[1], w.box[2], w.box[3]], [left, top, right, bottom], atol=4
    )


def test_an_equation_number_goes_to_the_tag(picture):
    result = mathsight.read(picture(r"a^2 + b^2 = c^2 \hspace{8em} (12)"))
    assert (result.latex, result.tag) == ("a^2 + b^2 = c^2", "12")


def test_a_blot_lowers_confidence(picture):
    clean = picture(FORMULA)
    blotted = clean.copy()
    ImageDraw.Draw(blotted).ellipse((60, 14, 98, 62), 0)
    assert mathsight.read(clean).confidence > 0.8
    assert mathsight.read(blotted).is_doubtful


def prose():
    page = Image.new("L", (900, 1100), 255)
    words = "the reader is given a whole page of running text and has no formula to find".split()  # noqa: SIM905
    lines = (" ".join(words[line % 7 :] + words[: line % 7]) for line in range(36))
    ImageDraw.Draw(page).text((40, 40), "\n".join(lines), 0, ImageFont.load_default(22), spacing=6)
    return page


def png_header(width, height):
    chunks = [b"IHDR" + struct.pack(">IIBBBBB", width, height, 8, 0, 0, 0, 0), b"IDAT"]
    body = (struct.pack(">I", len(c) - 4) + c + struct.pack(">I", zlib.crc32(c)) for c in chunks)
    return b"\x89PNG\r\n\x1a\n" + b"".join(body)


def cut_short():
    prose().save(stream := io.BytesIO(), "PNG")
    return stream.getvalue()[:2000]


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: b"", "empty"),
        (lambda: b"plain text", "not a PNG"),
        (cut_short, "damaged"),
        (lambda: "no/such/file.png", "No such file"),
        (lambda: png_header(9000, 9000), "megapixels"),
        (lambda: png_header(90000, 90000), "megapixels"),
        (lambda: Image.new("RGB", (200, 80), "navy"), "blank"),
        (lambda: Image.new("RGBA", (200, 80)), "blank"),
        (lambda: Image.new("L", (1, 1)), "blank"),
        (
            lambda: Image.fromarray(np.random.default_rng(0).integers(0, 256, (90, 300), np.uint8)),
            "noise",
        ),
        (lambda: Image.effect_mandelbrot((400, 300), (-2, -1.2, 1, 1.2), 60), "photograph"),
        (prose, "crop"),
    ],
)
def test_what_is_no_formula_is_refused_with_its_cause(make, cause):
    with pytest.raises(ImageError, match=cause):
        mathsight.read(make())


@pytest.mark.parametrize("density", [0.01, 0.03, 0.1, 0.2, 0.4])
def test_speckles_are_refused(density):
    for seed in range(2):
        with pytest.raises(ImageError, match="no formula"):
            mathsight.read(np.random.default_rng(seed).random((90, 300)) > density)


def test_the_decoder_gives_up_on_noise(monkeypatch):
    reader = Reader()
    monkeypatch.setattr(reader.model, "step", step := Mock(wraps=reader.model.step))
    with pytest.raises(ImageError, match="no formula"):
        reader.read(np.random.default_rng(0).random((150, 500)) > 0.3)
    assert 0 < step.call_count < MAX_TOKENS / 2


@pytest.mark.parametrize("model", ["printed", "handwritten"])
@pytest.mark.parametrize(("density", "side"), [(0.002, 1), (0.002, 3), (0.05, 2)])
def test_a_dusty_blank_scan_is_named_as_such(model, density, side):
    clean = np.random.default_rng(0).random((70, 200)) > density
    with pytest.raises(ImageError, match="only specks"):
        mathsight.read(clean.repeat(side, 0).repeat(side, 1), model=model)


def test_faulty_model_folders_are_named(tmp_path):
    with pytest.raises(ModelError, match="not a model folder"):
        Reader(tmp_path)
    folder = shutil.copytree(model_folder("printed"), tmp_path / "model")
    (folder / "encoder.int8.onnx").write_bytes(b"broken")
    with pytest.raises(ModelError, match=r"encoder\.int8\.onnx"):
        Reader(folder)
    (folder / "model.json").write_text(json.dumps({"format": 99}))
    with pytest.raises(ModelError, match="newer"):
        Reader(folder)


@pytest.mark.parametrize(
    ("source", "latex", "tag"),
    [
        (r"(2.7) \hspace{6em} a^2 + b^2 = c^2", "a^2 + b^2 = c^2", "2.7"),
        (r"a^2 + b^2 = c^2 \hspace{18em} (\mathrm{B}.4)", "a^2 + b^2 = c^2", "B.4"),
        (
            r"\begin{aligned} f(x) &= x + 1 &\hspace{6em} (8) \\ &= y - 2 & (9) \end{aligned}",
            r"\begin{aligned} f(x) &= x + 1 \\ &= y - 2 \end{aligned}",
            "8, 9",
        ),
    ],
)
def test_numbers_in_either_margin_and_on_every_row_are_tags(picture, source, latex, tag):
    result = mathsight.read(picture(source))
    assert (result.latex, result.tag) == (latex, tag)


@pytest.mark.parametrize("frame", [0, 2])
def test_a_table_keeps_its_outer_rules(picture, frame):
    rows = r"\hline n & n^2 \\ \hline 3 & 9 \\ \hline 12 & 144 \\ \hline"
    latex = rf"\begin{{array}}{{|c|c|}} {rows} \end{{array}}"
    image = ImageOps.expand(ImageOps.expand(picture(latex), frame, 0), 6, 255)
    assert mathsight.read(image).latex == latex


@pytest.mark.parametrize(
    ("latex", "margin"), [(r"\frac{a + b}{c}", 0), (r"\left|\frac{a + b + c + d}{e}\right|", 4)]
)
def test_a_close_frame_makes_no_table_of_a_fraction(picture, latex, margin):
    image = FORMS["frame"](picture(latex, 300, margin))
    assert mathsight.read(image).latex == latex


def test_a_remark_in_the_margin_is_no_tag(picture):
    result = mathsight.read(picture(r"a^2 + b^2 = c^2 \qquad\quad (n > 0)"))
    assert (result.latex.endswith("(n > 0)"), result.tag) == (True, None)


@pytest.mark.parametrize(
    "latex", [r"\hat{x} + \bar{y}", r"\frac{a}{c} = \sum_n x", r"\underline{u}"]
)
def test_marks_at_the_edge_of_a_low_crop_are_kept(picture, latex):
    assert mathsight.read(ImageOps.expand(picture(latex, 200, 0), (30, 0), 255)).latex == latex


@pytest.mark.parametrize("spec", ["rl", "lc", "cr"])
def test_columns_keep_their_alignment(picture, spec):
    latex = rf"\begin{{array}}{{{spec}}} 1 & x + y \\ 1024 & z \\ 32 & uv \end{{array}}"
    assert f"{{{spec}}}" in mathsight.read(picture(rf"\left[{latex}\right]")).latex


def test_the_eight_bit_graphs_read_as_the_full_ones(picture, tmp_path):
    folder = shutil.copytree(model_folder("printed"), tmp_path / "model")
    replace(Manifest.load(folder), quantised=False).save(folder)
    for latex in FORMULA, r"(a + b)(c - d) = [x]^2 - |y|", r"\frac{(2\pi)^3}{\{p, q\}}":
        fast, full = (Reader(model).read(picture(latex, 100)) for model in ("printed", folder))
        assert fast.latex == full.latex
        chances = [[token.probability for token in result.tokens] for result in (fast, full)]
        assert np.abs(np.subtract(*chances)).mean() < 0.01
