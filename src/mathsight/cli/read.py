"""`mathsight read`."""

import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Annotated

import typer

from mathsight.cli import clipboard, options, output
from mathsight.cli.preview import show
from mathsight.cli.rows import Layout
from mathsight.cli.terminal import track
from mathsight.errors import ImageError
from mathsight.formats import Format
from mathsight.formats.word import to_docx
from mathsight.imaging.loading import ImageSource, images_in
from mathsight.imaging.region import parse_box
from mathsight.recognition.reader import shared_reader
from mathsight.recognition.workers import Job, Row, default_jobs, in_order

_LONG = 40
"""From this many images, more processes and a progress bar are worth starting."""


def read(
    sources: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="FILE|FOLDER|-...", help="Images, PDFs, InkML, folders, or - for stdin."
        ),
    ] = None,
    as_json: options.Json = False,
    format: options.As = Format.LATEX,
    model: options.ModelName = "printed",
    pasted: Annotated[bool, typer.Option("--clipboard", help="Read the copied image.")] = False,
    copy: options.Copy = False,
    preview: options.Preview = False,
    page: Annotated[int | None, typer.Option(min=1, help="The page of a PDF or TIFF.")] = None,
    box: Annotated[
        str | None,
        typer.Option(
            metavar="X0,Y0,X1,Y1",
            help="Read only this region: pixels, or a PDF's points, from the top left.",
        ),
    ] = None,
    file: Annotated[
        Path | None,
        typer.Option("--output", help="Write to a new file, or go on with an unfinished one."),
    ] = None,
    jobs: options.Jobs = None,
    provider: options.Provider = None,
) -> None:
    """Print the LaTeX of each image, one line each."""
    as_document = format == Format.DOCX and not as_json
    if not sources and not pasted:
        raise typer.BadParameter("name a file or a folder, or give --clipboard")
    if format == Format.DOCX and (copy or (as_document and not file and sys.stdout.isatty())):
        raise typer.BadParameter("a Word document goes to a file: give --output, not --copy")
    by_hand = shared_reader(model).model.manifest.handwriting
    region = parse_box(box) if box else None
    work = list(_gather(sources or [], pasted, by_hand))
    layout = Layout(Format.LATEX if as_document else format, as_json)

    def job(number: int) -> Job:
        item = work[number]
        name, source = (item, item) if isinstance(item, str) else item
        return Job(name, source, model, page, region)

    progress = output.Progress()
    if file and as_document:
        output.refuse_existing(file)
    elif file:
        progress = output.find_progress(
            file, len(work), lambda n: _encoded(layout.row(job(n))), layout.is_failure
        )
    left = range(progress.lines, len(work))
    failed, answers = progress.has_failures, []

    def rows() -> Iterator[Row]:
        nonlocal failed
        is_long = len(left) >= _LONG
        done = in_order(
            layout.row, map(job, left), jobs or (default_jobs() if is_long else 1), model
        )
        for row in track(done, "Reading", len(left)) if is_long and not preview else done:
            if row.result and preview:
                show(row.result)
            yield row
            layout.warn(row)
            failed = failed or not row.result
            if row.result and copy:
                answers.append(row.result.to(format))

    if as_document:
        _write_document(rows(), file)
    elif file:
        _append(rows(), file, progress.extra_bytes)
    else:
        for row in rows():
            if row.line:
                print(row.line, flush=True)
    if answers:
        clipboard.copy_text("\n".join(answers))
    raise typer.Exit(int(failed))


def _gather(
    sources: list[str], pasted: bool, by_hand: bool
) -> Iterator[str | tuple[str, ImageSource]]:
    """Each path, or name and image. A folder without images stays, to be reported in its turn."""
    if pasted:
        if not (image := clipboard.paste_image()):
            raise ImageError("the clipboard holds no image")
        yield "clipboard", image
    for source in sources:
        if source == "-":
            yield source, sys.stdin.buffer.read()
            continue
        inside = images_in(Path(source), by_hand) if Path(source).is_dir() else []
        yield from inside or [source]


def _encoded(row: Row) -> bytes:
    return f"{row.line}\n".encode()


def _append(rows: Iterable[Row], file: Path, written: int) -> None:
    """Add the rows, less the start of the first, which is already `written`."""
    with file.open("ab") as stream:
        for row in rows:
            stream.write(_encoded(row)[written:])
            stream.flush()
            written = 0


def _write_document(rows: Iterable[Row], file: Path | None) -> None:
    if formulas := [row.line for row in rows if row.result]:
        document = to_docx(formulas)
        if file:
            output.write_new(file, document)
        else:
            sys.stdout.buffer.write(document)
