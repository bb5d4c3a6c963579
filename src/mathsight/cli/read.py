"""`mathsight read`."""

import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from mathsight.cli.terminal import complain
from mathsight.errors import ImageError
from mathsight.imaging.loading import SUFFIXES
from mathsight.latex.spacing import SPACE_TOKENS
from mathsight.recognition.reader import Reader
from mathsight.recognition.result import Result


def read(
    sources: Annotated[
        list[str],
        typer.Argument(
            metavar="FILE|FOLDER|-...", help="Images, folders of images, or - for stdin."
        ),
    ],
    as_json: Annotated[
        bool,
        typer.Option("--json", help="Write an object a line, with confidence and token boxes."),
    ] = False,
    model: Annotated[str, typer.Option(help="'printed', or a model folder.")] = "printed",
) -> None:
    """Print the LaTeX of each image, one line each."""
    reader = Reader(model)
    failed = False
    for source in _expand(sources):
        try:
            if Path(source).is_dir():
                raise ImageError("the folder holds no images")
            result = reader.read(sys.stdin.buffer.read() if source == "-" else source)
        except ImageError as error:
            failed = True
            complain(f"{source}: {error}")
            if as_json:
                print(json.dumps({"source": source, "error": str(error)}), flush=True)
            continue
        print(
            json.dumps({"source": source} | result.to_dict()) if as_json else result.latex,
            flush=True,
        )
        if result.is_doubtful and not as_json:
            complain(f"{source}: {_doubt(result)}")
    raise typer.Exit(int(failed))


def _expand(sources: list[str]) -> Iterator[str]:
    """Replace each folder by its images, in order of name. One without images stays."""
    for source in sources:
        inside = Path(source).iterdir() if source != "-" and Path(source).is_dir() else ()
        images = (p for p in inside if p.suffix.lower() in SUFFIXES and not p.name.startswith("."))
        yield from sorted(map(str, images)) or [source]


def _doubt(result: Result) -> str:
    weakest = sorted(result.tokens, key=lambda token: token.probability)
    symbols = dict.fromkeys(
        t.text for t in weakest if t.probability < 0.8 and t.text not in SPACE_TOKENS
    )
    check = f"check {'  '.join(list(symbols)[:4])}" if symbols else "check that nothing is missing"
    return f"unsure ({result.confidence:.0%}); {check}"
