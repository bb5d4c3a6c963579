"""Of the formulas that are read right when clean, the share that stay right in each form.

    python benchmarks/forms.py FOLDER

FOLDER holds labelled images of about 33 pixels to the em, such as IM2LATEX's. Needs TeX.
"""

import argparse
import io
from contextlib import suppress
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFilter, ImageFont, ImageOps

from mathsight import ImageError, Reader
from mathsight.evaluation.scoring import judge
from mathsight.labels import read_labels


def saved(image, kind="PNG", **options):
    image.save(stream := io.BytesIO(), kind, **options)
    return stream.getvalue()


def zoomed(image, factor):
    return image.resize([round(side * factor) for side in image.size], Image.Resampling.LANCZOS)


def transparent(image, colour):
    ink = Image.new("RGBA", image.size, colour)
    ink.putalpha(ImageOps.invert(image))
    return saved(ink)


def exif_turned(image):
    exif = Image.Exif()
    exif[0x0112] = 6
    return saved(image.rotate(90, expand=True), "JPEG", quality=90, exif=exif)


def photographed(image):
    pixels = np.asarray(ImageOps.expand(image, 30, 255).filter(ImageFilter.GaussianBlur(0.6)))
    light = np.outer(np.linspace(0.8, 1, len(pixels)), np.linspace(0.5, 0.9, pixels.shape[1]))
    grain = np.random.default_rng(0).normal(0, 3, pixels.shape)
    return Image.fromarray(((40 + 0.8 * pixels) * light + grain).clip(0, 255).astype(np.uint8))


def with_slivers(image, shown, margins):
    """Lines of text above and below, of which `shown` pixels reach into the crop."""
    page = ImageOps.expand(image, margins, 255)
    pen, font = ImageDraw.Draw(page), ImageFont.load_default(32)
    for y in (shown - 38, page.height - shown - 7):
        pen.text((-7, y), "which by integrating gives the following property " * 4, 0, font)
    return page


FORMS = {
    "palette GIF": lambda image: saved(image.quantize(8), "GIF"),
    "16-bit PNG": lambda image: saved(Image.fromarray(np.asarray(image, np.uint16) * 257)),
    "transparent, dark ink": lambda image: transparent(image, "black"),
    "transparent, light ink": lambda image: transparent(image, "white"),
    "JPEG, quality 20": lambda image: saved(image, "JPEG", quality=20),
    "JPEG, CMYK": lambda image: saved(image.convert("CMYK"), "JPEG"),
    "JPEG, EXIF-turned": exif_turned,
    "WebP": lambda image: saved(image, "WEBP", quality=60),
    "1-bit fax TIFF": lambda image: saved(
        image.point(lambda v: 255 * (v > 160), "1"), "TIFF", compression="group4"
    ),
    "dark mode": lambda image: ImageOps.colorize(image, "#d4d4d4", "#1e1e2e"),
    "coloured": lambda image: ImageOps.colorize(image, "#1a3c8c", "#ffe9a8"),
    "faint": lambda image: image.point(lambda level: 200 + level // 6),
    "uneven light and grain": photographed,
    "blur": lambda image: image.filter(ImageFilter.GaussianBlur(1.2)),
    "tilt of 3°": lambda image: image.rotate(3, Image.Resampling.BICUBIC, True, fillcolor=255),
    "tilt of -1°": lambda image: image.rotate(-1, Image.Resampling.BICUBIC, True, fillcolor=255),
    "12 px to the em": lambda image: zoomed(image, 12 / 33),
    "200 px to the em": lambda image: zoomed(image, 6),
    "wide margins": lambda image: ImageOps.expand(image, (900, 500), 255),
    "no margins": lambda image: image.crop(ImageOps.invert(image).getbbox()),
    "frame": lambda image: ImageOps.expand(ImageOps.expand(image, 2, 0), 6, 255),
    "slivers": lambda image: with_slivers(image, 15, (40, 26)),
    "tips of slivers": lambda image: with_slivers(image, 5, (6, 12)),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--model", default="printed")
    parser.add_argument("--limit", type=int, default=120)
    options = parser.parse_args()
    reader = Reader(options.model)

    def read_right(labels, form):
        answers = {}
        for name in labels:
            with suppress(ImageError), Image.open(options.folder / name) as image:
                answers[name] = reader.read(form(image.convert("L"))).latex
        return {v.name: v.label for v in judge(labels, answers) if v.symbol_match}

    labels = dict(list(read_labels(options.folder).items())[: options.limit])
    clean = read_right(labels, lambda image: image)
    print(f"{len(clean)} of {len(labels)} are right when clean")
    shares = []
    for name, form in FORMS.items():
        shares.append(len(read_right(clean, form)) / len(clean))
        print(f"{name:<24}{shares[-1]:7.1%}", flush=True)
    print(f"{'mean':<24}{np.mean(shares):7.1%}")


if __name__ == "__main__":
    main()
