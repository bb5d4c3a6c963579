"""`mathsight render`."""

import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

from mathsight.cli.output import write_new
from mathsight.formats import picture
from mathsight.formats.pasted import MAX_CHARACTERS


def render(
    latex: Annotated[str, typer.Argument(help="A formula, or - to take it from stdin.")],
    output: Annotated[
        Path | None, typer.Option(help="A new .png or .svg file.", show_default="stdout")
    ] = None,
    kind: Annotated[
        Literal["png", "svg"] | None,
        typer.Option("--format", show_default="the file's suffix, or else svg"),
    ] = None,
    size: Annotated[float, typer.Option(min=4, max=1000, help="Pixels to the em.")] = 48,
) -> None:
    """Draw a formula as PNG or SVG, without TeX. Needs the extra 'all'."""
    suffix = output.suffix.lower() if output else ".svg"
    if not kind and suffix not in (".png", ".svg"):
        raise typer.BadParameter("name a .png or .svg file, or give --format")
    if kind == "png" and not output and sys.stdout.isatty():
        raise typer.BadParameter("a PNG goes to a file: give --output")
    if latex == "-":
        latex = sys.stdin.buffer.read(4 * MAX_CHARACTERS + 1).decode("utf-8-sig", "replace")
    drawn = picture.render(latex, kind or ("png" if suffix == ".png" else "svg"), size)
    if output:
        write_new(output, drawn)
    else:
        sys.stdout.buffer.write(drawn)
