"""Turn a picture of a formula into LaTeX: `mathsight.read("formula.png").latex`."""

from mathsight.errors import ImageError, LatexError, MathsightError, ModelError, SetupError
from mathsight.formats import convert
from mathsight.formats.picture import render
from mathsight.recognition.reader import Reader, read
from mathsight.recognition.result import Result, Token

__all__ = [
    "ImageError",
    "LatexError",
    "MathsightError",
    "ModelError",
    "Reader",
    "Result",
    "SetupError",
    "Token",
    "convert",
    "read",
    "render",
]
