"""Fit a model's confidence to labelled folders, and store the fit in its `model.json`.

    python recipes/calibrate.py MODEL captures/browser captures/fonts --im2latex validation

The scores come from fitting on each half of the formulas and measuring on the other. IM2LATEX's
images are read at half size. Some of its labels lack part of their image, and are not fitted.
A folder under `--measure` is never fitted, even if it is also under `--im2latex`.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np
from observing import observe

from mathsight.recognition.confidence import FACTS, confidence
from mathsight.recognition.model import Manifest, model_folder


def fit(facts: np.ndarray, right: np.ndarray, prior=(), pull: float = 1) -> np.ndarray:
    """Logistic regression by Newton's method, drawn toward the weights `prior` and then zeros."""
    prior = np.pad(prior, (0, facts.shape[1] - len(prior)))
    weights = np.zeros_like(prior)
    for _ in range(25):
        chance = 1 / (1 + np.exp(-facts @ weights))
        curvature = facts.T * chance * (1 - chance) @ facts + pull * np.eye(len(prior))
        weights += np.linalg.solve(curvature, facts.T @ (right - chance) + pull * (prior - weights))
    return weights


def _report(name: str, rows: np.ndarray) -> None:
    """Print the scores of rows that hold a chance, and last whether the answer is right."""
    chance, right = rows[:, 0], rows[:, -1] == 1
    error = np.abs(np.bincount((10 * chance).astype(int), chance - right)).sum() / len(right)
    auroc = (chance[right, None] > chance[~right]).mean()
    print(
        f"{name}: {len(right)} formulas, {right.mean():.1%} right, "
        f"AUROC {auroc:.3f}, calibration error {error:.3f}"
    )


def _fitted(rows: np.ndarray) -> np.ndarray:
    sound = rows[rows[:, -2] == 1]
    facts, right = sound[:, :-2], sound[:, -1]
    if facts.shape[1] == FACTS:
        # The facts overlap, and a small set can give one the wrong sign.
        return fit(facts, right, Manifest.calibration, pull=4)
    # A critic has weighed them on far more answers, so only shift and scale its verdict.
    weights = np.zeros(facts.shape[1])
    weights[[0, -1]] = fit(facts[:, [0, -1]], right, (0.0, 1.0), pull=4)
    return weights


def _judged(rows: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return np.array([[confidence(row[:-2], weights), *row[-2:]] for row in rows])


def _report_each(names: list[Path], parts: list[np.ndarray]) -> None:
    for name, part in [*zip(names, parts, strict=True), ("all", np.vstack(parts))]:
        _report(str(name), part)
        if not part[:, 1].all():
            _report("  with sound labels", part[part[:, 1] == 1])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=model_folder)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--im2latex", nargs="*", default=[], type=Path, help="folders of IM2LATEX")
    parser.add_argument("--measure", nargs="*", default=[], type=Path, help="never fitted")
    options = parser.parse_args()

    def rows_of(folder: Path) -> np.ndarray:
        """The evidence for each answer, whether its label is sound, and whether it is right."""
        observations = observe(options.model, folder, folder in options.im2latex)
        return np.array([[*seen.facts, seen.is_sound, seen.is_right] for seen in observations])

    folders = [f for f in options.im2latex + options.folders if f not in options.measure]
    rows = np.vstack(parts := [*map(rows_of, folders)])
    weights = _fitted(rows)
    replace(Manifest.load(options.model), calibration=tuple(weights.round(4))).save(options.model)
    print(f"weights {weights.round(4)}")

    # Alternate pairs, since the captures alternate between two kinds of formula.
    first = np.concatenate([np.arange(len(part)) % 4 < 2 for part in parts])
    judged = np.empty((len(rows), 3))
    for half in (first, ~first):
        judged[half] = _judged(rows[half], _fitted(rows[~half]))
    _report_each(folders, np.split(judged, np.cumsum([*map(len, parts)])[:-1]))
    if options.measure:
        _report_each(options.measure, [_judged(rows_of(f), weights) for f in options.measure])


if __name__ == "__main__":
    main()
