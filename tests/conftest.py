"""Test data is made here: random formulas from the grammar, and pictures from TeX and Poppler."""

import random
import subprocess
import sys
import threading
from contextlib import contextmanager
from functools import cache
from itertools import pairwise
from pathlib import Path

import pytest
from PIL import Image, ImageOps

from mathsight.latex import tokens as tok
from mathsight.latex.grammar import OPENERS, State
from mathsight.latex.spacing import SPACE_TOKENS
from mathsight.latex.symbols import CLASSES

COMMON = [*"abxf12+-=(),|", r"\sum", r"\sin", r"\lim", r"\mathrm{d}", r"\mathrm{i}", r"\prime"]
CLOSERS = ["}", tok.NEXT_ARGUMENT, tok.END_OPTION, *tok.RIGHTS, *tok.ENDS, *tok.COLUMNS]
POOLS = [
    *[COMMON] * 3,
    tok.VOCABULARY,
    sorted(set(tok.VOCABULARY) - set(CLASSES)),
    CLOSERS,
    [tok.SUB, tok.SUP, "x"],
    [tok.CELL, tok.ROW, *SPACE_TOKENS],
    [r"\hat{", r"\bar{", "{", "}"],
]


def random_tokens(rng, length):
    """A walk through the grammar that favours structure, and closes up after `length` tokens."""
    state, tokens = State(), []
    while not (len(tokens) >= length and tok.END in state.allowed()):
        pool = CLOSERS if len(tokens) >= length else rng.choice(POOLS)
        if tokens and tokens[-1] in OPENERS and rng.random() < 0.8:
            pool = COMMON
        allowed = state.allowed() - {tok.END, tok.TAG}
        tokens.append(rng.choice([t for t in pool if t in allowed] or sorted(allowed)))
        state = state.after(tokens[-1])
    return tokens


def has_empty_row(tokens):
    drawn = [token for token in tokens if token not in SPACE_TOKENS]
    breaks = {tok.NEXT_ARGUMENT, tok.END_OPTION, tok.CELL, tok.ROW}
    return not drawn or any(
        first in OPENERS | breaks | {tok.LINE} and second in {*CLOSERS, *breaks}
        for first, second in pairwise(drawn)
    )


@pytest.fixture(scope="session")
def walks():
    """Seeded random formulas that the grammar allows."""
    rng = random.Random(0)
    return [random_tokens(rng, rng.randint(1, 25)) for _ in range(1500)]


@pytest.fixture(scope="session")
def full_walks(walks):
    """Those of them in which no argument or cell is empty."""
    return [tokens for tokens in walks if not has_empty_row(tokens)]


@pytest.fixture(scope="session")
def picture(tmp_path_factory):
    """Draw a formula with pdflatex and Poppler, which share no code with training."""

    @cache
    def draw(latex, dpi=150, margin=12):
        folder = tmp_path_factory.mktemp("picture")
        (folder / "f.tex").write_text(
            r"\documentclass[12pt]{article}\usepackage{amsmath,amssymb}\pagestyle{empty}"
            rf"\begin{{document}}\[{latex}\]\end{{document}}"
        )
        for command in (
            ["pdflatex", "-interaction=batchmode", "f.tex"],
            ["pdftoppm", "-gray", "-singlefile", "-r", str(dpi), "f.pdf", "f"],
        ):
            subprocess.run(command, cwd=folder, check=True, capture_output=True)
        with Image.open(folder / "f.pgm") as page:
            return ImageOps.expand(page.crop(ImageOps.invert(page).getbbox()), margin, 255)

    return draw


@pytest.fixture(scope="session")
def cli():
    """Run the command as a user would."""

    def run(*arguments, **options):
        command = [sys.executable, "-m", "mathsight", *map(str, arguments)]
        return subprocess.run(command, capture_output=True, text=True, check=False, **options)

    return run


@pytest.fixture(scope="session")
def examples():
    return Path(__file__).parent.parent / "examples"


@pytest.fixture(scope="session")
def paper(tmp_path_factory):
    """A PDF of two pages. The second has prose, and a formula within the box 100,120,330,165."""
    folder = tmp_path_factory.mktemp("paper")
    (folder / "paper.tex").write_text(
        r"\documentclass{article}\usepackage[papersize={15cm,10cm},margin=1cm]{geometry}"
        r"\pagestyle{empty}\begin{document}A title page.\newpage\noindent "
        + "Some words that come before the formula. " * 5
        + r"\vspace{2.2cm}\[y = \frac{a + b}{2} - c^2\]\end{document}"
    )
    command = ["pdflatex", "-interaction=batchmode", "paper.tex"]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    return folder / "paper.pdf"


@pytest.fixture(scope="session")
def started():
    """Start a command that runs until stopped; give it once it has written a line to stderr."""

    @contextmanager
    def start(*arguments, **options):
        command = [sys.executable, "-m", "mathsight", *map(str, arguments)]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        with subprocess.Popen(command, **pipes, **options) as process:
            # A test that waits for a line that never comes fails instead of hanging.
            (deadline := threading.Timer(300, process.kill)).start()
            try:
                process.greeting = process.stderr.readline()
                yield process
            finally:
                deadline.cancel()
                process.terminate()

    return start
