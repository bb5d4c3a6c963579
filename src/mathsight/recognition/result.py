"""What reading an image gives."""

import base64
import html
import io
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from PIL import Image

from mathsight.errors import LatexError
from mathsight.formats import convert
from mathsight.latex.tokens import STRUCTURAL

DOUBTFUL = 0.5
DOUBTFUL_SYMBOL = 0.8


@dataclass(frozen=True)
class Token:
    """A piece of the formula, and where it was read."""

    text: str
    box: tuple[float, float, float, float]
    """Left, top, right and bottom: whole pixels, a PDF's whole points, or the units of strokes."""
    probability: float


class Excerpt(NamedTuple):
    """A small copy of the part of the source that was read, and its box there."""

    image: Image.Image
    box: tuple[float, float, float, float]
    em: float
    """The size of its type, in the units of `box`."""


@dataclass(frozen=True)
class Result:
    """A formula read from an image."""

    latex: str
    confidence: float
    """The chance that the whole formula is right."""
    tokens: tuple[Token, ...]
    tag: str | None = None
    """The equation's number, without its brackets."""
    alternatives: tuple[str, ...] = ()
    """Other readings, likeliest first, when the result is doubtful."""
    excerpt: Excerpt | None = field(default=None, compare=False, repr=False)
    hint: str | None = None
    """Advice to use the other model, if that for print was given handwriting."""

    @property
    def is_doubtful(self) -> bool:
        """Whether the formula should be checked against its image."""
        return self.confidence < DOUBTFUL

    @property
    def doubtful_tokens(self) -> tuple[int, ...]:
        """The indices of the symbols that may be misread, weakest first."""
        return tuple(
            number
            for number, token in sorted(enumerate(self.tokens), key=lambda t: t[1].probability)
            if token.probability < DOUBTFUL_SYMBOL and token.text not in STRUCTURAL
        )

    def to(self, format: str) -> str:
        """The formula as `latex`, `markdown`, `mathml`, `typst` or, in Base64, `docx`."""
        return convert(self.latex, format)

    def to_dict(self, format: str = "latex") -> dict[str, Any]:
        """The result as `mathsight read --json` writes it, less `source`."""
        fields = {
            "latex": self.latex,
            "confidence": self.confidence,
            "tokens": tuple(dict(vars(token)) for token in self.tokens),
            "tag": self.tag,
            "alternatives": self.alternatives,
            "hint": self.hint,
            str(format): self.to(format),
        }
        return {key: value for key, value in fields.items() if value not in (None, ())}

    def _repr_html_(self) -> str:
        """The input beside the answer, for notebooks."""
        cells = []
        if self.excerpt:
            self.excerpt.image.save(stream := io.BytesIO(), "PNG")
            data = base64.b64encode(stream.getvalue()).decode()
            cells.append(f'<img alt="The input" src="data:image/png;base64,{data}">')
        with suppress(LatexError):
            cells.append(f'<div style="font-size: 1.5em">{self.to("mathml")}</div>')
        return (
            '<div style="display: flex; flex-wrap: wrap; gap: 1em 3em; align-items: center">'
            f"{''.join(cells)}</div><p><code>{html.escape(self.latex)}</code> "
            f"({'unsure, ' * self.is_doubtful}{self.confidence:.0%})</p>"
        )
