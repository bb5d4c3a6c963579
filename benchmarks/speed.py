"""Time reading from file to answer, with default settings.

python benchmarks/speed.py FOLDER --scale 0.5
"""

import argparse
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from PIL import Image

from mathsight import Reader
from mathsight.evaluation.answers import load_input


def milliseconds(action, *arguments, **options) -> float:
    start = time.perf_counter()
    action(*arguments, **options)
    return 1000 * (time.perf_counter() - start)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--scale", type=float, default=1.0, help="resize the images beforehand")
    parser.add_argument("--limit", type=int, default=500)
    options = parser.parse_args()
    reader = Reader()
    with tempfile.TemporaryDirectory() as work:
        files = []
        for path in sorted(options.folder.glob("*.png"))[: options.limit]:
            files.append(Path(work) / path.name)
            load_input(path, options.scale).save(files[-1])
        reader.read(files[0])
        times = [milliseconds(reader.read, file) for file in files]
        print(f"warm, median of {len(times)}: {statistics.median(times):.1f} ms")
        print(f"warm, mean: {statistics.mean(times):.1f} ms")
        print(f"warm, 95th percentile: {statistics.quantiles(times, n=20)[-1]:.1f} ms")

        command = [sys.executable, "-m", "mathsight", "read", files[0]]
        cold = [milliseconds(subprocess.run, command, capture_output=True) for _ in range(5)]
        print(f"cold process, median of 5: {statistics.median(cold):.0f} ms")

        screen = Image.new("RGB", (3840, 2160), "white")
        screen.paste(load_input(files[0], 4), (600, 900))
        screen.save(large := Path(work) / "screen.png")
        print(f"one formula on a 4K screenshot: {milliseconds(reader.read, large):.0f} ms")


if __name__ == "__main__":
    main()
