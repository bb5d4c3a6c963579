"""Typesetting many formulas in one TeX run, where a bad formula costs only itself."""

import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from mathsight.errors import SetupError
from mathsight.typesetting.dvi import Page, read_pages
from mathsight.typesetting.fonts import POINT, has_outlines

SECONDS_PER_RUN = 10.0
SECONDS_PER_FORMULA = 0.02
_FARTHEST = 2400 * POINT

# Commands that reach files, make other commands out of text, or outlast their formula.
_FORBIDDEN = re.compile(
    r"""\^\^|\\(?:input|include\w*|InputIfFileExists|IfFileExists|open(?:in|out)|read(?:line)?
    |write|immediate|csname|catcode|scantokens|makeatletter|ExplSyntaxOn|UseName|ExpandArgs
    |[gx]def|global\w*|aftergroup|shipout|output|end(?:input|linechar)|stop|dump|font|newfont
    |usepackage|verbatiminput|(?:batch|scroll|errorstop|interaction)mode|pdf[a-z]+|message
    |typeout|lowercase|uppercase|let|futurelet|e?def|(?:re)?new(?:command|environment)
    |providecommand|tracing[a-z]+|logging[a-z]+|show[a-z]*|formula[a-z]+)(?![a-zA-Z])""",
    re.VERBOSE,
)
# \begin{x} runs \x, so its name must be plain text and no forbidden command.
_ENVIRONMENT = re.compile(r"\\(?:begin|end)(?![a-zA-Z])\s*(?:\{([a-zA-Z* ]+)\})?")
_ENVIRONMENTS = re.compile(
    r"array|subarray|tabular|picture|[pbBvV]?matrix|smallmatrix|cases|aligned(at)?|gathered|split"
)
_MACROS = r"""
\newbox\formulabox
\makeatletter % amsmath's nested accents leave a length behind that hides the next one's error.
\def\formulareset{\global\let\macc@kerna\@undefined}
\makeatother
\def\formulastart#1{\formulareset\count0=#1
  \message{^^J@#1:\the\currentgrouplevel:\the\currentiflevel^^J}}
\def\formulaend{\shipout\hbox{\ifdim\wd\formulabox>\formulawidth
  \hbox to\formulawidth{\unhbox\formulabox}\else\box\formulabox\fi}}
\nofiles \hbadness=10000 \hfuzz=\maxdimen \errorcontextlines=0
"""
_STARTED = re.compile(r"^@(\d+):(\d+:\d+)$|^! (.*)", re.MULTILINE)


class Typeset(NamedTuple):
    """What TeX drew, if anything, and its first complaint, if any."""

    page: Page | None
    error: str = ""


def require_tex() -> None:
    """Raise `SetupError` unless TeX's programs are installed."""
    for program in ("latex", "dvicopy", "kpsewhich"):
        if not shutil.which(program):
            raise SetupError(f"this needs TeX Live, but `{program}` is not on the PATH")


def typeset(formulas: Sequence[str], preamble: str, line_width: float = 16000) -> list[Typeset]:
    """Set each formula in display style, squeezed as TeX would if wider than `line_width` pt."""
    require_tex()
    results = [Typeset(None, _objection(formula)) for formula in formulas]
    pending = [index for index, result in enumerate(results) if not result.error]
    header = f"{preamble}{_MACROS}\\def\\formulawidth{{{line_width}pt}}\\begin{{document}}\n"
    queue = [pending] if pending else []
    while queue:
        batch = queue.pop()
        done, culprit = _run(header, [formulas[index] for index in batch])
        for position, result in done.items():
            results[batch[position]] = result
        before = [index for position, index in enumerate(batch[:culprit]) if position not in done]
        queue += filter(None, [before, batch[culprit + 1 :]])
    return results


def _objection(formula: str) -> str:
    """Why a formula may not be given to TeX at all."""
    if found := _FORBIDDEN.search(formula):
        return f"{found[0]} is not allowed"
    for found in _ENVIRONMENT.finditer(formula):
        if not _ENVIRONMENTS.fullmatch((found[1] or "").replace(" ", "")):
            return f"{found[0]} is not allowed"
    depth = 0
    for piece in re.findall(r"\\.|[{}%]", formula):
        depth += (piece == "{") - (piece == "}")
        if depth < 0 or piece == "%":
            return "a comment sign" if piece == "%" else "unbalanced braces"
    return "unbalanced braces" if depth else ""


def _run(header: str, formulas: list[str]) -> tuple[dict[int, Typeset], int]:
    """Run TeX once. Return the results that can be trusted, and the last formula it began well."""
    body = "".join(
        f"\\formulastart{{{number}}}\\setbox\\formulabox\\hbox{{$\\displaystyle\n"
        f"{' '.join(formula.split())} \\relax\n$}}\\formulaend\n\n"
        for number, formula in enumerate(formulas)
    )
    with tempfile.TemporaryDirectory(prefix="mathsight-") as name:
        folder = Path(name)
        source = f"{header}{body}\\formulastart{{{len(formulas)}}}\\end{{document}}\n"
        (folder / "run.tex").write_text(source, encoding="utf-8")
        log, finished = _call(
            ["latex", "-no-shell-escape", "-interaction=nonstopmode", "run.tex"],
            folder,
            SECONDS_PER_RUN + SECONDS_PER_FORMULA * len(formulas),
        )
        errors, last = _read_log(log)
        pages: dict[int, Page] = {}
        if finished and (folder / "run.dvi").exists():
            # dvicopy replaces the characters of virtual fonts by real ones.
            _call(["dvicopy", "run.dvi", "flat.dvi"], folder, None)
            pages = dict(read_pages((folder / "flat.dvi").read_bytes()))
    if last < 0 or -1 in errors:
        raise SetupError(f"TeX cannot start: {errors.get(-1, 'it timed out')}")
    done = {n: _drawable(pages[n], errors.get(n, "")) for n in range(last) if n in pages}
    if finished:
        done |= {n: Typeset(None, errors.get(n, "no output")) for n in range(last) if n not in done}
    if last < len(formulas):
        done[last] = Typeset(None, errors.get(last, "TeX did not finish it"))
    return done, min(last, len(formulas) - 1)


def _drawable(page: Page, error: str) -> Typeset:
    """Withhold a page that could not be drawn."""
    for (font, size, code), x, y, _ in page:
        if font and not has_outlines(font):
            return Typeset(None, error or f"the font {font} has no outlines")
        if max(x, -x, y, -y, size, code) > _FARTHEST:
            return Typeset(None, error or "too large")
    return Typeset(page, error)


def _call(command: list[str], folder: Path, seconds: float | None) -> tuple[str, bool]:
    """What a program printed, and whether it ended in time."""
    guards = {"openin_any": "p", "openout_any": "p", "MKTEXTFM": "0", "MKTEXMF": "0"}
    try:
        output = subprocess.run(
            command,
            cwd=folder,
            env=os.environ | guards,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=seconds,
            check=False,
        ).stdout
    except subprocess.TimeoutExpired as late:
        return (late.stdout or b"").decode("latin-1"), False
    return output.decode("latin-1"), True


def _read_log(log: str) -> tuple[dict[int, str], int]:
    """Each formula's first error, and the last formula that began with no group left open."""
    errors: dict[int, str] = {}
    last = -1
    for number, levels, error in _STARTED.findall(log):
        if error:
            errors.setdefault(last, error)
        elif levels == "0:0" and int(number) == last + 1:
            last += 1
        else:
            break
    return errors, last
