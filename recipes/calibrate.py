"""Fit a model's confidence to labelled folders, and store the fit in its `model.json`.

    python recipes/calibrate.py MODEL validation@0.5 captures/browser captures/fonts

`@0.5` halves a folder's images. Half of the formulas are fitted, and the rest measure the fit.
"""

import argparse
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np

from mathsight import MathsightError, Reader
from mathsight.evaluation.answers import find_labels, load_input
from mathsight.evaluation.scoring import judge
from mathsight.latex.writer import write_tokens
from mathsight.recognition.confidence import confidence, evidence
from mathsight.recognition.model import Manifest, model_folder


def observe(reader: Reader, source: str) -> list[list[float]]:
    """The evidence for each answer, followed by whether it is right."""
    folder, _, scale = source.partition("@")
    labels, answers, facts = find_labels(Path(folder)), {}, {}
    for name in labels:
        with suppress(MathsightError):
            grey = load_input(Path(folder) / name, float(scale or 1))
            found = reader.answers(grey)[1]
            answers[name] = write_tokens(found[0].attempt.reading.tokens[:-1])[0]
            facts[name] = evidence(found[0], found)
    return [[*facts[v.name], v.symbol_match] for v in judge(labels, answers) if v.name in facts]


def fit(facts: np.ndarray, right: np.ndarray, prior=(), pull: float = 1) -> np.ndarray:
    """Logistic regression by Newton's method, drawn toward the weights `prior` and then zeros."""
    prior = np.pad(prior, (0, facts.shape[1] - len(prior)))
    weights = np.zeros_like(prior)
    for _ in range(25):
        chance = 1 / (1 + np.exp(-facts @ weights))
        curvature = facts.T * chance * (1 - chance) @ facts + pull * np.eye(len(prior))
        weights += np.linalg.solve(curvature, facts.T @ (right - chance) + pull * (prior - weights))
    return weights


def _is_fitted(rows: np.ndarray) -> np.ndarray:
    """Alternate pairs, since the captures alternate between two kinds of formula."""
    return np.arange(len(rows)) % 4 < 2


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=model_folder)
    parser.add_argument("folders", nargs="+")
    parser.add_argument("--measure", nargs="*", default=[], help="folders that are never fitted")
    options = parser.parse_args()
    reader = Reader(options.model)
    parts = {source: np.array(observe(reader, source)) for source in options.folders}
    fitted = np.vstack([rows[_is_fitted(rows)] for rows in parts.values()])
    # The facts overlap, and a small set can give one the wrong sign.
    weights = fit(fitted[:, :-1], fitted[:, -1], Manifest.calibration, pull=4)
    replace(reader.model.manifest, calibration=tuple(weights.round(4))).save(options.model)
    print(f"weights {weights.round(4)}")

    measured = {source: rows[~_is_fitted(rows)] for source, rows in parts.items()}
    measured["all"] = np.vstack([*measured.values()])
    measured |= {source: np.array(observe(reader, source)) for source in options.measure}
    for source, rows in measured.items():
        chance = np.array([confidence(facts, weights) for facts in rows[:, :-1]])
        right = rows[:, -1] == 1
        error = np.abs(np.bincount((10 * chance).astype(int), chance - right)).sum() / len(right)
        auroc = (chance[right, None] > chance[~right]).mean()
        print(
            f"{source}: {len(right)} formulas, {right.mean():.1%} right, "
            f"AUROC {auroc:.3f}, calibration error {error:.3f}"
        )


if __name__ == "__main__":
    main()
