"""Fit a model's confidence to labelled folders, and store the fit in its `model.json`.

    python recipes/calibrate.py MODEL captures/browser captures/fonts --im2latex validation

The scores come from fitting on each half of the formulas and measuring on the other. IM2LATEX's
images are read at half size. Some of its labels lack part of their image, and are not fitted.
"""

import argparse
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np

from mathsight import MathsightError, Reader
from mathsight.evaluation.answers import find_labels, load_input
from mathsight.evaluation.pictures import draw
from mathsight.evaluation.scoring import judge
from mathsight.evaluation.spelling import compilable
from mathsight.latex.writer import write_tokens
from mathsight.recognition.confidence import confidence, evidence
from mathsight.recognition.model import Manifest, model_folder
from mathsight.typesetting.faces import FACES
from mathsight.typesetting.tex import typeset

SIZE_TOLERANCE = 2
"""In pixels at 200 dpi."""


def observe(reader: Reader, folder: Path, is_im2latex: bool) -> np.ndarray:
    """The evidence for each answer, then whether its label is sound and whether it is right."""
    labels, answers, facts = find_labels(folder), {}, {}
    for name in labels:
        with suppress(MathsightError):
            found = reader.answers(load_input(folder / name, 0.5 if is_im2latex else 1))[1]
            answers[name] = write_tokens(found[0].attempt.reading.tokens[:-1])[0]
            facts[name] = evidence(found[0], found)
    sound = sound_labels(folder, labels) if is_im2latex else labels
    verdicts = (v for v in judge(labels, answers) if v.name in facts)
    return np.array([[*facts[v.name], v.name in sound, v.symbol_match] for v in verdicts])


def sound_labels(folder: Path, labels: dict[str, str]) -> set[str]:
    """Those that come out at the size of their image, when typeset as IM2LATEX's images were."""
    pages = typeset([compilable(label) for label in labels.values()], FACES["im2latex"].preamble)
    sound = set()
    for name, result in zip(labels, pages, strict=True):
        shown = 255 - np.asarray(load_input(folder / name, 1))
        if result.page and np.allclose(_size(shown), _size(draw(result.page)), 0, SIZE_TOLERANCE):
            sound.add(name)
    return sound


def _size(ink: np.ndarray) -> np.ndarray:
    return np.ptp(np.nonzero(ink > 100), axis=1)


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
    # The facts overlap, and a small set can give one the wrong sign.
    return fit(sound[:, :-2], sound[:, -1], Manifest.calibration, pull=4)


def _judged(rows: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return np.array([[confidence(row[:-2], weights), *row[-2:]] for row in rows])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=model_folder)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--im2latex", nargs="*", default=[], type=Path, help="folders of IM2LATEX")
    parser.add_argument("--measure", nargs="*", default=[], type=Path, help="never fitted")
    options = parser.parse_args()
    reader = Reader(options.model)
    parts = {
        folder: observe(reader, folder, folder in options.im2latex)
        for folder in options.im2latex + options.folders
    }
    rows = np.vstack([*parts.values()])
    weights = _fitted(rows)
    replace(reader.model.manifest, calibration=tuple(weights.round(4))).save(options.model)
    print(f"weights {weights.round(4)}")

    # Alternate pairs, since the captures alternate between two kinds of formula.
    first = np.concatenate([np.arange(len(part)) % 4 < 2 for part in parts.values()])
    judged = np.empty((len(rows), 3))
    for half in (first, ~first):
        judged[half] = _judged(rows[half], _fitted(rows[~half]))
    ends = np.cumsum([len(part) for part in parts.values()])
    for name, part in [*zip(parts, np.split(judged, ends[:-1]), strict=True), ("all", judged)]:
        _report(str(name), part)
        if not part[:, 1].all():
            _report("  with sound labels", part[part[:, 1] == 1])
    for folder in options.measure:
        _report(str(folder), _judged(observe(reader, folder, False), weights))


if __name__ == "__main__":
    main()
