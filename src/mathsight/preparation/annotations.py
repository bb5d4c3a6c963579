"""A handwritten formula's tokens and their strokes, from InkML annotated as CROHME's is."""

import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from xml.etree.ElementTree import Element

import numpy as np

from mathsight.errors import ImageError, LatexError
from mathsight.imaging.inkml import id_of, name_of, parse_inkml, read_strokes, truth_of
from mathsight.imaging.strokes import Trace, joined
from mathsight.latex import symbols as sym
from mathsight.latex import tokens as tok
from mathsight.latex.grammar import accepts
from mathsight.latex.parser import parse
from mathsight.preparation.cleaning import Limits, checked_tokens
from mathsight.preparation.hand_store import NO_INK, Written

_RENAMED = {r"\lt": "<", r"\gt": ">"}
_SCRIPTS = {
    "msub": [tok.SUB],
    "munder": [tok.SUB],
    "msup": [tok.SUP],
    "msubsup": [tok.SUB, tok.SUP],
    "munderover": [tok.SUB, tok.SUP],
}
# The segmentation has one name for a dot, and one for dots, at any height.
_DOTS = {".": r"\\cdot(?![a-z])|(?<![.t])\.(?!\.)", r"\ldots": r"\\[cl]?dots|\.\.\."}

type _Step = tuple[str, str | None]
"""A token, or nothing where the strokes' label names it, and the id of its strokes."""


def read_written(path: Path) -> Written:
    """Read one file in its own units, or raise `ImageError` or `LatexError` with the reason."""
    ink = parse_inkml(path.read_bytes())
    symbols = _symbols(ink)
    math = ink.find(".//{*}math")
    if math is None or not symbols:
        raise ImageError("no MathML and symbol segmentation")
    try:
        steps = list(_steps(math))
        found = [symbols.pop(key) if key is not None else ("", NO_INK) for _, key in steps]
    except (KeyError, ValueError) as error:
        raise ImageError("the MathML and the symbols disagree") from error
    if symbols:
        raise ImageError("the MathML and the symbols disagree")
    tokens = [
        token or symbol_token(label) for (token, _), (label, _) in zip(steps, found, strict=True)
    ]
    written = _raise_primes(Written(_tell_dots(tokens, truth_of(ink)), [t for _, t in found]))
    if not accepts(written.tokens):
        raise LatexError("outside the grammar")
    return written


@cache
def symbol_token(label: str) -> str:
    """The one token that a symbol's name stands for, or `LatexError`."""
    tokens = checked_tokens(parse(_RENAMED.get(label, label)), Limits())
    if len(tokens) != 1:
        raise LatexError("not one symbol", label)
    return tokens[0]


def _symbols(ink: Element) -> dict[str, tuple[str, Trace]]:
    """The label and strokes of each symbol, by its id in the MathML."""
    strokes = {id_of(trace): points for trace, points in read_strokes(ink).items()}
    origin = next(iter(strokes.values()), np.zeros((1, 2)))[0]
    symbols = {}
    for group in ink.iterfind(".//{*}traceGroup[{*}traceView]"):
        link = group.find("{*}annotationXML")
        names = [
            view.get("traceDataRef", "").lstrip("#") for view in group.iterfind("{*}traceView")
        ]
        if link is None or not strokes.keys() >= set(names):
            raise ImageError("a symbol lacks its strokes or its place in the MathML")
        trace = joined(strokes[name] - origin for name in names)
        symbols[link.get("href", "")] = truth_of(group), trace
    return symbols


def _steps(node: Element) -> Iterator[_Step]:
    name, key = name_of(node), id_of(node)
    parts = [list(_steps(child)) for child in node]
    close: _Step = "}", None
    if name in ("mi", "mn", "mo"):
        yield "", key
    elif name == "mfrac":
        above, below = parts
        yield from [(r"\frac{", key), *above, (tok.NEXT_ARGUMENT, None), *below, close]
    elif name == "mroot":
        inside, index = parts
        yield from [(r"\sqrt[", key), *index, (tok.END_OPTION, None), *inside, close]
    elif name == "msqrt":
        yield from [(r"\sqrt{", key), *(step for part in parts for step in part), close]
    elif name in _SCRIPTS:
        base, *scripts = parts
        yield from base
        if name.startswith("munder") and (node[0].text or "").strip() in sym.INTEGRALS:
            yield r"\limits", None
        for opener, script in zip(_SCRIPTS[name], scripts, strict=True):
            yield from [(opener, None), *script, close]
    elif name in ("math", "mrow"):
        yield from (step for part in parts for step in part)
    else:
        raise LatexError("unknown MathML element", name)


def _tell_dots(tokens: list[str], truth: str) -> list[str]:
    """Raise the dots that the formula's LaTeX has on the axis."""
    for low, high in ((".", r"\cdot"), (r"\ldots", r"\cdots")):
        places = [i for i, token in enumerate(tokens) if token == low]
        spellings = re.findall(_DOTS[low], truth)
        if len(spellings) != len(places):
            spellings = [high if high in spellings else low] * len(places)
        for place, spelling in zip(places, spellings, strict=True):
            before = sym.CLASSES.get(tokens[place - 1])
            raised = spelling == high or (spelling == r"\dots" and before in (sym.BIN, sym.REL))
            tokens[place] = high if raised else low
    return tokens


def _raise_primes(written: Written) -> Written:
    """Make a superscript of each prime that the MathML has on the line."""
    steps: list[tuple[str, Trace]] = []
    for token, trace in zip(*written, strict=True):
        if token != r"\prime" or not steps or steps[-1][0] in (tok.SUP, token):
            steps.append((token, trace))
        elif [name for name, _ in steps[-2:]] == [token, "}"]:
            steps.insert(-1, (token, trace))
        else:
            steps += [(tok.SUP, NO_INK), (token, trace), ("}", NO_INK)]
    return Written([token for token, _ in steps], [trace for _, trace in steps])
