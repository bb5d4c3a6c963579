"""`--preview`: the input above the re-rendered answer, drawn in the terminal."""

import io
import sys

import numpy as np
from PIL import Image, ImageDraw, ImageOps

from mathsight.cli.terminal import complain
from mathsight.errors import LatexError, needs_extra
from mathsight.formats.picture import render_marked
from mathsight.imaging.background import remove_background
from mathsight.recognition.result import Result

_MARK = "e0301e"
_EM, _DOTS_EM = 40, 18
_GAP = 12
_BRAILLE = np.array([[1, 8], [2, 16], [4, 32], [64, 128]])


def show(result: Result) -> None:
    """Use the terminal's graphics if it has any, and else Braille dots, on stderr."""
    from rich.console import Console
    from rich.text import Text

    with needs_extra("all", "the preview"):
        from textual_image import renderable

    console = Console(stderr=True)
    graphical = renderable.Image in (renderable.SixelImage, renderable.TGPImage)
    try:
        picture = comparison(result, _EM if graphical else _DOTS_EM)
    except LatexError as error:
        complain(f"no preview: {error}")
        return
    if graphical and sys.stderr.isatty():
        console.print(renderable.Image(picture))
        return
    for left in range(0, picture.width, 2 * console.width):
        right = min(left + 2 * console.width, picture.width)
        for characters, marks in _dots(picture.crop((left, 0, right, picture.height))):
            styled = ((c, f"#{_MARK}" * m) for c, m in zip(characters, marks, strict=True))
            console.print(Text.assemble(*styled))


def comparison(result: Result, em: float) -> Image.Image:
    """Dark on white, at about `em` pixels to the em, with doubtful symbols red in both rows."""
    assert result.excerpt is not None
    marks = dict.fromkeys(result.doubtful_tokens, _MARK)
    drawn = render_marked(result.latex, [token.text for token in result.tokens], marks, em)
    answer = Image.open(io.BytesIO(drawn)).convert("RGB")

    image, box, source_em = result.excerpt
    zoom = em / source_em
    size = max(round((box[2] - box[0]) * zoom), 1), max(round((box[3] - box[1]) * zoom), 1)
    ink = remove_background(image)[0].resize(size, Image.Resampling.LANCZOS)
    colours = Image.new("RGB", size)
    for number in marks:
        place = (np.subtract(result.tokens[number].box, box[:2] * 2) * zoom).tolist()
        ImageDraw.Draw(colours).rectangle(place, "#" + _MARK)

    width, height = max(size[0], answer.width), size[1] + _GAP + answer.height
    both = Image.new("RGB", (width, height), "white")
    both.paste(colours, mask=ImageOps.autocontrast(ink))
    ImageDraw.Draw(both).line((0, size[1] + _GAP // 2, width, size[1] + _GAP // 2), "gray")
    both.paste(answer, (0, size[1] + _GAP))
    return both


def _dots(picture: Image.Image) -> list[tuple[list[str], list[bool]]]:
    """Lines of Braille characters, and which of them are marked."""
    pixels = np.asarray(picture, np.int16)
    pixels = np.pad(pixels, ((0, -picture.height % 4), (0, picture.width % 2), (0, 0)), "edge")
    cells = pixels.reshape(len(pixels) // 4, 4, -1, 2, 3).transpose(0, 2, 1, 3, 4)
    codes = 0x2800 + ((cells[..., 2] < 170) * _BRAILLE).sum(axis=(2, 3))
    marked = (cells[..., 0] - cells[..., 2]).max(axis=(2, 3)) > 40
    return [
        ([*map(chr, line)], [*map(bool, marks)]) for line, marks in zip(codes, marked, strict=True)
    ]
