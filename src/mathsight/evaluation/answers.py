"""A model's answers to the images of a labelled folder."""

from pathlib import Path

from PIL import Image

from mathsight.errors import DataError, ImageError
from mathsight.imaging.loading import load_grey
from mathsight.recognition.reader import shared_reader


def load_input(path: Path, scale: float) -> Image.Image:
    """An image as the model gets it: resampled by `scale`, as published results halve IM2LATEX."""
    try:
        image = load_grey(path)
    except ImageError as error:
        raise DataError(f"{path}: {error}") from error
    size = max(int(image.width * scale), 1), max(int(image.height * scale), 1)
    return image.resize(size, Image.Resampling.LANCZOS)


def answer(path: Path, model: str, scale: float) -> str:
    """The LaTeX that a model gives, or nothing if it refuses the image."""
    image = load_input(path, scale)
    try:
        return shared_reader(model).read(image).latex
    except ImageError:
        return ""
