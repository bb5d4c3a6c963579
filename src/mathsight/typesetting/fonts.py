"""TeX's font files: glyph widths from their metrics, and bitmaps from their outlines."""

import re
import struct
import subprocess
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

import freetype
import numpy as np
from numpy.typing import NDArray

from mathsight.errors import SetupError

POINT = 65536
"""Scaled points in a point."""

type Shape = tuple[str, int, int]
"""A glyph as (font, size, code), or a rule as ("", width, height). Lengths are scaled points."""


class Bitmap(NamedTuple):
    """Ink coverage from 0 to 255, whose top left corner is at (left, top) from the origin."""

    ink: NDArray[np.uint8]
    left: int
    top: int


def _find(filename: str) -> Path:
    found = subprocess.run(["kpsewhich", filename], capture_output=True, text=True, check=False)
    if not found.stdout:
        raise SetupError(f"TeX's font file {filename} is not installed")
    return Path(found.stdout.strip())


@cache
def _relative_widths(font: str) -> list[int]:
    data = _find(font + ".tfm").read_bytes()
    _, header, first, last, count = struct.unpack_from(">5H", data)
    start = 24 + 4 * header
    end = start + 4 * (last - first + 1)
    widths = struct.unpack_from(f">{count}i", data, end)
    return [0] * first + [widths[index] for index in data[start:end:4]] + [0] * (255 - last)


@cache
def advances(font: str, size: int) -> list[int]:
    """The width of each character of a font at `size`."""
    return [width * size >> 20 for width in _relative_widths(font)]


@cache
def _font_map() -> dict[str, str]:
    lines = _find("pdftex.map").read_text(encoding="latin-1").splitlines()
    return {line.partition(" ")[0]: line for line in lines if ".pfb" in line}


def has_outlines(font: str) -> bool:
    """Whether `bitmap` can draw a font. Some exist only as METAFONT programs."""
    return font in _font_map()


@cache
def _outlines(font: str) -> tuple[freetype.Face, list[int]]:
    """A font's outlines, and the glyph index of each character code."""
    entry = _font_map()[font]
    face = freetype.Face(str(_find(re.findall(r"[^\s<\[]+\.pfb", entry)[0])))
    slant, extend = (re.search(rf"(-?[\d.]+) {key}", entry) for key in ("SlantFont", "ExtendFont"))
    shear, stretch = float(slant[1]) if slant else 0, float(extend[1]) if extend else 1
    matrix = freetype.Matrix(round(stretch * 0x10000), round(shear * 0x10000), 0, 0x10000)
    face.set_transform(matrix, freetype.Vector(0, 0))
    if encoding := re.search(r"([^\s<\[]+\.enc)", entry):
        vector = re.sub("%.*", "", _find(encoding[1]).read_text(encoding="latin-1"))
        names = re.findall(r"/([^\s/\]]+)", vector.partition("[")[2])
        return face, [face.get_name_index(name.encode()) for name in names]
    face.set_charmap(next(table for table in face.charmaps if table.platform_id == 7))
    return face, [face.get_char_index(code) for code in range(256)]


@lru_cache(maxsize=20_000)
def bitmap(shape: Shape, pixels_per_point: float) -> Bitmap:
    """Draw a glyph or a rule."""
    font, size, code = shape
    scale = pixels_per_point / POINT
    if not font:
        across, down = (
            np.clip(extent - np.arange(np.ceil(extent)), 0, 1)
            for extent in (max(size * scale, 1), max(code * scale, 1))
        )
        return Bitmap((255 * np.outer(down, across)).astype(np.uint8), 0, -round(code * scale))
    face, indices = _outlines(font)
    face.set_char_size(max(round(size * scale * 64), 1), 0, 72, 72)
    face.load_glyph(indices[code], freetype.FT_LOAD_RENDER | freetype.FT_LOAD_NO_HINTING)
    drawn = face.glyph.bitmap
    ink = np.array(drawn.buffer, np.uint8).reshape(drawn.rows, drawn.pitch)[:, : drawn.width]
    return Bitmap(ink, face.glyph.bitmap_left, -face.glyph.bitmap_top)
