"""Reading the strokes of an InkML file (https://www.w3.org/TR/InkML/)."""

import re
from pathlib import Path
from typing import Any
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import numpy as np
from numpy.typing import NDArray

from mathsight.errors import ImageError

SUFFIX = ".inkml"
MAX_BYTES = 4_000_000
_ROOT = re.compile(rb"<(?:\w+:)?ink[\s>/]")
_VALUE = re.compile(r"""([!'"]?)\s*(-?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?|[*?TF])""")
_ORDERS = {"!": 0, "'": 1, '"': 2}


def has_suffix(path: Path) -> bool:
    """Whether a file is named as InkML."""
    return path.suffix.lower() == SUFFIX


def is_inkml(start: bytes) -> bool:
    """Whether a file that starts so is InkML, in UTF-8 or UTF-16."""
    return bool(_ROOT.search(start.replace(b"\0", b"")))


def parse_inkml(content: bytes) -> Element:
    """The `ink` element, or `ImageError`."""
    if not content.strip():
        raise ImageError("the file is empty")
    if len(content) > MAX_BYTES:
        raise ImageError(f"the InkML has over {MAX_BYTES // 10**6} MB; give one formula a file")
    try:
        root = ElementTree.fromstring(content)
    except (ElementTree.ParseError, LookupError, ValueError) as error:
        raise ImageError(f"the InkML is damaged ({error})") from error
    if name_of(root) != "ink":
        raise ImageError("this XML file is not InkML")
    return root


def name_of(element: Element) -> str:
    """An element's name without its namespace."""
    return element.tag.rpartition("}")[2]


def id_of(element: Element) -> str:
    """An element's `xml:id`, or the plain `id` that CROHME gives to traces."""
    return element.get("{http://www.w3.org/XML/1998/namespace}id", element.get("id", ""))


def truth_of(element: Element) -> str:
    """The label of a formula or of a group of strokes, without dollar signs."""
    return element.findtext("{*}annotation[@type='truth']", "").strip().strip("$").strip()


def read_strokes(ink: Element) -> dict[Element, NDArray[Any]]:
    """The x and y of every trace that leaves ink."""
    channels = ink.findall(".//{*}traceFormat/{*}channel")
    names = [channel.get("name") for channel in channels] or ["X", "Y"]
    if not {"X", "Y"} <= set(names):
        raise ImageError("the InkML has no X and Y channels")
    columns = [names.index(name) for name in "XY"]
    signs = [-1 if channels and channels[i].get("orientation") == "-ve" else 1 for i in columns]
    strokes = {}
    for trace in ink.iterfind(".//{*}trace"):
        points = [_VALUE.findall(point) for point in (trace.text or "").split(",") if point.strip()]
        if points and trace.get("type") != "penUp":
            try:
                axes = [_decoded([point[column] for point in points]) for column in columns]
            except (IndexError, ValueError) as error:
                raise ImageError("the InkML has a point without an X and a Y") from error
            strokes[trace] = np.transpose(axes) * signs
    return strokes


def _decoded(values: list[tuple[str, str]]) -> list[float]:
    """A channel's values. A prefix says that they are first or second differences from there on."""
    places: list[float] = []
    order, place, speed, number = 0, 0.0, 0.0, 0.0
    for prefix, text in values:
        order = _ORDERS.get(prefix, order)
        number = number if text == "*" else float(text)
        speed = (number - place, number, speed + number)[order]
        places.append(place := place + speed)
    return places
