import numpy as np
import pytest
from PIL import Image, ImageOps

from mathsight.imaging.ink import find_ink, levelled


@pytest.mark.parametrize(
    "latex",
    [
        r"\frac{xzx}{uvw}",
        r"\sum_{m=-\infty}^{\infty} f_m",
        r"\overline{|x|}",
        r"\bar{a}\bar{c}\bar{e}",
        r"\begin{matrix} a & c & e \\ b & d & f \end{matrix}",
    ],
)
@pytest.mark.parametrize("margins", [0, (20, 0)])
def test_ink_at_the_edge_of_a_tight_crop_is_kept(picture, latex, margins):
    roomy = picture(latex)
    tight = roomy.crop(roomy.point(lambda level: level < 192).getbbox())
    assert find_ink(ImageOps.expand(tight, margins, 255)).image.size == find_ink(roomy).image.size


@pytest.mark.parametrize("degrees", [-3, 1.5])
def test_levelled_ink_maps_back_to_its_source(picture, degrees):
    tilted = picture("a + b + c = d - e + f + g = h").rotate(
        degrees, Image.Resampling.BICUBIC, True, fillcolor=255
    )
    level = levelled(find_ink(tilted))
    assert level.degrees == pytest.approx(-degrees, abs=0.3)
    (box,) = level.to_source(np.array([[0, 0, *level.image.size]]))
    np.testing.assert_allclose(box, ImageOps.invert(tilted).getbbox(), atol=8)
