"""Train a model's critic on its mistakes, and store it in the model's folder.

    python recipes/critic.py MODEL practice... --im2latex validate-rest

It takes tens of thousands of labelled images, as `benchmarks/practice.py` draws them. Afterwards
run `calibrate.py`, on other images.
"""

import argparse
from pathlib import Path

from observing import observe

from mathsight.recognition.confidence import FACTS
from mathsight.recognition.model import Manifest, model_folder
from mathsight.training.critic import Lesson, fit_critic
from mathsight.training.export import export_critic


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=model_folder)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--im2latex", nargs="*", default=[], type=Path, help="folders of IM2LATEX")
    options = parser.parse_args()
    lessons = [
        Lesson(seen.signs, seen.facts[:FACTS], seen.slips, seen.is_right)
        for folder in options.im2latex + options.folders
        for seen in observe(options.model, folder, folder in options.im2latex)
        if seen.is_sound
    ]
    export_critic(fit_critic(lessons, Manifest.load(options.model).vocabulary), options.model)
    print(f"{len(lessons)} answers, {sum(not lesson.is_right for lesson in lessons)} wrong")


if __name__ == "__main__":
    main()
