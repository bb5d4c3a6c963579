"""What the commands write to stderr: complaints and progress."""

import sys
from collections.abc import Iterable


def complain(message: str) -> None:
    """Write one line, with any control character in a file's name made visible."""
    visible = "".join(c if c.isprintable() else ascii(c)[1:-1] for c in message)
    print(f"mathsight: {visible}", file=sys.stderr)


def track[Item](items: Iterable[Item], description: str, total: int) -> Iterable[Item]:
    """Show a progress bar while iterating, if someone is watching."""
    if not sys.stderr.isatty():
        yield from items
        return
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    # Rich prints what it redirects above the bar, on stderr, so a pipe must keep its stdout.
    with Progress(
        *Progress.get_default_columns(),
        MofNCompleteColumn(),
        console=Console(stderr=True, soft_wrap=True),
        transient=True,
        redirect_stdout=sys.stdout.isatty(),
    ) as progress:
        yield from progress.track(items, total, description=description)
