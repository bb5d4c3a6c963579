"""Test data is made here: random formulas from the grammar, and pictures from TeX and Poppler."""

import random
import subprocess
import sys
from functools import cache
from pathlib import Path

import pytest
from PIL import Image, ImageOps

from mathsight.latex import tokens as tok
from mathsight.latex.grammar import OPENERS, State
from mathsight.latex.spacing import SPACE_TOKENS
from mathsight.latex.symbols import CLASSES

COMMON = [*"abxf12+-=(),|", r"\sum", r"\sin", r"\lim", r"\mathrm{d}", r"\mathrm{i}", r"\prime"]
STRUCTURE = sorted(set(tok.VOCABULARY) - set(CLASSES))


def random_tokens(rng, length, empties=True):
    """A walk through the grammar that favours structure, and closes up after `length` tokens."""
    state, tokens = State(), []
    closers = ["}", tok.NEXT_ARGUMENT, tok.END_OPTION, *tok.RIGHTS, *tok.ENDS, *tok.COLUMNS]
    while True:
        allowed = state.allowed()
        if allowed == {tok.END} or (len(tokens) >= length and tok.END in allowed):
            return tokens
        pools = [COMMON, COMMON, tok.VOCABULARY, STRUCTURE, closers, [tok.SUB, tok.SUP]]
        pools += [[tok.CELL, tok.ROW, *SPACE_TOKENS], [r"\hat{", r"\bar{", "{", "}"]]
        pool = closers if len(tokens) >= length else rng.choice(pools)
        if not empties and tokens and (tokens[-1] in tok.STRUCTURAL - {"}"} or tokens[-1] in OPENERS):
            pool = [*COMMON, *tok.COLUMNS] if pool is closers or tok.CELL in pool else pool
            pool = [token for token in pool if token not in closers or token in tok.COLUMNS]
        options = [token for token in pool if token in allowed and token != tok.END]
        if options or len(tokens) >= length:
            tokens.append(rng.choice(options or sorted(allowed & {"1", tok.SUB})))
            state = state.after(tokens[-1])


@pytest.fixture(scope="session")
def walks():
    """600 seeded random formulas that the grammar allows, without tags."""
    rng = random.Random(0)
    made = (random_tokens(rng, rng.randint(1, 25)) for _ in range(600))
    return [tokens for tokens in made if tok.TAG not in tokens]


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
