"""Drawing a region of a PDF page."""

import math
import threading
from contextlib import closing
from typing import BinaryIO

from mathsight.errors import ImageError, needs_extra
from mathsight.imaging.region import Box, Region, check_page, clipped

_ZOOM = 4.0
"""Pixels to the point, which gives 40 to the em in most papers."""
_MOST_PIXELS = 9_000_000
# PDFium may be used by one thread at a time, even on different documents.
_LOCK = threading.Lock()


def draw_page(stream: BinaryIO, number: int | None, box: Box | None) -> Region:
    """Draw a page, or a box on it. Only a document of one page needs no number."""
    with needs_extra("all", "reading a PDF"):
        import pypdfium2

    try:
        with _LOCK, closing(pypdfium2.PdfDocument(stream)) as document:
            pages = len(document)
            if number is None and pages > 1:
                raise ImageError(f"the PDF has {pages} pages; name one, and a box on it")
            check_page(number := 1 if number is None else number, pages)
            page = document[number - 1]
            width, height = page.get_size()
            left, top, right, bottom = clipped(
                box or (0, 0, width, height), (width, height), "points"
            )
            zoom = min(_ZOOM, math.sqrt(_MOST_PIXELS / ((right - left) * (bottom - top))))
            margins = left, height - bottom, width - right, top
            with closing(page.render(zoom, crop=margins, grayscale=True)) as bitmap:
                return Region(bitmap.to_pil().convert("L"), (left, top), zoom, pages)
    except pypdfium2.PdfiumError as error:
        cause = "needs a password" if "password" in str(error) else f"is damaged ({error})"
        raise ImageError(f"the PDF {cause}") from error
