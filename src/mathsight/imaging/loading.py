"""Opening an image, a PDF page or strokes as grey levels, upright and without transparency."""

import io
import os
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError

from mathsight.errors import ImageError
from mathsight.imaging import inkml
from mathsight.imaging.pdf import draw_page
from mathsight.imaging.pen import Strokes, draw_strokes
from mathsight.imaging.region import MAX_PIXELS, Box, Region, check_page, clipped

FORMATS = ("PNG", "JPEG", "WEBP", "TIFF", "BMP", "GIF")
_SUFFIXES = (".png", ".jpg", ".jpeg", ".webp", ".tif", ".tiff", ".bmp", ".gif")

type ImageSource = str | os.PathLike[str] | bytes | Image.Image | NDArray[Any] | Strokes

_TOO_LARGE = f"the image has over {MAX_PIXELS // 10**6} megapixels; crop it to the formula"


def suffixes(with_inkml: bool) -> tuple[str, ...]:
    """The endings of the files that are taken from a folder."""
    return _SUFFIXES + (inkml.SUFFIX,) * with_inkml


def images_in(folder: Path, with_inkml: bool = False) -> list[str]:
    """The paths of a folder's images, in order of name, without hidden ones."""
    endings = suffixes(with_inkml)
    names = (name for name in os.listdir(folder) if name.lower().endswith(endings))
    return [str(folder / name) for name in sorted(names) if not name.startswith(".")]


def load_grey(source: ImageSource) -> Image.Image:
    """The whole of an image."""
    return load_region(source).grey


def load_region(source: ImageSource, page: int | None = None, box: Box | None = None) -> Region:
    """Decode a path, the bytes of a file, a Pillow image, an array or strokes.

    Raises `ImageError` if that cannot be done.
    """
    try:
        if isinstance(source, list | tuple):
            check_page(page or 1, 1)
            return draw_strokes(source, box)
        if isinstance(source, np.ndarray):
            source = _from_array(source)
        if isinstance(source, Image.Image):
            return _region(source, page, box)
        with _open(source) as stream:
            if not (start := stream.peek(1024)):
                raise ImageError("the file is empty")
            try:
                image = Image.open(stream, formats=FORMATS)
            except UnidentifiedImageError:
                stream.seek(0)
                if b"%PDF-" in start[:1024]:
                    return draw_page(stream, page, box)
                if inkml.is_inkml(start):
                    strokes = inkml.read_strokes(
                        inkml.parse_inkml(stream.read(inkml.MAX_BYTES + 1))
                    )
                    return load_region(list(strokes.values()), page, box)
                raise ImageError(
                    "not a PNG, JPEG, WebP, TIFF, BMP, GIF, PDF or InkML file"
                ) from None
            # A JPEG then decodes its brightness alone.
            image.draft("L", None)
            return _region(image, page, box)
    except Image.DecompressionBombError as error:
        raise ImageError(_TOO_LARGE) from error
    except (OSError, ValueError, SyntaxError, EOFError) as error:
        raise ImageError(
            getattr(error, "strerror", None) or f"the image is damaged ({error})"
        ) from error


def _open(source: object) -> io.BufferedReader[Any]:
    if isinstance(source, bytes | bytearray | memoryview):
        return io.BufferedReader(io.BytesIO(source))
    if isinstance(source, str | os.PathLike):
        if os.path.isdir(source):
            raise ImageError("expected an image, but this is a folder that gives none")
        return open(source, "rb")
    raise ImageError(
        f"expected a path, bytes, a Pillow image, an array or strokes, not {type(source).__name__}"
    )


def _from_array(array: NDArray[Any]) -> Image.Image:
    """An image from rows, columns and up to four channels, of any real type and range."""
    pixels = array[..., 0] if array.shape[2:] == (1,) else array
    if pixels.ndim < 2 or pixels.shape[2:] not in ((), (2,), (3,), (4,)) or not pixels.size:
        raise ImageError(
            f"expected rows, columns and up to 4 channels, not the shape {array.shape}"
        )
    if pixels.shape[0] * pixels.shape[1] > MAX_PIXELS:
        raise ImageError(_TOO_LARGE)
    if pixels.dtype.kind not in "biuf" or not np.isfinite(pixels).all():
        raise ImageError("the array holds something other than finite numbers")
    return Image.fromarray(pixels if pixels.dtype == np.uint8 else _eight_bits(pixels))


def _eight_bits(pixels: NDArray[Any]) -> NDArray[np.uint8]:
    levels = pixels.astype(np.float32)
    levels -= levels.min(initial=0)
    return np.asarray(levels * (255 / levels.max(initial=1e-6)) + 0.5, np.uint8)


def _region(image: Image.Image, page: int | None, box: Box | None) -> Region:
    if page is not None:
        check_page(page, getattr(image, "n_frames", 1))
        image.seek(page - 1)
    grey = _grey(image)
    if box is None:
        return Region(grey)
    left, top, right, bottom = (round(side) for side in clipped(box, grey.size, "pixels"))
    return Region(grey.crop((left, top, right, bottom)), (left, top))


def _grey(image: Image.Image) -> Image.Image:
    if image.width * image.height > MAX_PIXELS:
        raise ImageError(_TOO_LARGE)
    image.load()
    if image.getexif().get(ExifTags.Base.Orientation, 1) != 1:
        image = ImageOps.exif_transpose(image)
    if image.mode.startswith(("I", "F")):
        # Pillow clips deep images to 8 bits instead of scaling them.
        return Image.fromarray(_eight_bits(np.asarray(image)))
    if not image.has_transparency_data:
        return image.convert("L")
    image = image if image.mode == "RGBA" else image.convert("RGBA")
    grey, opacity = image.convert("L"), image.getchannel("A")
    if opacity.getextrema() == (255, 255):
        return grey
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
