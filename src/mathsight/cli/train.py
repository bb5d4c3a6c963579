"""`mathsight train`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from mathsight.errors import SetupError


def train(
    recipe: Annotated[Path, typer.Argument(help="A TOML recipe; see docs/training.md.")],
) -> None:
    """Train a model, resuming if the recipe's output holds a checkpoint. Needs the extra 'train'."""
    from rich.console import Console
    from rich.progress import Progress

    try:
        from mathsight.training import loop
        from mathsight.training.recipe import load_recipe
    except ModuleNotFoundError as error:
        raise SetupError(
            f"training needs {error.name}: install mathsight with its extra, pip install '.[train]'"
        ) from error

    plan = load_recipe(recipe)
    watched = sys.stderr.isatty()
    with Progress(console=Console(stderr=True), disable=not watched) as progress:
        bar = progress.add_task("Training", total=plan.steps, visible=False)

        def report(step: int, figures: dict[str, float]) -> None:
            line = f"step {step}, {figures['samples']:,} samples, loss {figures['loss']:.3f}, token error {figures['token_error']:.2%}"
            progress.update(bar, completed=step, description=line, visible=True)
            if not watched:
                print(line, file=sys.stderr, flush=True)

        if folder := loop.train(plan, report):
            print(folder)
