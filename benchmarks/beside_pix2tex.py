"""Time mathsight and pix2tex's network on the same images, in the same run.

    pip install --no-deps pix2tex==0.1.4 timm==0.5.4
    pip install x-transformers==0.15.0 munch pyyaml tokenizers torchvision
    python benchmarks/beside_pix2tex.py FOLDER --scale 0.5

pix2tex has random weights here, all cores, and decodes as many tokens as its tokenizer makes of the
label. Opening the file and its resizer are left out, which favours it. mathsight is timed whole.
"""

import argparse
import statistics
import tempfile
import time
from pathlib import Path

import numpy as np
import pix2tex
import torch
import yaml
from munch import Munch
from pix2tex.models import get_model
from tokenizers import Tokenizer

from mathsight import Reader
from mathsight.evaluation.answers import load_input
from mathsight.labels import read_labels

FILES = Path(pix2tex.__file__).parent / "model"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--scale", type=float, default=1.0, help="resize the images beforehand")
    parser.add_argument("--limit", type=int, default=60)
    options = parser.parse_args()
    config = Munch(yaml.safe_load((FILES / "settings/config.yaml").read_text()))
    network = get_model(Munch(config, device="cpu", wandb=False)).eval()
    tokenizer = Tokenizer.from_file(str(FILES / "dataset/tokenizer.json"))
    reader = Reader()
    labels = [(name, label) for name, label in read_labels(options.folder).items() if label]
    ours, theirs = [], []
    with tempfile.TemporaryDirectory() as work, torch.no_grad():
        for name, label in labels[: options.limit + 1]:
            image = load_input(options.folder / name, options.scale)
            image.save(file := Path(work, name))
            image.thumbnail((config.max_width, config.max_height))
            padding = [(0, -side % 32) for side in image.size[::-1]]
            pixels = torch.tensor(np.pad(np.asarray(image, np.float32) / 255, padding, "maximum"))
            steps = len(tokenizer.encode(label)) + 1

            start = time.perf_counter()
            reader.read(file)
            middle = time.perf_counter()
            context = network.encoder(pixels[None, None])
            network.decoder.generate(torch.tensor([[config.bos_token]]), steps, context=context)
            ours.append(middle - start)
            theirs.append(time.perf_counter() - middle)
    for summary in (statistics.median, statistics.mean):
        # The first image warms both up.
        we, they = (1000 * summary(times[1:]) for times in (ours, theirs))
        print(f"{summary.__name__}: {we:.1f} ms against {they:.0f} ms, {they / we:.0f} times")


if __name__ == "__main__":
    main()
