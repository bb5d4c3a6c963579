"""Make a labelled folder of captures on which `recipes/critic.py` learns where a model goes wrong.

    python benchmarks/practice.py NODE_MODULES OUTPUT SOURCE... [--rounds 20] [--seed 0]

Each formula is drawn once, as `captures.py` draws it but never in Kp or Charter, and some are then
spoiled. The sources are lists or documents, as for `mathsight prepare`, and have equal shares.
"""

import argparse
import io
import random
import subprocess
import tempfile
from collections.abc import Iterator
from itertools import batched, islice, product
from pathlib import Path

from captures import ENGINES, FONTS, ROUND, in_browser, in_pdf
from PIL import Image, ImageFilter, ImageOps

from mathsight.evaluation.spelling import canonical_tokens
from mathsight.latex.tokens import ROW, TAG
from mathsight.latex.writer import write_tokens
from mathsight.preparation.extraction import read_document, source_files

PACKAGES = {name: FONTS[name] for name in FONTS if name not in ("kp", "charter")}
PACKAGES |= {"cm": r"\usepackage{amssymb}", "lmodern": r"\usepackage{amssymb,lmodern}"}
MOST_TOKENS, MOST_ROWS = 150, 4


def formulas(sources: list[Path], rng: random.Random) -> Iterator[str]:
    """Formulas in random order and canonical form, until a source has no more."""
    lists = [[f for p in source_files([s]) for f in read_document(p).formulas] for s in sources]
    seen = set(Path(__file__).with_name("everyday.txt").read_text().splitlines())
    for row in zip(*(rng.sample(each, len(each)) for each in lists), strict=False):
        for tokens in filter(None, map(canonical_tokens, row)):
            fits = len(tokens) <= MOST_TOKENS and tokens.count(ROW) < MOST_ROWS
            if fits and TAG not in tokens and (formula := write_tokens(tokens)[0]) not in seen:
                seen.add(formula)
                yield formula


def drawn(share: list[str], name: str, modules: Path) -> Iterator[tuple[Image.Image, str]]:
    """Each formula with its picture, but for those near one that the font cannot set."""
    try:
        with tempfile.TemporaryDirectory() as work:
            if name in ENGINES:
                images = in_browser(share, name, modules, Path(work))
            else:
                images = in_pdf(share, PACKAGES[name], Path(work))
    except subprocess.CalledProcessError:
        if name in ENGINES:
            raise
        images = []
    if len(images) == len(share):
        yield from zip(images, share, strict=True)
    elif len(share) == ROUND:
        for part in batched(share, ROUND // 10, strict=True):
            yield from drawn(list(part), name, modules)


def spoiled(image: Image.Image, rng: random.Random) -> Image.Image:
    """The image as it is, or tilted, blurred, reduced or compressed."""
    if rng.random() < 0.07:
        image = image.rotate(rng.uniform(-3, 3), Image.Resampling.BICUBIC, True, fillcolor="white")
    if rng.random() < 0.07:
        image = image.filter(ImageFilter.GaussianBlur(rng.uniform(0.4, 0.9)))
    if rng.random() < 0.25:
        image = ImageOps.scale(image, rng.uniform(0.7, 0.95), Image.Resampling.LANCZOS)
    if rng.random() < 0.07:
        image.save(stream := io.BytesIO(), "JPEG", quality=rng.randint(20, 70))
        image = Image.open(stream)
    return image


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("modules", "output"):
        parser.add_argument(name, type=Path)
    parser.add_argument("sources", nargs="+", type=Path)
    parser.add_argument("--rounds", type=int, default=20, help="of 100 formulas in each typeface")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    rng = random.Random(options.seed)
    supply = formulas(options.sources, rng)
    options.output.mkdir(parents=True)
    with (options.output / "labels.tsv").open("w", encoding="utf-8") as labels:
        for round_, name in product(range(options.rounds), [*ENGINES, *PACKAGES]):
            if not (share := list(islice(supply, ROUND))):
                break
            pairs = drawn(share, name, options.modules.resolve())
            for index, (image, formula) in enumerate(pairs, ROUND * round_):
                box = ImageOps.invert(image).getbbox()
                # A formula that reaches an edge is cut.
                if box and min(box) > 0 and box[2] < image.width and box[3] < image.height:
                    framed = ImageOps.expand(image.crop(box), 10, "white")
                    spoiled(framed, rng).save(options.output / f"{name}-{index}.png")
                    print(f"{name}-{index}.png\t{formula}", file=labels)


if __name__ == "__main__":
    main()
