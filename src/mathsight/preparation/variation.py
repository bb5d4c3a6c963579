"""New formulas from real ones, so that the model sees rare symbols and cannot guess."""

import random
from string import ascii_letters, digits

from mathsight.latex import symbols as sym
from mathsight.latex import tokens as tok

_GREEK = sym.LOWER_GREEK + sym.UPPER_GREEK
_STYLED = {
    font: [name for name, (its_font, _) in sym.STYLED.items() if its_font == font]
    for font in sym.ALPHABETS
}
_LETTER_POOLS = {
    3.0: [*ascii_letters],
    2.5: _GREEK,
    0.9: sym.ORDINARIES,
    0.1: sym.ITALIC_GREEK,
    0.7: _STYLED[r"\mathcal"] + _STYLED[r"\mathbb"],
    1.0: _STYLED[r"\mathbf"] + _STYLED[r"\boldsymbol"],
    0.5: _STYLED[r"\mathrm"],
    0.8: _STYLED[r"\mathfrak"] + _STYLED[r"\mathscr"] + _STYLED[r"\mathsf"],
    0.2: _STYLED[r"\mathtt"],
}
_LETTERS = frozenset([*ascii_letters, *_GREEK])
_ACCENTS = [name + "{" for name in (*sym.ACCENTS, *sym.COVERS[:5])]
_FAMILIES = [
    [*digits],
    sym.BINARIES,
    sym.RELATIONS,
    sym.SUMS,
    sym.INTEGRALS,
    sym.LIMIT_FUNCTIONS,
    [name for name in sym.FUNCTIONS if name not in sym.LIMIT_FUNCTIONS],
    _ACCENTS,
    [r"\underbrace{", r"\overbrace{"],
    [r"\xrightarrow{", r"\xleftarrow{"],
    [",", ",", ";"],
]
_FAMILY = {name: family for family in _FAMILIES for name in family}
_PAIRS = [*zip(sym.OPENERS, sym.CLOSERS, strict=True), ("|", "|"), (r"\|", r"\|")]
_GRID_FENCES = (
    [("(", ")")] * 9 + [("[", "]")] * 3 + [(r"\{", ".")] * 3 + [("|", "|"), (r"\{", r"\}")]
)


def mutate(tokens: list[str], rng: random.Random) -> list[str]:
    """Swap some symbols for others of their kind, and add a few accents, primes and a tag."""
    rate = rng.choice([0.1, 0.2, 0.4])
    swaps: dict[str, list[str]] = {}
    if rng.random() < 0.2:
        left, right = rng.choice(_PAIRS)
        swaps = {r"\left(": [r"\left" + left], r"\right)": [r"\right" + right]}
    if rng.random() < 0.06:
        size = rng.choice(sym.SIZES)
        left, right = rng.choice(_PAIRS)
        swaps |= {"(": [f"{size}l{left}"], ")": [f"{size}r{right}"]}
    changed = []
    for token in tokens:
        if token not in swaps or (token in _LETTERS and rng.random() < 0.15):
            swaps[token] = _swap(token, rng) if rng.random() < rate else [token]
        changed += swaps[token]
    if rng.random() < 0.04 and tok.TAG not in tokens:
        number = rng.choice(["{}", "{}", "{1}.{0}", "{1}.{0}", "A.{}", "{}a", "{1}.{1}.{0}"])
        changed += [tok.TAG, number.format(rng.randint(1, 60), rng.randint(1, 9)), "}"]
    return changed


def _swap(token: str, rng: random.Random) -> list[str]:
    if token in _LETTERS:
        roll = rng.random()
        if roll < 0.13:
            return [rng.choice(_ACCENTS[:7] if roll < 0.09 else _ACCENTS), token, "}"]
        if roll < 0.15:
            return ["{", token, "'" * rng.choice([1, 1, 2]), "}"]
        return [rng.choice(rng.choices(list(_LETTER_POOLS.values()), list(_LETTER_POOLS))[0])]
    return [rng.choice(_FAMILY[token])] if token in _FAMILY else [token]


def is_bare_array(tokens: list[str]) -> bool:
    """Whether a formula is one array with nothing around it."""
    alone = tokens[0] == r"\begin{array}" and tokens.count(tokens[0]) == 1
    return alone and (tokens[-1] in tok.COLUMNS or tokens[-1] == tok.LAST_RULE)


def compose(array: list[str], names: list[list[str]], rng: random.Random) -> list[str]:
    """Set a bare array in delimiters, as a matrix or as cases, within a short formula."""
    end = array.index(r"\end{array}")
    cells, spec = array[1:end], array[end + 1 :]
    left, right = rng.choice(_GRID_FENCES)
    if set(spec) != {"<c>"} and rng.random() < 0.6:
        left, right = r"\{", "."
    if {"=", tok.ROW} <= set(cells) and rng.random() < 0.5:
        return array
    if right == "." and len(spec) <= 2 and rng.random() < 0.3:
        body = [r"\begin{cases}", *cells, r"\end{cases}"]
    else:
        if set(spec) == {"<c>"} and rng.random() < 0.35:
            kind = "smallmatrix" if rng.random() < 0.12 else "matrix"
            array = [rf"\begin{{{kind}}}", *cells, rf"\end{{{kind}}}"]
        body = [r"\left" + left, *array, r"\right" + right]
    before = [*rng.choice(names), "="] if rng.random() < 0.85 else []
    if rng.random() < 0.2:
        before += rng.choice(names)
    return [*before, *body, *rng.choice([[], [], [","], ["."], [r"\,", "."], rng.choice(names)])]
