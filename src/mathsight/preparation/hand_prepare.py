"""The steps of `mathsight prepare` for handwriting."""

import logging
from collections import Counter
from concurrent.futures import Executor
from functools import partial
from pathlib import Path

from mathsight.errors import ImageError, LatexError
from mathsight.imaging import inkml
from mathsight.preparation.annotations import read_written
from mathsight.preparation.cleaning import likeness
from mathsight.preparation.hand_store import HandSet, Written
from mathsight.preparation.hand_symbols import (
    Metrics,
    in_ems,
    read_symbols,
    symbols_of,
    typeset_metrics,
)
from mathsight.preparation.needs import needs
from mathsight.preparation.plain import by_hand

_log = logging.getLogger(__name__)


def plain_parts(formulas: list[str]) -> list[str]:
    """What a hand would write of formulas, all as tab-separated tokens."""
    return ["\t".join(part) for formula in formulas for part in by_hand(formula.split("\t"))]


def gather(
    files: list[Path],
    hands: list[Path],
    formulas: list[str],
    held_out: set[str],
    pool: Executor,
    dropped: Counter[str],
) -> HandSet:
    """The handwriting in `files`, and the `formulas` that its symbols and those of `hands` suit."""
    metrics = typeset_metrics()
    paths = [path for path in dict.fromkeys(files + hands) if inkml.has_suffix(path)]
    read, wanted = {}, set(files)
    outcomes = pool.map(partial(_read, metrics=metrics), paths, chunksize=200)
    for path, outcome in zip(paths, outcomes, strict=True):
        if isinstance(outcome, str):
            _log.warning("skipped %s: %s", path, outcome)
            dropped["unusable InkML"] += 1
        elif likeness("\t".join(outcome.tokens)) in held_out and path in wanted:
            dropped["held out"] += 1
        else:
            read[path] = outcome
    symbols = [s for formula in read.values() for s in symbols_of(formula)]
    written = {token for token, _ in symbols}
    for path in hands:
        if not inkml.has_suffix(path):
            # A letter drawn alone, with a mouse, is the poorer example.
            found = read_symbols(path, metrics)
            symbols += [s for s in found if not (s[0].isalpha() and s[0] in written)]
    bank = Written([token for token, _ in symbols], [trace for _, trace in symbols])
    known = set(bank.tokens)
    unwritten = [tokens for line in formulas if needs(tokens := line.split("\t")) <= known]
    dropped["no handwritten symbol"] += len(formulas) - len(unwritten)
    centres = {token: metrics[token].centre for token in sorted(known & metrics.keys())}
    return HandSet([read[path] for path in files if path in read], unwritten, bank, centres)


def _read(path: Path, metrics: dict[str, Metrics]) -> Written | str:
    try:
        return in_ems(read_written(path), metrics)
    except (ImageError, LatexError) as error:
        return str(error)
