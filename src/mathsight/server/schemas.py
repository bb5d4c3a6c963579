"""What the API takes and gives, as its OpenAPI page shows it."""

from typing import Annotated

from pydantic import BaseModel, Field

from mathsight.formats import Format
from mathsight.formats.pasted import MAX_CHARACTERS

Latex = Annotated[str, Field(max_length=MAX_CHARACTERS, examples=[r"e^{i\pi} + 1 = 0"])]


class Token(BaseModel):
    """A piece of the formula, and its left, top, right and bottom in the source."""

    text: str
    box: tuple[float, float, float, float]
    probability: float


class Reading(BaseModel):
    """The object that `mathsight read --json` writes. Keys that do not apply are left out."""

    source: str
    latex: str
    confidence: float = Field(description="The chance that the whole formula is right.")
    tokens: list[Token]
    tag: str = ""
    alternatives: list[str] = []
    hint: str = Field("", description="Advice, if the printed model was given handwriting.")
    markdown: str = ""
    mathml: str = ""
    typst: str = ""
    docx: str = Field("", description="A Word document in Base64.")


class Problem(BaseModel):
    """Why a request was refused."""

    source: str = ""
    error: str


class Writing(BaseModel):
    """Strokes, each a list of [x, y] in any unit with y growing downward."""

    strokes: list[list[list[float]]] = Field(examples=[[[[0, 0], [9, 20]], [[9, 0], [0, 20]]]])
    format: Format = Format.LATEX


class Conversion(BaseModel):
    """A formula, and the format wanted."""

    latex: Latex
    format: Format


class Drawing(BaseModel):
    """A formula, and the texts of the tokens that its shapes should be numbered by."""

    latex: Latex
    tokens: list[Annotated[str, Field(max_length=60)]] = Field([], max_length=4000)
