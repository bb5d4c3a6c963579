"""Opening an image as grey levels, upright and without transparency."""

import io
import os
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from mathsight.errors import ImageError

MAX_PIXELS = 64_000_000
FORMATS = ("PNG", "JPEG", "WEBP", "TIFF", "BMP", "GIF")
SUFFIXES = (".png", ".jpg", ".jpeg", ".webp", ".tif", ".tiff", ".bmp", ".gif")

ImageSource = str | os.PathLike[str] | bytes | Image.Image

_TOO_LARGE = f"the image has over {MAX_PIXELS // 10**6} megapixels; crop it to the formula"


def load_grey(source: ImageSource) -> Image.Image:
    """Decode a path, the bytes of a file or a Pillow image, or raise `ImageError`."""
    try:
        if isinstance(source, Image.Image):
            return _grey(source)
        with Image.open(
            io.BytesIO(source) if isinstance(source, bytes) else Path(source), formats=FORMATS
        ) as image:
            return _grey(image)
    except UnidentifiedImageError as error:
        size = len(source) if isinstance(source, bytes) else os.path.getsize(source)  # type: ignore[arg-type]
        problem = "not a PNG, JPEG, WebP, TIFF, BMP or GIF image" if size else "the file is empty"
        raise ImageError(problem) from error
    except Image.DecompressionBombError as error:
        raise ImageError(_TOO_LARGE) from error
    except (OSError, ValueError, SyntaxError, EOFError) as error:
        raise ImageError(
            getattr(error, "strerror", None) or f"the image is damaged ({error})"
        ) from error


def _grey(image: Image.Image) -> Image.Image:
    if image.width * image.height > MAX_PIXELS:
        raise ImageError(_TOO_LARGE)
    image = ImageOps.exif_transpose(image)
    if image.mode.startswith(("I", "F")):
        # Pillow clips deep images to 8 bits instead of scaling them.
        levels = np.asarray(image, np.float32)
        return Image.fromarray((levels * (255 / max(levels.max(), 1e-6))).clip(0).astype(np.uint8))
    if not image.has_transparency_data:
        return image.convert("L")
    grey, opacity = image.convert("RGBA").convert("LA").split()
    return Image.composite(grey, Image.new("L", image.size, _backdrop(grey, opacity)), opacity)


def _backdrop(grey: Image.Image, opacity: Image.Image) -> int:
    """The level to show through: an opaque background's own, or one that contrasts with the ink."""
    cutoff = max(np.asarray(opacity).max() // 2, 1)
    counts = np.array(
        grey.histogram(opacity.point([255 * (level >= cutoff) for level in range(256)]))
    )
    commonest = int(counts.argmax())
    left, top, right, bottom = opacity.getbbox() or (0, 0, 1, 1)
    filled = counts.sum() > 0.6 * (right - left) * (bottom - top)
    has_ink_of_its_own = counts[np.abs(np.arange(256) - commonest) > 48].any()
    if filled and has_ink_of_its_own:
        return commonest
    return 0 if commonest > 160 else 255
