"""What the commands write to stderr: complaints and progress."""

import sys
from collections.abc import Iterable
from typing import TypeVar

Item = TypeVar("Item")


def complain(message: str) -> None:
    """Write one line, with any control character in a file's name made visible."""
    visible = "".join(c if c.isprintable() else ascii(c)[1:-1] for c in message)
    print(f"mathsight: {visible}", file=sys.stderr)


def track(items: Iterable[Item], description: str, total: int) -> Iterable[Item]:
    """Show a progress bar while iterating, if someone is watching."""
    if not sys.stderr.isatty():
        return items
    from rich import console, progress

    return progress.track(
        items, description, total, console=console.Console(stderr=True), transient=True
    )
