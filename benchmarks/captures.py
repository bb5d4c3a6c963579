"""Make labelled folders that share no drawing code with training, for `mathsight evaluate`.

    python benchmarks/captures.py LABELS.tsv NODE_MODULES OUTPUT

Half of the formulas are from LABELS, and half from everyday.txt. Chromium draws KaTeX, MathJax and
MathML; pdflatex and Poppler draw TeX fonts, of which Kp and Charter are in no training set.
NODE_MODULES holds `katex`, `temml` (which writes the MathML) and `mathjax`.
"""

import argparse
import json
import os
import subprocess
import tempfile
from itertools import chain, cycle, islice, product
from pathlib import Path

from PIL import Image, ImageOps

from mathsight.evaluation.spelling import canonical_tokens
from mathsight.labels import read_labels
from mathsight.latex.writer import write_tokens

ROW, WIDTH, ROUND = 220, 2200, 100
ENGINES = {
    "katex": "katex.render(tex, row, {displayMode: true, throwOnError: false})",
    "mathml": "temml.render(tex, row, {displayMode: true})",
    "mathjax": "MathJax.tex2svgPromise(tex).then(svg => row.append(svg))",
}
FONTS = {
    "kp": r"\usepackage{kpfonts}",
    "charter": r"\usepackage[charter]{mathdesign}",
    "times": r"\usepackage{newtxtext,newtxmath}",
    "palatino": r"\usepackage{amssymb,mathpazo}",
    "stix": r"\usepackage{stix2}",
    "libertine": r"\usepackage{libertine}\usepackage[libertine]{newtxmath}",
    "fourier": r"\usepackage{amssymb,fourier}",
    "euler": r"\usepackage{amssymb,palatino,eulervm}",
    "sans": r"\renewcommand\familydefault\sfdefault\usepackage{amssymb,sfmath}",
}


def in_browser(formulas: list[str], engine: str, modules: Path, work: Path) -> list[Image.Image]:
    (work / "page.html").write_text(f"""<!doctype html><meta charset=utf-8>
        <link rel=stylesheet href="{modules.as_uri()}/katex/dist/katex.min.css">
        <script src="{modules.as_uri()}/katex/dist/katex.min.js"></script>
        <script>MathJax = {{loader: {{paths: {{fonts: "{modules.as_uri()}/@mathjax"}}}},
          options: {{enableEnrichment: false, enableSpeech: false, enableBraille: false,
            menuOptions: {{settings: {{enrich: false}}}}}}}}</script>
        <script src="{modules.as_uri()}/mathjax/tex-svg.js"></script>
        <link rel=stylesheet href="{modules.as_uri()}/temml/dist/Temml-Local.css">
        <script src="{modules.as_uri()}/temml/dist/temml.min.js"></script>
        <style>body {{margin: 0}}
        math {{font-family: "Latin Modern Math"}}
        body > div {{height: {ROW}px; display: grid; place-items: center}}</style>
        <body><script>onload = () => {json.dumps(formulas)}.forEach((tex, i) => {{
          const row = document.body.appendChild(document.createElement('div'));
          row.style.fontSize = [16, 20, 24, 32, 18][i % 5] + 'px';
          {ENGINES[engine]};
        }})</script>""")
    flags = "headless disable-gpu disable-background-networking disable-component-update"
    flags += f" hide-scrollbars virtual-time-budget=9000 user-data-dir={work}/profile"
    flags += f" screenshot=page.png window-size={WIDTH},{ROW * (len(formulas) + 1)}"
    flags += " no-sandbox" * (os.geteuid() == 0)
    run(work, "chromium", *(f"--{flag}" for flag in flags.split()), "page.html")
    page = Image.open(work / "page.png").convert("RGB")
    return [page.crop((0, i * ROW, WIDTH, (i + 1) * ROW)) for i in range(len(formulas))]


def in_pdf(formulas: list[str], packages: str, work: Path) -> list[Image.Image]:
    pages = "\n".join(rf"\[{formula}\]\newpage" for formula in formulas)
    (work / "page.tex").write_text(
        rf"\documentclass{{article}}\usepackage{{amsmath}}{packages}\usepackage{{mathrsfs,bm}}"
        r"\usepackage[paperwidth=25cm,paperheight=6cm,margin=5mm]{geometry}\pagestyle{empty}"
        rf"\begin{{document}}{pages}\end{{document}}"
    )
    run(work, "pdflatex", "-no-shell-escape", "-interaction=batchmode", "page.tex")
    run(work, "pdftoppm", "-gray", "-r", "170", "page.pdf", "page")
    return [Image.open(path).copy() for path in sorted(work.glob("page-*.pgm"))]


def run(folder: Path, *command: str) -> None:
    subprocess.run(command, cwd=folder, check=True, capture_output=True, timeout=300)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("labels", "modules", "output"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--rounds", type=int, default=3, help="of 100 formulas in each typeface")
    options = parser.parse_args()
    parsed = filter(None, map(canonical_tokens, read_labels(options.labels).values()))
    formulas = [write_tokens(tokens)[0] for tokens in parsed]
    everyday = Path(__file__).with_name("everyday.txt").read_text().splitlines()
    mixed = chain.from_iterable(zip(formulas, cycle(everyday)))
    for round_, name in product(range(options.rounds), [*ENGINES, *FONTS]):
        share = list(islice(mixed, ROUND))
        with tempfile.TemporaryDirectory() as work:
            if name in ENGINES:
                images = in_browser(share, name, options.modules.resolve(), Path(work))
            else:
                images = in_pdf(share, FONTS[name], Path(work))
        folder = options.output / ("browser" if name in ENGINES else "fonts")
        folder.mkdir(parents=True, exist_ok=True)
        with (folder / "labels.tsv").open("a", encoding="utf-8") as labels:
            for index, (image, formula) in enumerate(
                zip(images, share, strict=True), ROUND * round_
            ):
                cropped = image.crop(ImageOps.invert(image).getbbox())
                ImageOps.expand(cropped, 10, "white").save(folder / f"{name}-{index}.png")
                print(f"{name}-{index}.png\t{formula}", file=labels)


if __name__ == "__main__":
    main()
