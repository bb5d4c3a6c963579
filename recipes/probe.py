"""Teach a model of print to notice handwriting, and store the probe in its `model.json`.

    python recipes/probe.py MODEL detexify.jsonl.xz SET...

The handwriting is composed from Detexify's symbols alone, so the model owes nothing to CROHME.
Each SET is a prepared set of typeset formulas.
"""

import argparse
import random
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
from calibrate import fit
from PIL import Image, ImageOps

from mathsight import ImageError
from mathsight.imaging.ink import find_ink
from mathsight.latex import symbols as sym
from mathsight.preparation.hand_store import HandSet, Written
from mathsight.preparation.hand_symbols import read_symbols, typeset_metrics
from mathsight.preparation.store import PreparedSet
from mathsight.recognition.model import Model, model_folder
from mathsight.recognition.sizing import find_scale
from mathsight.recognition.view import View
from mathsight.training.augmentation import log_uniform
from mathsight.training.hands import HandSource
from mathsight.training.samples import Source, TypesetSource

EXAMPLES = 2500
SIGNS = [*"-+/|<>", *sym.commands("times pm leq geq neq to cdot in int sum infty langle rangle")]


def composed(detexify: Path, rng: random.Random) -> HandSet:
    """Random formulas of the letters and signs that Detexify has."""
    metrics = typeset_metrics()
    names, traces = zip(*read_symbols(detexify, metrics), strict=True)
    signs = sorted(set(SIGNS) & set(names))
    letters = sorted(n for n in set(names) if n.isalpha() or n in sym.LOWER_GREEK)

    def term() -> list[str]:
        a, b = rng.choices(letters, k=2)
        shapes = (
            [a],
            [a],
            [a, b],
            [a, "^{", b, "}"],
            [a, "_{", b, "}"],
            [r"\frac{", a, "}{", b, "}"],
        )
        return [rng.choice(signs), *rng.choice(shapes[: 5 + ("-" in signs)])]

    formulas = [[t for _ in range(rng.randint(1, 5)) for t in term()][1:] for _ in range(EXAMPLES)]
    centres = {name: glyph.centre for name, glyph in metrics.items()}
    return HandSet([], formulas, Written(list(names), list(traces)), centres)


def observe(model: Model, sources: list[Source], rng: random.Random) -> np.ndarray:
    """What the probe sees of samples that are measured and scaled as the reader does it."""
    rows = []
    while len(rows) < EXAMPLES:
        pixels = rng.choice(sources).plan(log_uniform(rng, 13, 50), rng, False).draw().pixels
        with suppress(ImageError):
            ink = find_ink(ImageOps.expand(Image.fromarray((255 * pixels).astype(np.uint8)), 12))
            rows.append(View(model, ink, find_scale(model, ink)).read().signs_of_hand())
    return np.array(rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=model_folder)
    parser.add_argument("detexify", type=Path)
    parser.add_argument("sets", nargs="+", type=Path)
    options = parser.parse_args()
    model, rng = Model(options.model), random.Random(0)
    written = observe(model, [HandSource(composed(options.detexify, rng), 0.2)], rng)
    typeset = observe(model, [TypesetSource(PreparedSet.load(s), 0.4) for s in options.sets], rng)
    weights = fit(np.vstack([written, typeset]), np.repeat([1, 0], EXAMPLES))
    replace(model.manifest, hand_probe=tuple(weights.round(4))).save(options.model)
    for name, rows in (("handwritten", written), ("typeset", typeset)):
        print(f"{(rows @ weights > 0).mean():.2%} of the {name} examples are taken for handwriting")


if __name__ == "__main__":
    main()
