"""Draw InkML files as a camera or a tablet would give them, into labelled folders.

    python benchmarks/papers.py FOLDER OUTPUT [--looks pencil chalk] [--limit N]

Score each folder with `mathsight evaluate --model handwritten`. These are simulations, and share
no drawing code with training or with the reading of strokes.
"""

import argparse
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageDraw, ImageFilter

from mathsight.evaluation.answers import find_labels
from mathsight.imaging.inkml import parse_inkml, read_strokes


class Look(NamedTuple):
    """A typical stroke spans `stroke` pixels, and the pen is `pen` times that wide."""

    stroke: int = 45
    pen: float = 0.07
    ink: int = 0
    paper: int = 255
    grain: float = 0
    lines: int | None = None
    squared: bool = False
    photographed: bool = False


LOOKS = {
    "tablet": Look(),
    "thin": Look(stroke=70, pen=0.015),
    "thick": Look(pen=0.18),
    "small": Look(stroke=14, pen=0.1),
    "large": Look(stroke=220, pen=0.04),
    "plain": Look(ink=50, photographed=True),
    "ruled": Look(ink=50, lines=185, photographed=True),
    "squared": Look(ink=50, lines=195, squared=True, photographed=True),
    "pencil": Look(ink=110, grain=0.6, lines=200, photographed=True),
    "dark-lines": Look(ink=40, lines=90, photographed=True),
    "whiteboard": Look(pen=0.12, ink=70, grain=0.25, photographed=True),
    "chalk": Look(pen=0.11, ink=235, paper=60, grain=0.8, photographed=True),
}


def written(strokes: list[np.ndarray], look: Look) -> np.ndarray:
    """How much of each pixel the pen covers, with a margin."""
    sides = [side for stroke in strokes if (side := np.ptp(stroke, axis=0).max())]
    points = np.vstack(strokes)
    zoom = 2 * min(look.stroke / np.median(sides), 4000 / np.ptp(points, axis=0).max())
    margin, pen = 3 * look.stroke, 2 * look.stroke * look.pen
    image = Image.new("L", tuple((np.ptp(points, axis=0) * zoom + 2 * margin).astype(int)))
    draw = ImageDraw.Draw(image)
    for stroke in strokes:
        line = (stroke - points.min(axis=0)) * zoom + margin
        draw.line(line.ravel().tolist(), 255, round(pen))
        for point in line:
            draw.ellipse([*(point - (pen - 1) / 2), *(point + (pen - 1) / 2)], 255)
    return np.asarray(image.reduce(2)) / 255


def pictured(cover: np.ndarray, look: Look, rng: np.random.Generator) -> Image.Image:
    """The page, with its lines, lighting, blur and noise."""
    down, across = np.indices(cover.shape)
    page = np.full(cover.shape, float(look.paper))
    if look.lines:
        tilt, pitch = rng.uniform(-0.04, 0.04), look.stroke * (1 if look.squared else 1.7)
        # The lines converge, as when the camera is held at an angle.
        rows = (down + tilt * across) * (1 + rng.uniform(-0.05, 0.05) * across / cover.shape[1])
        for place in (rows, across - tilt * down)[: 1 + look.squared]:
            off = np.abs((place + rng.uniform(0, pitch)) % pitch - pitch / 2)
            page = np.minimum(page, look.paper + (look.lines - look.paper) * (1.4 - off).clip(0, 1))
    cover = cover * (1 - look.grain * rng.random(cover.shape))
    page += (look.ink - page) * cover
    if not look.photographed:
        return Image.fromarray(page.astype(np.uint8))
    left, right, bottom = rng.uniform(0.55, 0.95, 3)
    page *= np.linspace(left, right, page.shape[1]) * np.linspace(1, bottom, len(page))[:, None]
    blurred = Image.fromarray(page.astype(np.uint8)).filter(ImageFilter.GaussianBlur(0.8))
    return Image.fromarray((blurred + rng.normal(0, 3, page.shape)).clip(0, 255).astype(np.uint8))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("output", type=Path)
    parser.add_argument("--looks", nargs="+", choices=LOOKS, default=list(LOOKS))
    parser.add_argument("--limit", type=int, help="take this many files, evenly spread")
    options = parser.parse_args()
    labels = list(find_labels(options.folder).items())
    labels = labels[:: max(len(labels) // (options.limit or len(labels)), 1)][: options.limit]
    inks = [parse_inkml((options.folder / name).read_bytes()) for name, _ in labels]
    formulas = [list(read_strokes(ink).values()) for ink in inks]
    for name in options.looks:
        look, rng, rows = LOOKS[name], np.random.default_rng(0), []
        (folder := options.output / name).mkdir(parents=True)
        for (source, label), strokes in zip(labels, formulas, strict=True):
            file = Path(source).with_suffix(".jpg" if look.photographed else ".png")
            pictured(written(strokes, look), look, rng).save(folder / file)
            rows.append(f"{file}\t{label}\n")
        (folder / "labels.tsv").write_text("".join(rows), encoding="utf-8")


if __name__ == "__main__":
    main()
