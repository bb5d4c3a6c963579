"""Text files that users supply, and the `labels.tsv` format."""

import csv
from pathlib import Path

from mathsight.errors import DataError

LABELS_FILE = "labels.tsv"


def read_text(path: Path) -> str:
    """Read a UTF-8 file, or say why that cannot be done."""
    try:
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise DataError(f"{path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise DataError(f"{path}: not UTF-8 text; save it as UTF-8") from error


def read_labels(path: Path) -> dict[str, str]:
    """Read `name<TAB>formula` lines from a file, or from the `labels.tsv` of a folder."""
    path = path / LABELS_FILE if path.is_dir() else path
    labels: dict[str, str] = {}
    for number, line in enumerate(read_text(path).split("\n"), 1):
        if not line.strip():
            continue
        if len(line) > csv.field_size_limit():
            raise DataError(f"{path}, line {number}: too long for a formula")
        # Line by line, so that a formula's stray quote cannot swallow the lines after it.
        name, *cells = (cell.strip() for cell in next(csv.reader([line], delimiter="\t")))
        if not cells or any(cells[1:]) or not Path(name).suffix:
            raise DataError(
                f"{path}, line {number}: expected only a file name, a tab and a formula"
            )
        if name in labels:
            raise DataError(f"{path}, line {number}: {name} is listed twice")
        labels[name] = cells[0]
    return labels
