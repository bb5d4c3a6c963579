"""A prepared set on disk: tokens, placed glyphs and one atlas of bitmaps, but no pictures."""

import json
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mathsight.errors import DataError

FORMAT, NEWEST_FORMAT = 1, 2
"""That of a typeset set, and that of a set of handwriting."""
EM = 64
"""Pixels to the em in the atlas and in positions."""

type Array = NDArray[Any]
_MANIFEST, _ARRAYS = "set.json", "formulas.npz"


@dataclass
class PreparedSet:
    """Formulas laid end to end. A mark is a glyph or a rule, placed by its top left corner."""

    vocabulary: list[str]
    token_counts: Array
    tokens: Array
    mark_counts: Array
    shapes: Array
    xs: Array
    ys: Array
    owners: Array
    """For each mark, the index in its formula of the token that drew it, or -1."""
    shape_sizes: Array
    """Height and width of each bitmap in `atlas`."""
    atlas: Array

    def bitmaps(self) -> list[Array]:
        """The atlas, cut into one bitmap for each shape."""
        pieces = np.split(self.atlas, np.cumsum(self.shape_sizes.prod(axis=1))[:-1])
        return [piece.reshape(size) for piece, size in zip(pieces, self.shape_sizes, strict=True)]

    def save(self, folder: Path, report: dict[str, Any]) -> None:
        """Write the set, with the report of its making."""
        arrays = {field.name: getattr(self, field.name) for field in fields(self)[1:]}
        for name in ("xs", "ys", "owners"):
            arrays[name] = np.diff(arrays[name], prepend=np.int16(0))
        write_set(
            folder, {"format": FORMAT, "report": report, "vocabulary": self.vocabulary}, arrays
        )

    @classmethod
    def load(cls, folder: Path) -> PreparedSet:
        """Read a set that `save` wrote."""
        with opened(folder) as (manifest, stored):
            arrays = dict(stored)
            for name in ("xs", "ys", "owners"):
                arrays[name] = np.cumsum(arrays[name], dtype=np.int16)
            return cls(manifest["vocabulary"], **arrays)


def write_set(folder: Path, manifest: dict[str, Any], arrays: dict[str, Any]) -> None:
    """Write the two files of a set of either kind."""
    folder.mkdir(parents=True, exist_ok=True)
    np.savez_compressed(folder / _ARRAYS, **arrays)
    (folder / _MANIFEST).write_text(json.dumps(manifest, indent=1), encoding="utf-8")


@contextmanager
def opened(folder: Path) -> Iterator[tuple[dict[str, Any], Mapping[str, Array]]]:
    """A set's manifest and arrays. What is amiss in them raises `DataError`."""
    try:
        manifest = json.loads((folder / _MANIFEST).read_text(encoding="utf-8"))
        if manifest["format"] > NEWEST_FORMAT:
            raise DataError(f"{folder}: prepared by a newer mathsight; upgrade to use it")
        with np.load(folder / _ARRAYS) as arrays:
            yield manifest, arrays
    except (OSError, ValueError, KeyError, zipfile.BadZipFile) as error:
        raise DataError(f"{folder}: not a prepared set ({error})") from error
