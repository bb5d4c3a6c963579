"""Taking the background out of a grey image, whatever its shade, lighting and grain."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from PIL import Image, ImageChops, ImageFilter, ImageOps

from mathsight.errors import ImageError

MIN_CONTRAST = 12
_LEVELS = np.arange(256)
_FLAT_SHARE = 0.5
_THUMBNAIL_SIDE, _WINDOW = 40, 13
_SMOOTH_SIDE = 500
_SPREADS_OF_INK = 7


def remove_background(grey: Image.Image) -> tuple[Image.Image, bool]:
    """Ink from 0 to 255 on zero, and whether the background was of one shade.

    Raises `ImageError` if nothing stands out.
    """
    counts = np.array(grey.histogram())
    paper = _median(counts)
    is_flat = bool(counts[max(paper - 1, 0) : paper + 2].sum() >= _FLAT_SHARE * counts.sum())
    if not is_flat and min(grey.size) > 2 * _WINDOW:
        grey = _even_out(grey)
        counts = np.array(grey.histogram())
        paper = _median(counts)
    darker, lighter = ((sign * (paper - _LEVELS)).clip(0) for sign in (1, -1))
    strength, other = sorted((darker, lighter), key=lambda side: -float(counts @ side**2))
    contrast = strength[counts > 0].max()
    if contrast < MIN_CONTRAST:
        raise ImageError("the image is blank")
    # The side away from the ink holds only grain.
    grain = float(np.sqrt(2 * (counts @ other**2) / counts.sum()))
    if contrast < _SPREADS_OF_INK * grain:
        raise ImageError(
            "nothing stands out from the background: it looks like noise or a photograph"
        )
    floor = 2 * grain
    levels = ((strength - floor) * 255 / (contrast - floor)).clip(0, 255).astype(int)
    return grey.point(levels.tolist()), is_flat


def _median(counts: np.ndarray) -> int:
    return int(np.searchsorted(counts.cumsum(), counts.sum() / 2))


def _even_out(grey: Image.Image) -> Image.Image:
    """Subtract the lighting, which is what remains when every stroke is closed over."""
    small = grey.reduce(max(min(grey.size) // _THUMBNAIL_SIDE, 1))
    detail = np.asarray(small, np.float32) - np.asarray(
        small.filter(ImageFilter.BoxBlur(_WINDOW // 2))
    )
    if (detail**3).sum() > 0:
        grey, small = ImageOps.invert(grey), ImageOps.invert(small)
    light = np.pad(np.asarray(small), _WINDOW - 1, mode="edge")
    for extreme in (np.max, np.min):
        for axis in (0, 1):
            light = extreme(sliding_window_view(light, _WINDOW, axis), axis=-1)
    # Lighting changes slowly, so a large image can take it in small blocks, which is faster.
    block = max(min(grey.size) // _SMOOTH_SIDE, 1)
    smooth = grey.width // block, grey.height // block
    lighting = Image.fromarray(light).resize(smooth, Image.Resampling.BILINEAR)
    lighting = lighting.resize(grey.size, Image.Resampling.NEAREST)
    # Halved and centred, so that neither ink nor grain is clipped.
    return ImageChops.subtract(grey, lighting, scale=2, offset=128)
