"""Files that the commands write. None is ever overwritten or shortened."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from mathsight.errors import DataError


class Progress(NamedTuple):
    """What a file of lines already holds."""

    lines: int = 0
    extra_bytes: int = 0
    """The length of a last line that was cut short."""
    has_failures: bool = False


def refuse_existing(path: Path) -> None:
    """Raise `DataError` if writing `path` would replace something."""
    if path.exists():
        raise DataError(f"{path}: already exists; name another file, or delete it")


def write_new(path: Path, content: bytes) -> None:
    """Create a file, and leave none if it cannot be written whole."""
    refuse_existing(path)
    file = path.open("xb")
    try:
        with file:
            file.write(content)
    except BaseException:
        path.unlink()
        raise


def find_progress(
    path: Path, total: int, line_at: Callable[[int], bytes], is_failure: Callable[[bytes], bool]
) -> Progress:
    """How far an earlier run of the same command got.

    Reading is repeatable, so a file is that run's if its first and last lines come out the same.
    """
    if not path.is_file():
        return Progress()
    foreign = DataError(f"{path}: exists, and is not this command's output; name another file")
    with path.open("rb") as file:
        first = line_at(0)
        if not first.startswith(file.read(len(first))):
            raise foreign
        file.seek(0)
        lines, last, cut, failed = 0, first, b"", False
        for line in file:
            if line.endswith(b"\n"):
                lines, last, failed = lines + 1, line, failed or is_failure(line)
            else:
                cut = line
    if lines + bool(cut) > total or (lines > 1 and last != line_at(lines - 1)):
        raise foreign
    if cut and not line_at(lines).startswith(cut):
        raise foreign
    return Progress(lines, len(cut), failed)
