"""Train four models at an equal budget, to test what peepholes and hard attention are worth.

    python benchmarks/ablation.py work/sets work/test work/ablation

The first folder holds the sets `hep-th` and `physics` of recipes/prepare-printed.sh, and the second
IM2LATEX's test split. Run it again to go on after a kill.
"""

import argparse
import multiprocessing
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path

import numpy as np
import torch

from mathsight import MathsightError
from mathsight.evaluation.answers import load_input
from mathsight.evaluation.scoring import Verdict, judge, summarise
from mathsight.imaging.ink import find_ink
from mathsight.labels import read_labels
from mathsight.latex.writer import write_tokens
from mathsight.recognition.model import Manifest, Model
from mathsight.recognition.search import Beam, search
from mathsight.recognition.sight import Sight
from mathsight.recognition.sizing import find_scale, to_scale
from mathsight.training.architecture import Architecture
from mathsight.training.loop import train
from mathsight.training.recipe import Data, Recipe

ARMS = {
    "ours": (Architecture(), "positions"),
    "plain-cells": (Architecture(peepholes=False), "positions"),
    "soft-attention": (Architecture(attention="soft"), "sampled"),
    "paper": (Architecture(scorer="mlp"), "sampled"),
}


def trial(name: str, options: argparse.Namespace) -> list[Verdict]:
    """Train one arm on one core, and judge it."""
    torch.set_num_threads(1)
    architecture, objective = ARMS[name]
    recipe = Recipe(
        options.output / name,
        [Data(options.sets / "hep-th", 1, rough=0), Data(options.sets / "physics", 2, rough=0)],
        steps=10**6,
        core_minutes=options.minutes,
        architecture=architecture,
        objective=objective,
        batch_pixels=500_000,
        checkpoint_steps=50,
        quantise=False,
    )
    model = Model(train(recipe, lambda *_: None))
    labels, answers = dict(list(read_labels(options.test).items())[: options.limit]), {}
    # One plain search: the reader's retries lean on boxes, which only positions teach.
    for image in labels:
        with suppress(MathsightError, IndexError):
            ink = find_ink(load_input(options.test / image, 0.5))
            sight = Sight(model, to_scale(ink.image, find_scale(model, ink), model.em))
            answers[image] = write_tokens(search(sight, Beam(3, 5))[0].tokens[:-1])[0]
    return list(judge(labels, answers))


def interval(outcomes: np.ndarray) -> str:
    """A mean in percent, with its 95% interval."""
    return f"{100 * outcomes.mean():.1f} ± {196 * outcomes.std() / len(outcomes) ** 0.5:.1f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("sets", "test", "output"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--minutes", type=float, default=45, help="of one core, for each model")
    parser.add_argument("--limit", type=int, default=2000, help="test images")
    options = parser.parse_args()
    with ProcessPoolExecutor(mp_context=multiprocessing.get_context("spawn")) as pool:
        trials = dict(zip(ARMS, pool.map(partial(trial, options=options), ARMS), strict=True))
    print("| | Samples | Image match | Symbol match | Symbol match less ours | BLEU |")
    ours = np.array([verdict.symbol_match for verdict in trials["ours"]])
    for name, verdicts in trials.items():
        image, symbol = np.array([(v.image_match, v.symbol_match) for v in verdicts], float).T
        samples = Manifest.load(options.output / name / "model").samples
        cells = name, f"{samples:,}", *map(interval, (image, symbol, symbol - ours))
        print(f"| {' | '.join(cells)} | {summarise(verdicts)['bleu']:.1f} |")


if __name__ == "__main__":
    main()
