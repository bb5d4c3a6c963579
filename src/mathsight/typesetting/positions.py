"""Finding which token drew each glyph.

A formula is set twice: clean, and with a `\\special` that names the token before whatever it
draws. Specials disturb kerning, so places come from the clean page and owners from the other.
"""

import random
from collections.abc import Sequence
from typing import NamedTuple

from mathsight.latex import tokens as tok
from mathsight.latex.grammar import OPENERS
from mathsight.latex.spacing import SPACE_TOKENS
from mathsight.latex.symbols import CLASSES, STYLED
from mathsight.typesetting.dvi import Page
from mathsight.typesetting.faces import Face
from mathsight.typesetting.tex import typeset

NOBODY = -1
_LINE_WIDTH_IN_EMS = 32.5


class Located(NamedTuple):
    """A typeset formula, with the index of the token that drew each mark."""

    page: Page
    owners: list[int]


def locate(formulas: Sequence[list[str]], face: Face, rng: random.Random) -> list[Located | None]:
    """Typeset formulas, with the small liberties in spacing that authors and typesetters take."""
    sources = []
    for tokens in formulas:
        pieces = _vary(tokens, rng)
        marked = map(str.__add__, _specials(tokens), pieces, strict=True)
        sources += [" ".join(pieces), " ".join(marked)]
    preamble = face.preamble if face.plain or rng.random() < 0.5 else face.loosened(rng)
    results = typeset(sources, preamble, _LINE_WIDTH_IN_EMS * face.points)
    return [
        Located(clean.page, [int(mark.note or NOBODY) for mark in marked.page])
        if clean.page
        and marked.page
        and len(clean.page) == len(marked.page)
        and not (clean.error or marked.error)
        else None
        for clean, marked in zip(results[::2], results[1::2], strict=True)
    ]


def _vary(tokens: list[str], rng: random.Random) -> list[str]:
    """Each token's LaTeX, with random detail of the kind that the canonical form rounds away."""
    pieces = tok.spell_each(tokens)
    skip = rng.choice([0] * 10 + [2, 3, 3, 6, 6, 9, 12, 14])
    for i, token in enumerate(tokens):
        if token in SPACE_TOKENS and (i == 0 or tokens[i - 1] not in SPACE_TOKENS):
            nudges = (-1, -1, 0, 0, 1) if token != r"\," else (0, 0, 0, 0, 0, 0, 1, 1, -1)
            pieces[i] += rf"\mkern{rng.choice(nudges)}mu"
        elif token == tok.ROW and skip and r"\begin{substack}" not in tokens:
            pieces[i] += f"[{skip}pt]" * (r"\begin{smallmatrix}" not in tokens)
        elif token == tok.TAG:
            pieces[i], pieces[-1] = rf"\hskip{rng.uniform(1.5, 12):.1f}em(", ")"
    return pieces


def _specials(tokens: list[str]) -> list[str]:
    """The special to put before each token, if any."""
    specials = []
    owners: list[int] = []  # who draws again when each open construct's row ends
    base = NOBODY
    for i, (previous, token) in enumerate(zip(["", *tokens], tokens, strict=False)):
        owner: int | None = None if token in tok.STRUCTURAL or _is_ligature(previous, token) else i
        if token in (tok.SUB, tok.SUP):
            owners.append(base)
        elif token in OPENERS:
            owner = NOBODY if owner is None else i
            owners.append(owner)
        elif token in ("}", tok.NEXT_ARGUMENT, tok.END_OPTION):
            owner = base = owners.pop() if token == "}" else owners[-1]
        elif token in tok.RIGHTS or token in tok.ENDS:
            owners.pop()
            owner = NOBODY if owner is None and previous != tok.LINE else owner
        elif token in (tok.CELL, tok.ROW):
            owner = NOBODY
        elif token in CLASSES:
            base = i
        specials.append("" if owner is None else rf"\special{{{owner}}}")
    return specials


def _is_ligature(first: str, second: str) -> bool:
    font, letter = STYLED.get(first, ("", ""))
    return letter == "f" and STYLED.get(second) in ((font, "f"), (font, "i"), (font, "l"))
