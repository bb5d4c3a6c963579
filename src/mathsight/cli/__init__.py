"""The `mathsight` command. Each subcommand imports what only it needs when it runs."""

import sys
import warnings

import typer
from PIL import Image

from mathsight.cli.evaluate import evaluate
from mathsight.cli.prepare import prepare
from mathsight.cli.read import read
from mathsight.cli.terminal import complain
from mathsight.cli.train import train
from mathsight.errors import MathsightError

app = typer.Typer(
    help="Turn pictures of formulas into LaTeX, offline.",
    no_args_is_help=True,
    pretty_exceptions_enable=False,
)
for command in (read, evaluate, prepare, train):
    app.command()(command)


def main() -> None:
    """Run the command line, turning each expected failure into one line on stderr."""
    # Our own, lower limit refuses such images with a clearer message.
    warnings.simplefilter("ignore", Image.DecompressionBombWarning)
    try:
        app(prog_name="mathsight")
    except (MathsightError, OSError) as error:
        complain(str(error))
        sys.exit(1)
