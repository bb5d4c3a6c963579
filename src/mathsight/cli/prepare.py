"""`mathsight prepare`."""

import os
import time
from pathlib import Path
from typing import Annotated

import typer

from mathsight.cli.terminal import track
from mathsight.typesetting.faces import FACES


def prepare(
    sources: Annotated[
        list[Path],
        typer.Argument(help=".tex files, formula lists, InkML files, or folders of them."),
    ],
    output: Annotated[Path, typer.Option(help="A new folder for the prepared set.")],
    exclude: Annotated[
        list[Path] | None, typer.Option(help="Held-out formulas to leave out. Repeatable.")
    ] = None,
    hand: Annotated[
        list[Path] | None,
        typer.Option(help="Write the formulas with the symbols in this handwriting. Repeatable."),
    ] = None,
    faces: Annotated[
        str,
        typer.Option(help=f"Faces and their shares, as cm12:3,times:1. From: {', '.join(FACES)}."),
    ] = "cm12",
    variants: Annotated[
        float, typer.Option(min=0, help="Altered formulas to add for each real one.")
    ] = 0.0,
    grids: Annotated[
        float, typer.Option(min=0, help="Derivations and tables to compose for each real formula.")
    ] = 0.0,
    copies: Annotated[
        int, typer.Option(min=1, help="Times to set each formula, each in a face drawn anew.")
    ] = 1,
    paper: Annotated[
        bool,
        typer.Option(
            "--paper", help="Keep 35 to 1,024 characters and 175 tokens, as the paper does."
        ),
    ] = False,
    inline: Annotated[
        bool, typer.Option("--inline", help="Set formulas as in running text, not as displays.")
    ] = False,
    seed: int = 0,
    jobs: Annotated[
        int, typer.Option(min=1, help="Processes.", show_default="all cores")
    ] = os.process_cpu_count() or 1,
) -> None:
    """Typeset formulas into a training set, with every token's position. Needs TeX."""
    from mathsight.preparation import prepare as preparation
    from mathsight.preparation.cleaning import PAPER_LIMITS, Limits

    limits = PAPER_LIMITS if paper else Limits()
    settings = preparation.Settings(
        exclude or [],
        _shares(faces),
        limits,
        variants,
        seed,
        jobs,
        inline,
        grids,
        copies,
        hand or [],
    )
    start = time.perf_counter()
    report = preparation.prepare(sources, output, settings, track)
    seconds = time.perf_counter() - start
    print(f"Kept {report['kept']:,} formulas in {seconds:.0f} s ({report['made']:,} made).")
    for reason, count in report["dropped"].items():
        print(f"{count:>9,} dropped: {reason}")


def _shares(faces: str) -> dict[str, float]:
    shares = {}
    for entry in faces.split(","):
        name, _, share = entry.strip().partition(":")
        if name not in FACES or (share and not (share.isdecimal() and int(share))):
            raise typer.BadParameter(
                f"expected a face with a whole share, not '{entry}'", param_hint="--faces"
            )
        shares[name] = float(share or 1)
    return shares
