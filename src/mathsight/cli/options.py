"""The options that several commands share."""

import os
from typing import Annotated

import typer

from mathsight.formats import Format
from mathsight.recognition.model import PROVIDER_VARIABLE


def _pass_on(provider: str | None) -> None:
    """The environment takes the choice to every process that loads a model."""
    if provider:
        os.environ[PROVIDER_VARIABLE] = provider


Provider = Annotated[
    str | None,
    typer.Option(
        callback=_pass_on, help="An ONNX Runtime provider, such as cuda.", show_default="cpu"
    ),
]
Json = Annotated[
    bool, typer.Option("--json", help="Write an object a line, with confidence and token boxes.")
]
As = Annotated[Format, typer.Option("--format", help="How to write each answer.")]
ModelName = Annotated[
    str, typer.Option("--model", help="'printed', 'handwritten', or a model folder.")
]
Copy = Annotated[bool, typer.Option("--copy", help="Put the answer on the clipboard.")]
Preview = Annotated[
    bool, typer.Option("--preview", help="Show the input above the answer, with doubts marked.")
]
Jobs = Annotated[
    int | None, typer.Option(min=1, help="Processes that read.", show_default="one a core, up to 8")
]
