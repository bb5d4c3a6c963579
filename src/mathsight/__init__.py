"""Turn a picture of a formula into LaTeX: `mathsight.read("formula.png").latex`."""

from mathsight.errors import ImageError, MathsightError, ModelError
from mathsight.recognition.reader import Reader, read
from mathsight.recognition.result import Result, Token

__all__ = ["ImageError", "MathsightError", "ModelError", "Reader", "Result", "Token", "read"]
