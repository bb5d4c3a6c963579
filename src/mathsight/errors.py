"""The exceptions that mathsight raises on purpose."""

from collections.abc import Iterator
from contextlib import contextmanager


class MathsightError(Exception):
    """Base of every error that a caller can act on."""


class LatexError(MathsightError):
    """A formula is broken or uses something outside the vocabulary."""

    def __init__(self, reason: str, detail: str = "") -> None:
        super().__init__(f"{reason}: {detail}" if detail else reason)
        self.reason = reason


class ImageError(MathsightError):
    """An image cannot be opened or holds no readable formula."""


class ModelError(MathsightError):
    """A model folder or checkpoint is missing, damaged or too new."""


class DataError(MathsightError):
    """A recipe, formula list, label file or prepared set cannot be used."""


class SetupError(MathsightError):
    """A program or an extra that the command needs is not installed."""


@contextmanager
def needs_extra(extra: str, purpose: str) -> Iterator[None]:
    """Around imports that only an extra provides: say how to install it if they fail."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise SetupError(
            f"{purpose} needs {error.name}: install mathsight with its extra '{extra}', "
            f"as in pip install '.[{extra}]'"
        ) from error
