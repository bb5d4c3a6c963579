"""Finding formulas in `.tex` documents and formula lists."""

import json
import lzma
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from mathsight.errors import DataError, ImageError
from mathsight.imaging import inkml
from mathsight.labels import read_labels, read_text
from mathsight.latex.macros import Macro, find_definitions, strip_comments
from mathsight.latex.synonyms import SYNONYMS

SUFFIXES = (".tex", ".jsonl", ".jsonl.xz", ".tsv", ".txt", ".lst", inkml.SUFFIX)
_SINGLE = "equation|displaymath|math"
_MULTILINE = "align|alignat|flalign|eqnarray|gather|multline"
_OPENING = re.compile(rf"\\begin\{{((?:{_SINGLE}|{_MULTILINE})\*?)\}}|\$\$?|\\.", re.DOTALL)
_CLOSING = {"$": "$", "$$": "$$", r"\[": r"\]", r"\(": r"\)"}
_SHORTHAND = re.compile(rf"\\(?:begin|end)\{{(?:{_SINGLE}|{_MULTILINE})\*?\}}")
_LONGEST = 20_000


class Document(NamedTuple):
    """Formulas, and the macros that their author defined."""

    formulas: list[str]
    macros: Mapping[str, Macro]

    def all_macros(self) -> Mapping[str, Macro]:
        """The author's macros over the standard ones."""
        return {**SYNONYMS, **self.macros}


def source_files(sources: list[Path]) -> Iterator[Path]:
    """The files named, and the usable files inside the folders named."""
    for source in sources:
        if source.is_dir():
            yield from sorted(p for p in source.rglob("*") if p.name.lower().endswith(SUFFIXES))
        elif not source.exists():
            raise DataError(f"{source}: no such file or folder")
        elif source.name.lower().endswith(SUFFIXES):
            yield source
        else:
            raise DataError(f"{source}: expected a folder or one of {', '.join(SUFFIXES)}")


def read_document(path: Path) -> Document:
    """Read one source file."""
    name = path.name.lower()
    if name.endswith(".tex"):
        # Old papers are rarely UTF-8, and a formula with a replaced character is dropped anyway.
        return extract(path.read_text(encoding="utf-8-sig", errors="replace"))
    if name.endswith(".tsv"):
        return Document(list(read_labels(path).values()), {})
    if name.endswith(inkml.SUFFIX):
        try:
            return Document([inkml.truth_of(inkml.parse_inkml(path.read_bytes()))], {})
        except ImageError as error:
            raise DataError(f"{path}: {error}") from error
    if ".jsonl" not in name:
        return Document(_lines(read_text(path)), {})
    try:
        return Document([record["tex"].strip() for record in read_records(path)], {})
    except (KeyError, TypeError, AttributeError) as error:
        raise DataError(f'{path}: expected one {{"tex": "..."}} object a line ({error})') from error


def read_records(path: Path) -> list[Any]:
    """The objects of a `.jsonl` or `.jsonl.xz` file."""
    try:
        packed = path.suffix.lower() == ".xz"
        text = lzma.decompress(path.read_bytes()).decode() if packed else read_text(path)
        return [json.loads(line) for line in _lines(text)]
    except (ValueError, lzma.LZMAError) as error:
        raise DataError(f'{path}: expected one {{"tex": "..."}} object a line ({error})') from error


def _lines(text: str) -> list[str]:
    return [line for line in text.split("\n") if line.strip()]


def extract(source: str) -> Document:
    """Find a LaTeX document's macros and its display and inline formulas."""
    source = strip_comments(source)
    macros = find_definitions(source)
    body = source.split(r"\begin{document}")[-1]
    shorthands = {
        name: text
        for name, macro in macros.items()
        if _SHORTHAND.fullmatch(text := "".join(macro.body).strip())
    }
    if shorthands:
        body = re.sub(r"\\[a-zA-Z]+", lambda found: shorthands.get(found[0], found[0]), body)
    formulas = []
    at = 0
    while opening := _OPENING.search(body, at):
        at = opening.end()
        closer = rf"\end{{{opening[1]}}}" if opening[1] else _CLOSING.get(opening[0])
        if closer and (end := body.find(closer, at, at + _LONGEST)) >= 0:
            keeps_environment = opening[1] and re.match(_MULTILINE, opening[1])
            formulas.append(
                opening[0] + body[at:end] + closer if keeps_environment else body[at:end]
            )
            at = end + len(closer)
    return Document(formulas, macros)
