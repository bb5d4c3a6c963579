"""The `mathsight` command. Each subcommand imports what only it needs when it runs."""

import io
import sys

import typer

from mathsight.cli.batch import batch
from mathsight.cli.evaluate import evaluate
from mathsight.cli.prepare import prepare
from mathsight.cli.read import read
from mathsight.cli.render import render
from mathsight.cli.serve import serve
from mathsight.cli.terminal import complain
from mathsight.cli.train import train
from mathsight.cli.watch import watch
from mathsight.errors import MathsightError
from mathsight.recognition.workers import allow_large_images

app = typer.Typer(
    help="Turn pictures of formulas into LaTeX, offline.",
    no_args_is_help=True,
    pretty_exceptions_enable=False,
)
for command in (read, watch, render, serve, batch, evaluate, prepare, train):
    app.command()(command)


def main() -> None:
    """Run the command line, turning each expected failure into one line on stderr."""
    allow_large_images()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    try:
        app(prog_name="mathsight")
    except (MathsightError, OSError) as error:
        complain(str(error))
        sys.exit(1)
