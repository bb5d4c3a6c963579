"""Training samples from a user's own images and labels, which come without positions."""

import random
from pathlib import Path

from PIL import Image

from mathsight.errors import DataError, ImageError, LatexError
from mathsight.imaging.ink import find_ink
from mathsight.imaging.loading import load_grey
from mathsight.imaging.scaling import resize
from mathsight.labels import LABELS_FILE, read_labels
from mathsight.latex.parser import parse
from mathsight.preparation.cleaning import Limits, checked_tokens
from mathsight.recognition.model import Model
from mathsight.recognition.sizing import find_scale
from mathsight.training.samples import Plan, Sample, misjudged


class PairSource:
    """The images of a labelled folder, measured by `model`'s gauge.

    `skipped` says why each unusable label was left out.
    """

    has_positions = False

    def __init__(self, folder: Path, model: Model) -> None:
        self.pairs: list[tuple[Image.Image, float, list[str]]] = []
        self.skipped: list[str] = []
        for name, label in read_labels(folder).items():
            try:
                tokens = checked_tokens(parse(label), Limits())
                ink = find_ink(load_grey(folder / name), model.manifest.handwriting)
            except (ImageError, LatexError) as error:
                self.skipped.append(f"{folder / name}: {error}")
                continue
            em = model.em / find_scale(model, ink)
            # Keep no more pixels than training will draw.
            factor = max(int(em / model.em / 1.5), 1)
            self.pairs.append((ink.image.reduce(factor), em / factor, tokens))
        if not self.pairs:
            raise DataError(f"{folder / LABELS_FILE}: no usable image and label pair")

    def plan(self, em: float, rng: random.Random, jitter: bool) -> Plan:
        """Choose a pair."""
        ink, own_em, tokens = rng.choice(self.pairs)
        em = misjudged(em, ink.width / own_em, rng) if jitter else em
        width, height = (max(round(side * em / own_em), 1) for side in ink.size)
        return Plan(height, width, lambda: Sample(resize(ink, width, height), tokens))
