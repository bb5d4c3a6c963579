import json
import random

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFilter, ImageOps

import mathsight
from mathsight import ImageError
from mathsight.imaging.inkml import parse_inkml, read_strokes
from mathsight.imaging.ruling import without_ruling
from mathsight.recognition.model import model_folder


def read(source, **options):
    return mathsight.read(source, model="handwritten", **options)


def page(strokes, zoom=1.0, pen=4, ink=30, paper=255, lines=None, squared=False):
    image = Image.new("L", (round(600 * zoom), round(300 * zoom)), paper)
    draw = ImageDraw.Draw(image)
    for place in np.arange(-20, 620, 47) * zoom if lines else []:
        draw.line([0, place, image.width, place + 14 * zoom], lines, 2)
        if squared:
            draw.line([place, 0, place - 7 * zoom, image.height], lines, 2)
    for stroke in strokes:
        draw.line(((stroke + (80, 110)) * zoom).ravel().tolist(), ink, pen, "curve")
    return image


def photographed(image):
    pixels = np.asarray(image.filter(ImageFilter.GaussianBlur(0.8)))
    grain = np.random.default_rng(0).normal(0, 3, pixels.shape)
    return (pixels * np.linspace(0.55, 0.9, image.width) + grain).clip(0, 255).astype(np.uint8)


@pytest.mark.parametrize("unit", [1e-4, 1, 300])
def test_strokes_are_read_in_any_unit_and_boxed_in_it(strokes, symbols, latex, unit):
    result = read([(stroke + 5000) * unit for stroke in strokes])
    assert (result.latex, result.is_doubtful, result.hint) == (latex, False, None)
    points = np.vstack(symbols[2][1]) + 5000
    box = np.divide(result.tokens[2].box, unit)
    assert box == pytest.approx([*points.min(axis=0), *points.max(axis=0)], abs=12)


def test_a_box_chooses_strokes(strokes):
    assert read(strokes, box=(140, -60, 255, 100)).latex == "x^2"


@pytest.mark.parametrize(
    "look",
    [
        {"pen": 1},
        {"pen": 10},
        {"zoom": 0.3, "pen": 1},
        {"zoom": 7, "pen": 9},
        {"ink": 240, "paper": 60, "pen": 7},
        {"lines": 190},
        {"lines": 70},
        {"lines": 200, "squared": True, "ink": 120},
    ],
    ids=str,
)
def test_pictures_of_writing_are_read(strokes, latex, look):
    assert read(page(strokes, **look)).latex == latex
    assert read(photographed(page(strokes, **look))).latex == latex


def test_a_bar_from_edge_to_edge_is_not_taken_for_ruling(strokes):
    ink = ImageOps.invert(page(strokes[-5:], ink=0))
    tight = ink.crop(ink.getbbox())
    assert without_ruling(tight) is tight
    assert read(ImageOps.invert(tight)).latex == r"\frac{3}{a}"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_inkml_is_read_as_it_is_saved(inkml, latex, encoding):
    assert read(inkml.replace("\n", "\r\n").encode(encoding)).latex == latex


def test_inkml_channels_and_differences_give_the_same_points():
    rng = random.Random(0)
    for _ in range(100):
        points = np.array([[rng.randint(-99, 99) for _ in "xy"] for _ in range(rng.randint(3, 9))])
        speeds = np.diff(points, axis=0)
        rows = [f"7 {points[0, 1]} {points[0, 0]}", "'0'{1}'{0}".format(*speeds[0])]
        for number, (x, y) in enumerate(np.diff(speeds, axis=0)):
            rows.append(f"0 {y} {x}".replace(" -", "-") if number else f'"0"{y}"{x}')
        channels = "".join(f'<i:channel name="{name}"/>' for name in "TYX")
        ink = parse_inkml(
            f'<i:ink xmlns:i="http://www.w3.org/2003/InkML"><i:traceFormat>{channels}</i:traceFormat>'
            f"<i:trace>{','.join(rows)}</i:trace></i:ink>".encode()
        )
        (stroke,) = read_strokes(ink).values()
        assert stroke.tolist() == points.tolist()


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ([], "nothing is written"),
        ([[(3, 4)]], "nothing is written"),
        ([[1, 2]], "list of"),
        (["ab"], "list of"),
        ([[(0, 0), (1, float("nan"))]], "finite"),
        ([np.zeros((200_001, 2))], "over 200,000 points"),
        ([[(0, 0), (1, 1)]] * 9 + [[(0, 0), (900, 900)] * 2000], "too much"),
        (b"<ink><trace>1 2, 3", "damaged"),
        (b"<ink><trace>1 2, 3</trace></ink>", "without an X and a Y"),
        (b"<ink>" + b" " * 4_000_000 + b"</ink>", "over 4 MB"),
        (np.random.default_rng(0).integers(0, 255, (90, 300)), "noise"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_no_writing_is_refused_with_its_cause(source, cause):
    with pytest.raises(ImageError, match=cause):
        read(source)


def test_the_printed_model_doubts_handwriting_and_names_the_other(strokes, cli, tmp_path, examples):
    for source in (strokes, page(strokes), photographed(page(strokes, lines=190))):
        result = mathsight.read(source)
        assert result.is_doubtful and "--model handwritten" in result.to_dict()["hint"]
    page(strokes).save(tmp_path / "note.png")
    assert "--model handwritten" in cli("read", tmp_path / "note.png").stderr
    assert not any(mathsight.read(path).hint for path in examples.glob("*.png"))


def test_a_folder_of_inkml_is_read_and_scored(cli, inkml, latex, tmp_path):
    (tmp_path / "one.inkml").write_text(inkml)
    done = cli("read", tmp_path, "--model", "handwritten")
    assert (done.stdout, done.stderr) == (latex + "\n", "")
    (tmp_path / "two.inkml").write_text(inkml.replace("$y", "$z"))
    scores = json.loads(cli("evaluate", tmp_path, "--model", "handwritten", "--json").stdout)
    assert scores["exact_match"] == scores["exact_match_crohme"] == 50


def test_the_weights_are_small():
    assert sum(file.stat().st_size for file in model_folder("handwritten").iterdir()) < 10**7
