"""`mathsight train`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from mathsight.errors import needs_extra

_PROGRESS = "step {step}, {samples:,} samples, loss {loss:.3f}, token error {token_error:.2%}"


def train(
    recipe: Annotated[Path, typer.Argument(help="A TOML recipe; see docs/training.md.")],
) -> None:
    """Train a model, resuming from its checkpoint if there is one. Needs the extra 'train'."""
    from rich.console import Console
    from rich.progress import Progress

    with needs_extra("train", "training"):
        from mathsight.training import loop
        from mathsight.training.recipe import load_recipe

    plan = load_recipe(recipe)
    watched = sys.stderr.isatty()
    with Progress(console=Console(stderr=True), disable=not watched) as progress:
        bar = progress.add_task("Training", total=plan.steps, visible=False)

        def report(step: int, figures: dict[str, float]) -> None:
            line = _PROGRESS.format(step=step, **figures)
            progress.update(bar, completed=step, description=line, visible=True)
            if not watched:
                print(line, file=sys.stderr, flush=True)

        if folder := loop.train(plan, report):
            print(folder)
