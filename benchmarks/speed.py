"""Time reading from file to answer, with default settings.

python benchmarks/speed.py FOLDER --scale 0.5
"""

import argparse
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from itertools import cycle
from pathlib import Path

import numpy as np
from forms import photographed
from PIL import Image

from mathsight import ImageError, Reader
from mathsight.evaluation.answers import load_input

LARGE = {"4k-screenshot.png": ((3840, 2160), 3), "12-megapixel-photo.jpg": ((4000, 3000), 4)}


def milliseconds(action, *arguments, **options) -> float:
    start = time.perf_counter()
    with suppress(ImageError):
        action(*arguments, **options)
    return 1000 * (time.perf_counter() - start)


def command(*arguments) -> tuple[float, float]:
    """Seconds and peak megabytes, from GNU time: a child of this process would count our memory."""
    timed = ["time", "--format=%e %M", sys.executable, "-m", "mathsight", *arguments]
    seconds, kilobytes = subprocess.run(timed, capture_output=True).stderr.split()[-2:]
    return float(seconds), int(kilobytes) / 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--scale", type=float, default=1.0, help="resize the images beforehand")
    parser.add_argument("--limit", type=int, default=500)
    parser.add_argument("--model", default="printed")
    parser.add_argument("--folders", type=int, nargs="*", default=[2000], help="sizes to try")
    options = parser.parse_args()
    reader = Reader(options.model)
    with tempfile.TemporaryDirectory() as work:
        files = []
        for path in sorted(options.folder.glob("*.png"))[: options.limit]:
            files.append(Path(work) / path.name)
            load_input(path, options.scale).save(files[-1])
        reader.read(files[0])
        times = [milliseconds(reader.read, file) for file in files]
        print(f"warm, median of {len(times)}: {statistics.median(times):.1f} ms")
        print(f"warm, mean: {statistics.mean(times):.1f} ms")
        print(f"warm, 95th percentile: {np.percentile(times, 95):.1f} ms")

        read = ["read", "--model", options.model]
        cold = np.median([command(*read, files[0]) for _ in range(5)], axis=0)
        print(f"cold process, median of 5: {cold[0]:.2f} s, {cold[1]:.0f} MB")

        for name, (size, zoom) in LARGE.items():
            formula = load_input(files[0], zoom)
            canvas = Image.new("L", size, 255)
            canvas.paste(formula, ((size[0] - formula.width) // 2, size[1] // 2))
            image = photographed(canvas) if name.endswith(".jpg") else canvas
            image.convert("RGB").save(large := Path(work, name))
            times = [milliseconds(reader.read, large) for _ in range(5)]
            print(f"one formula in {name}, median of 5: {statistics.median(times):.0f} ms")

        for count in options.folders:
            (folder := Path(work, str(count))).mkdir()
            for number, file in zip(range(count), cycle(files), strict=False):
                (folder / f"{number}{file.suffix}").symlink_to(file)
            seconds, megabytes = command(*read, folder, "--json", "--output", f"{folder}.jsonl")
            print(f"{count} files: {count / seconds:.0f} a second, {megabytes:.0f} MB a process")


if __name__ == "__main__":
    main()
