"""What the workers do for each route."""

import io

from mathsight.formats import Format
from mathsight.imaging.loading import load_region
from mathsight.recognition.workers import Job

_LONGEST_SIDE = 2400


def read(job: Job, format: Format) -> tuple[str, bool]:
    """The JSON for an image, and whether it was read."""
    row = job.run(format, as_json=True)
    return row.line, row.result is not None


def page(content: bytes, number: int) -> tuple[bytes, dict[str, str]]:
    """A page as a PNG, and headers: the page count, and its size and corner in a box's units."""
    grey, (left, top), zoom, pages, _ = load_region(content, number)
    small = grey.reduce(-(-max(grey.size) // _LONGEST_SIDE))
    small.save(stream := io.BytesIO(), "PNG", compress_level=1)
    facts = {"X-Width": grey.width / zoom, "X-Height": grey.height / zoom, "X-Pages": pages}
    facts |= {"X-Left": left, "X-Top": top}
    return stream.getvalue(), {name: str(value) for name, value in facts.items()}
