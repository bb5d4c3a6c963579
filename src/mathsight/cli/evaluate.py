"""`mathsight evaluate`."""

import json
import os
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from mathsight.cli import options
from mathsight.cli.terminal import track
from mathsight.errors import DataError
from mathsight.labels import read_labels
from mathsight.recognition.model import Manifest, model_folder


def evaluate(
    folder: Annotated[Path, typer.Argument(help="Images and their labels.tsv, or InkML files.")],
    model: options.ModelName = "printed",
    predictions: Annotated[
        Path | None, typer.Option(help="Score these 'name<TAB>formula' lines instead of a model.")
    ] = None,
    scale: Annotated[
        float,
        typer.Option(min=0.05, max=8, help="Resize images first; 0.5 makes IM2LATEX 100 dpi."),
    ] = 1.0,
    limit: Annotated[
        int | None, typer.Option(min=1, help="Use only the first so many labels.")
    ] = None,
    report: Annotated[
        Path | None, typer.Option(help="Write an HTML report of the errors here.")
    ] = None,
    as_json: Annotated[
        bool, typer.Option("--json", help="Write the scores as one object.")
    ] = False,
    jobs: Annotated[
        int, typer.Option(min=1, help="Processes that read.", show_default="all cores")
    ] = os.process_cpu_count() or 1,
) -> None:
    """Score a model, or anyone's predictions, on a labelled folder. Needs TeX."""
    from mathsight.evaluation.answers import answer, find_labels, load_input
    from mathsight.evaluation.report import SCORE_NAMES, render_report
    from mathsight.evaluation.scoring import judge, summarise
    from mathsight.typesetting.tex import require_tex

    require_tex()
    labels = {name: label for name, label in list(find_labels(folder).items())[:limit] if label}
    if not labels:
        raise DataError(f"{folder}: no labels to score")
    folder = folder if folder.is_dir() else folder.parent
    if predictions:
        answers = read_labels(predictions)
        if labels.keys().isdisjoint(answers):
            raise DataError(f"{predictions}: none of its names is among the labels")
    else:
        with ProcessPoolExecutor(jobs) as pool:
            read = pool.map(
                partial(answer, model=model, scale=scale),
                [folder / n for n in labels],
                chunksize=16,
            )
            answers = dict(zip(labels, track(read, "Reading", len(labels)), strict=True))
    verdicts = list(track(judge(labels, answers), "Scoring", len(labels)))
    summary = summarise(verdicts, Manifest.load(model_folder(model)).handwriting)
    if as_json:
        print(json.dumps(summary))
    else:
        for key, name in SCORE_NAMES.items():
            if summary[key] is not None:
                print(f"{name:<28}{summary[key]:>7}")
    if report:
        page = render_report(
            summary,
            verdicts,
            lambda name: load_input(folder / name, scale) if (folder / name).exists() else None,
        )
        report.write_text(page, encoding="utf-8")
