"""Time every path but plain reading, on a usual input and on one ten times its size.

    python benchmarks/paths.py FOLDER

FOLDER holds at least 300 labelled images, such as IM2LATEX's. Needs TeX and the extra `dev`.
"""

import argparse
import io
import subprocess
import sys
import tempfile
import time
from functools import partial
from itertools import count
from pathlib import Path

import httpx
import numpy as np
import torch
from PIL import Image

import mathsight
from mathsight.formats import Format
from mathsight.imaging.inkml import parse_inkml, read_strokes
from mathsight.labels import read_labels
from mathsight.latex.tokens import VOCABULARY
from mathsight.preparation.store import PreparedSet
from mathsight.training.architecture import Architecture
from mathsight.training.batches import Batches
from mathsight.training.network import Network
from mathsight.training.recipe import Recipe
from mathsight.training.run import Run
from mathsight.training.samples import TypesetSource

COMMAND = [sys.executable, "-m", "mathsight"]
NOTE = Path(__file__).parent.parent / "examples" / "handwriting" / "note.inkml"
ROW = r"f_{n}(x) &= \frac{a_n x^2 + b}{\sqrt{1 + x}} - \sin(n\pi x)"


def report(name: str, action, repeats: int = 3) -> None:
    """`action` takes a size, 1 or 10, and gives what is to be timed. The best run counts."""
    times = []
    for size in (1, 10):
        timed, runs = action(size), []
        for _ in range(repeats):
            start = time.perf_counter()
            timed()
            runs.append(1000 * (time.perf_counter() - start))
        times.append(f"{min(runs):,.1f}")
    print(f"| {name} | {' | '.join(times)} |", flush=True)


def formula(terms: int) -> str:
    return " + ".join([ROW.replace("&", "")] * terms)


def derivation(rows: int) -> bytes:
    body = r" \\ ".join(ROW.replace("b", str(number)) for number in range(rows))
    return mathsight.render(rf"\begin{{aligned}}{body}\end{{aligned}}", em=24)


def writing(copies: int) -> list[np.ndarray]:
    strokes = read_strokes(parse_inkml(NOTE.read_bytes())).values()
    return [stroke + (520 * number, 0) for number in range(copies) for stroke in strokes]


def document(pages: int) -> bytes:
    page = Image.new("L", (1275, 1650), 255)
    page.paste(Image.open(io.BytesIO(derivation(1))), (200, 200))
    more = {"save_all": True, "append_images": [page] * (pages - 1), "resolution": 150}
    page.save(stream := io.BytesIO(), "PDF", **more)
    return stream.getvalue()


def command(*arguments) -> None:
    subprocess.run([*COMMAND, *map(str, arguments)], check=True, capture_output=True)


def time_reading() -> None:
    read = mathsight.read
    report("a derivation of 1 or 12 rows", lambda n: partial(read, derivation(n + n // 5)))
    report("handwriting, 8 or 80 symbols", lambda n: partial(read, writing(n), model="handwritten"))
    place = {"page": 1, "box": (80, 80, 400, 140)}
    report("a box in a PDF of 10 or 100 pages", lambda n: partial(read, document(10 * n), **place))
    for name in Format:
        report(f"to {name}", lambda n, name=name: partial(mathsight.convert, formula(n), name))
    report("render as PNG", lambda n: partial(mathsight.render, formula(n)))
    serve = [*COMMAND, "serve", "--port=0", "--jobs=1"]
    with subprocess.Popen(serve, stderr=subprocess.PIPE, text=True) as server:
        client = httpx.Client(base_url=server.stderr.readline().split()[-1], trust_env=False)
        post = partial(client.post, "/v1/read")
        report("HTTP, 1 or 10 rows", lambda n: partial(post, files={"image": derivation(n)}))
        server.terminate()


def time_training(folder: Path, work: Path) -> None:
    evaluate = partial(command, "evaluate", folder, "--scale=0.5", "--limit")
    report("evaluate, 30 or 300 images", lambda n: partial(evaluate, 30 * n), 1)
    labels, numbers = list(read_labels(folder).values()), count()

    def prepare(size: int):
        (work / "list.txt").write_text("\n".join(labels[: 30 * size]))
        return partial(command, "prepare", work / "list.txt", "--output", work / str(next(numbers)))

    def step(size: int):
        source = TypesetSource(PreparedSet.load(work / "1"), 0.3)
        batch = next(iter(Batches({source: 1}, VOCABULARY, 20, 80_000 * size, "")))
        run = Run(Network(Architecture(), VOCABULARY), Recipe(work, [], 100), torch.device("cpu"))
        return partial(run.learn, batch)

    report("prepare, 30 or 300 formulas", prepare, 1)
    torch.set_num_threads(1)
    report("a training step, 80,000 or 800,000 pixels", step)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    labelled = parser.parse_args().folder
    time_reading()
    with tempfile.TemporaryDirectory() as scratch:
        time_training(labelled, Path(scratch))
