import json
import shutil

import numpy as np
import pytest
import torch

from mathsight import Reader
from mathsight.errors import ModelError
from mathsight.recognition.confidence import FACTS, confidence, evidence
from mathsight.recognition.model import CRITIC, Manifest, Model, model_folder
from mathsight.recognition.signs import MEASURES, NAMES, Signs
from mathsight.training.critic import Lesson, fit_critic
from mathsight.training.export import export_critic


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(model_folder("printed"), tmp_path / "model")


def test_a_critic_learns_which_token_to_distrust_and_keeps_that_in_its_folder(folder):
    rng, vocabulary = np.random.default_rng(0), Manifest.load(folder).vocabulary
    letters = [vocabulary.index(letter) for letter in "abcdefghxv"]

    def signs(tokens):
        measures = np.full((len(tokens), MEASURES), -1, np.float32)
        return Signs(np.tile(np.array(tokens)[:, None], NAMES), measures)

    lessons, facts = [], [1.0] + [0.0] * (FACTS - 1)
    for tokens in rng.choice(letters, (4000, 6)):
        slips = (tokens == letters[-1]) & (rng.random(6) < 0.5)
        lessons.append(Lesson(signs(tokens), facts, slips, not slips.any()))
    export_critic(critic := fit_critic(lessons, vocabulary), folder)

    model, chances = Model(folder), []
    for tokens in letters[:6], letters[-6:], letters[-2:] * 3:
        verdict = model.criticise(*signs(tokens), facts)
        trained = critic(*map(torch.tensor, (*signs(tokens), facts)))
        assert verdict == pytest.approx(trained.item(), abs=0.02)
        chances.append(1 / (1 + np.exp(-verdict)))
    assert chances == pytest.approx([1, 1 / 2, 1 / 8], abs=0.15)


def test_a_folder_of_format_three_keeps_its_confidence(folder, examples):
    stored = json.loads((folder / "model.json").read_text())
    del stored["critic"]
    stored |= {"format": 3, "calibration": [0.5, 1, 0, 0, 0, -0.3, 0, 0, 0.1]}
    (folder / "model.json").write_text(json.dumps(stored))
    (folder / CRITIC).unlink()
    shipped, image = Reader(), examples / "gaussian.png"
    answers = shipped.answers(image)[1]
    facts = evidence(answers[0], answers, shipped.model)[:9]
    result = Reader(folder).read(image)
    assert result.latex == shipped.read(image).latex
    assert result.confidence == pytest.approx(confidence(facts, stored["calibration"]), abs=1e-4)


def test_a_folder_that_lost_its_critic_is_refused(folder):
    (folder / CRITIC).unlink()
    with pytest.raises(ModelError, match=CRITIC):
        Reader(folder)
