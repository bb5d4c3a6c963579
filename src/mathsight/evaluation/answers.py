"""A model's answers to the images of a labelled folder."""

from pathlib import Path

from PIL import Image

from mathsight.errors import DataError, ImageError
from mathsight.evaluation.spelling import canonical_tokens
from mathsight.imaging import inkml
from mathsight.imaging.loading import load_grey
from mathsight.labels import LABELS_FILE, read_labels
from mathsight.latex.tokens import spell
from mathsight.preparation.extraction import read_document
from mathsight.preparation.plain import plain_form
from mathsight.recognition.reader import shared_reader


def find_labels(folder: Path) -> dict[str, str]:
    """A folder's `labels.tsv`, or without one the labels inside its InkML files."""
    has_list = (folder / LABELS_FILE).exists()
    if has_list or not (files := sorted(filter(inkml.has_suffix, folder.glob("*")))):
        return read_labels(folder)
    labels = {}
    for path in files:
        truth = read_document(path).formulas[0]
        # The label's fonts and sizes of brackets do not show in handwriting.
        tokens = canonical_tokens(truth)
        labels[path.name] = spell(plain_form(tokens)) if tokens else truth
    return labels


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
