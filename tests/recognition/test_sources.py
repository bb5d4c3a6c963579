import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import islice, repeat

import numpy as np
import pytest
from PIL import Image

import mathsight
from mathsight import ImageError, Reader

BOX = (100, 120, 330, 165)
FORMULA = r"y = \frac{a + b}{2} - c^2"


@pytest.mark.parametrize(
    "make",
    [
        lambda grey: grey,
        lambda grey: grey[..., None],
        lambda grey: np.dstack([grey] * 3) / 255,
        lambda grey: np.dstack([grey * 0] * 3 + [255 - grey]),
        lambda grey: grey.astype(np.int64) * 257,
        lambda grey: grey / 127.5 - 1,
        lambda grey: grey > 150,
    ],
)
def test_arrays_of_any_type_are_read(picture, make):
    assert mathsight.read(make(np.asarray(picture(FORMULA, 250)))).latex == FORMULA


@pytest.mark.parametrize(
    "source", [None, 3, np.zeros(5), np.zeros((3, 40, 90)), np.full((9, 9), np.nan), "a\0b"]
)
def test_what_is_no_image_raises_our_error(source):
    with pytest.raises(ImageError):
        mathsight.read(source)


def test_a_box_picks_one_formula_and_tokens_stay_in_the_sources_pixels(picture):
    page = Image.new("L", (900, 500), 255)
    page.paste(picture("p + q"), (50, 50))
    page.paste(picture(FORMULA), (400, 300))
    result = mathsight.read(page, box=(380, 280, 2000, 2000))
    assert result.latex == FORMULA
    assert result.tokens[0].box[0] == pytest.approx(412, abs=4)


def test_a_region_of_a_pdf_is_given_and_answered_in_points(paper):
    result = mathsight.read(paper, page=2, box=BOX)
    assert result.latex == FORMULA
    boxes = np.array([token.box for token in result.tokens])
    assert (boxes[:, :2] > BOX[:2]).all() and (boxes[:, 2:] < BOX[2:]).all()


@pytest.mark.parametrize(("page", "cause"), [(None, "2 pages"), (3, "no page 3"), (0, "no page 0")])
def test_a_pdf_needs_one_of_its_pages(paper, page, cause):
    with pytest.raises(ImageError, match=cause):
        mathsight.read(paper, page=page, box=BOX)


def test_many_images_are_read_lazily_and_errors_keep_their_place(examples):
    reader, path = Reader(), examples / "quadratic.png"
    assert list(islice(reader.read_many(repeat(path)), 2)) == [reader.read(path)] * 2
    broken, good = reader.read_many([b"no image", path])
    assert (type(broken), good) == (ImageError, reader.read(path))


def test_threads_share_a_reader(examples, paper):
    reader = Reader()
    jobs = [(path, None, None) for path in examples.glob("*.png")] + [(paper, 2, BOX)] * 2

    def read(job):
        return reader.read(job[0], page=job[1], box=job[2])

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(read, jobs * 4)) == list(map(read, jobs)) * 4


def test_a_notebook_shows_the_input_beside_the_answer(picture):
    shown = mathsight.read(picture("a < b"))._repr_html_()
    assert shown.index("<img") < shown.index("<math") < shown.index("<code>a &lt; b</code>")


def test_importing_prints_and_configures_nothing():
    code = "import logging, mathsight; assert not logging.root.handlers"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, check=True)
    assert done.stdout + done.stderr == b""
