"""A prepared set of handwriting on disk: strokes and tokens, but no pictures."""

from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from mathsight.imaging.strokes import Trace
from mathsight.preparation.store import opened, write_set

FORMAT = 2
KIND = "handwriting"
NO_INK: Trace = np.zeros((0, 3), np.float32)
_UNITS = np.array([256, 256, 1], np.float32)


class Written(NamedTuple):
    """Tokens and the strokes of each, in ems, with y growing downward."""

    tokens: list[str]
    traces: list[Trace]


@dataclass
class HandSet:
    """Handwritten formulas, and what is needed to write more."""

    written: list[Written]
    unwritten: list[list[str]]
    """The tokens of formulas that are composed from `symbols` when they are drawn."""
    symbols: Written
    """Single symbols at their size on the main line, each centred on zero."""
    centres: dict[str, float]
    """The y of each symbol's middle, where that of the baseline is zero."""

    def save(self, folder: Path, report: dict[str, Any]) -> None:
        """Write the set, with the report of its making."""
        inked = [self.symbols, *self.written]
        formulas = [*(formula.tokens for formula in inked), *self.unwritten]
        ids: dict[str, int] = {}
        tokens = [ids.setdefault(token, len(ids)) for formula in formulas for token in formula]
        traces = [trace for formula in inked for trace in formula.traces]
        points = np.rint(np.concatenate(traces) * _UNITS).astype(np.int32)
        arrays = {
            "tokens": np.array(tokens, np.uint16),
            "token_counts": np.array([len(formula) for formula in formulas], np.int32),
            "point_counts": np.array([len(trace) for trace in traces], np.int32),
            "moves": np.diff(points.T, prepend=np.int32(0)),
        }
        manifest = {"format": FORMAT, "kind": KIND, "report": report, "written": len(self.written)}
        write_set(folder, manifest | {"centres": self.centres, "vocabulary": list(ids)}, arrays)

    @classmethod
    def load(cls, folder: Path) -> HandSet:
        """Read a set that `save` wrote."""
        with opened(folder) as (manifest, arrays):
            tokens = (manifest["vocabulary"][number] for number in arrays["tokens"].tolist())
            formulas = [list(islice(tokens, count)) for count in arrays["token_counts"].tolist()]
            points = np.ascontiguousarray(arrays["moves"].cumsum(axis=1).T / _UNITS, np.float32)
            traces = iter(np.split(points, arrays["point_counts"].cumsum()[:-1]))
            inked = 1 + manifest["written"]
            symbols, *written = (Written(f, list(islice(traces, len(f)))) for f in formulas[:inked])
            return cls(written, formulas[inked:], symbols, manifest["centres"])
