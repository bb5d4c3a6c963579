"""`mathsight watch`."""

import os
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer
from PIL import Image

from mathsight.cli import clipboard, options
from mathsight.cli.preview import show
from mathsight.cli.rows import Layout
from mathsight.cli.terminal import complain
from mathsight.errors import ImageError
from mathsight.formats import Format
from mathsight.imaging.loading import ImageSource, images_in
from mathsight.recognition.reader import shared_reader
from mathsight.recognition.workers import Job

_SECONDS, _MOST_LOAD = 0.25, 0.15


def watch(
    folder: Annotated[
        Path | None,
        typer.Argument(exists=True, file_okay=False, help="Watch this, not the clipboard."),
    ] = None,
    as_json: options.Json = False,
    format: options.As = Format.LATEX,
    model: options.ModelName = "printed",
    copy: options.Copy = False,
    preview: options.Preview = False,
) -> None:
    """Read each newly copied image, or each new image in a folder, until Ctrl+C."""
    if format == Format.DOCX and (copy or not as_json):
        raise typer.BadParameter("a Word document goes to a file: use `mathsight read --output`")
    by_hand = shared_reader(model).model.manifest.handwriting
    layout = Layout(format, as_json)
    arrivals = _saved(folder, by_hand, _states(folder, by_hand)) if folder else _copied(_pasted())
    complain(f"watching {folder or 'the clipboard'}; Ctrl+C stops")
    with suppress(KeyboardInterrupt):
        for name, source in arrivals:
            row = layout.row(Job(name, source, model))
            if row.result and copy:
                clipboard.copy_text(row.result.to(format))
            if row.result and preview:
                show(row.result)
            if row.line:
                print(row.line, flush=True)
            layout.warn(row)


def _pasted() -> Image.Image | None:
    with suppress(ImageError):
        return clipboard.paste_image()
    return None


def _copied(last: Image.Image | None) -> Iterator[tuple[str, ImageSource]]:
    pause = _SECONDS
    while True:
        time.sleep(pause)
        start, image = time.process_time(), _pasted()
        is_new = image != last
        # The only way to ask is to decode the image, so a large one is asked for less often.
        pause = max(_SECONDS, (time.process_time() - start) / _MOST_LOAD)
        if image and is_new:
            yield "clipboard", image
        last = image


def _states(folder: Path, by_hand: bool) -> dict[str, tuple[int, int]]:
    """The size and time of each image that has any content."""
    states = {}
    for name in images_in(folder, by_hand):
        with suppress(FileNotFoundError):
            if (status := os.stat(name)).st_size:
                states[name] = status.st_size, status.st_mtime_ns
    return states


def _saved(
    folder: Path, by_hand: bool, done: dict[str, tuple[int, int]]
) -> Iterator[tuple[str, ImageSource]]:
    """New and rewritten images, each once it has stopped changing."""
    before = done.copy()
    while True:
        time.sleep(_SECONDS)
        now = _states(folder, by_hand)
        for name, state in now.items():
            if state == before.get(name) != done.get(name):
                done[name] = state
                yield name, name
        before = now
