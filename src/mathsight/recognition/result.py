"""What reading an image gives."""

from dataclasses import asdict, dataclass
from typing import Any

DOUBTFUL = 0.5


@dataclass(frozen=True)
class Token:
    """A piece of the formula, and where it was read."""

    text: str
    box: tuple[int, int, int, int]
    """Left, top, right and bottom in the source's pixels."""
    probability: float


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

    @property
    def is_doubtful(self) -> bool:
        """Whether the formula should be checked against its image."""
        return self.confidence < DOUBTFUL

    def to_dict(self) -> dict[str, Any]:
        """The result as `mathsight read --json` writes it, less `source`."""
        return {key: value for key, value in asdict(self).items() if value not in (None, ())}
