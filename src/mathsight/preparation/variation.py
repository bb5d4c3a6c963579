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
_OPERATOR_NAMES = ["argmax", "argmin", r"arg\,max", r"arg\,min", "minimize", r"ess\,sup", "Res"]
# Real formulas have too few spaces to teach the model to measure them.
_SPACES = [r"\,"] * 14 + ["\\ "] * 4 + [r"\!", r"\!", r"\ \,", r"\ \ ", r"\quad\,", r"\quad\ "]
_PAIRS = [*zip(sym.OPENERS, sym.CLOSERS, strict=True), ("|", "|"), (r"\|", r"\|")]


def mutate(tokens: list[str], rng: random.Random) -> list[str]:
    """Swap some symbols for others of their kind, and add marks, spaces and a tag."""
    rate, spacing = rng.choice([(0.05, 0.15), (0.05, 0.08), (0.1, 0.1), (0.2, 0), (0.4, 0)])
    swaps: dict[str, list[str]] = {}
    if rng.random() < 0.2:
        left, right = rng.choice(_PAIRS)
        swaps = {r"\left(": [r"\left" + left], r"\right)": [r"\right" + right]}
    elif rng.random() < 0.15:
        swaps = {"(": [r"\left("], ")": [r"\right)"]}
    if rng.random() < 0.025:
        size = rng.choice(sym.SIZES)
        left, right = rng.choice(_PAIRS)
        swaps |= {"(": [f"{size}l{left}"], ")": [f"{size}r{right}"]}
    changed = []
    for token in tokens:
        if token not in swaps or (token in _LETTERS and rng.random() < 0.15):
            swaps[token] = _swap(token, rng) if rng.random() < rate else [token]
        if (token not in tok.STRUCTURAL or token == "{") and rng.random() < spacing:
            changed.append(rng.choice(_SPACES))
        changed += swaps[token]
    if rng.random() < 0.04 and tok.TAG not in tokens:
        number = rng.choice(["{}", "{}", "{1}.{0}", "{1}.{0}", "A.{}", "{}a", "{1}.{1}.{0}"])
        changed += [tok.TAG, number.format(rng.randint(1, 60), rng.randint(1, 9)), "}"]
    return changed


def swap_symbols(tokens: list[str], rate: float, rng: random.Random) -> list[str]:
    """Swap this share of the symbols, each by itself."""
    return [new for old in tokens for new in (_swap(old, rng) if rng.random() < rate else [old])]


def _swap(token: str, rng: random.Random) -> list[str]:
    if token in _LETTERS:
        roll = rng.random()
        if roll < 0.13:
            return [rng.choice(_ACCENTS[:7] if roll < 0.09 else _ACCENTS), token, "}"]
        if roll < 0.15:
            return ["{", token, "'" * rng.choice([1, 1, 2]), "}"]
        if roll < 0.165:
            return [token, r"\!" * rng.choice([2, 3, 3, 4] if token.isupper() else [2, 3, 3]), "/"]
        return [rng.choice(rng.choices(list(_LETTER_POOLS.values()), list(_LETTER_POOLS))[0])]
    if token == r"\int" and rng.random() < 0.4:
        return [token, r"\limits"]
    if token in sym.TAKES_LIMITS and rng.random() < (0.5 if token in sym.FUNCTIONS else 0.06):
        return [rf"\operatorname*{{{rng.choice(_OPERATOR_NAMES)}}}"]
    return [rng.choice(_FAMILY[token])] if token in _FAMILY else [token]
