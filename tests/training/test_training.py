import json
import shutil
import signal
import subprocess
import sys
from collections import Counter
from dataclasses import replace
from itertools import islice

import numpy as np
import pytest
import torch
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from mathsight import Reader
from mathsight.errors import DataError
from mathsight.imaging.ink import find_ink
from mathsight.latex.tokens import END, VOCABULARY
from mathsight.preparation.prepare import Settings, prepare
from mathsight.preparation.store import PreparedSet
from mathsight.recognition.model import GRAPHS, Manifest, Model, model_folder
from mathsight.recognition.search import Beam, search
from mathsight.recognition.sight import Sight
from mathsight.recognition.sizing import to_scale
from mathsight.training.architecture import Architecture
from mathsight.training.batches import Batches
from mathsight.training.export import export, restore
from mathsight.training.loop import train
from mathsight.training.network import Network
from mathsight.training.recipe import Data, Recipe, load_recipe
from mathsight.training.samples import TypesetSource

TINY = Architecture(16, (8, 16, 16, 32, 32, 32), 8, 48, 16, 16, 48)


@pytest.fixture(scope="module")
def prepared(tmp_path_factory):
    folder = tmp_path_factory.mktemp("data")
    (folder / "list.txt").write_text(
        "\n".join(f"{a}^{b}+{c}" for a in "xy" for b in "12" for c in "ab")
    )
    prepare([folder / "list.txt"], folder / "set", Settings())
    return folder / "set"


@pytest.fixture
def recipe(prepared, tmp_path):
    data = [Data(prepared, rough=0)]
    return Recipe(
        tmp_path / "run",
        data,
        60,
        architecture=TINY,
        batch_pixels=60_000,
        learning_rate=6e-3,
        warmup_steps=5,
        precision="float32",
    )


def run(recipe):
    figures = []
    return train(recipe, lambda _, reported: figures.append(reported)), figures


def write_recipe(path, prepared, steps):
    path.write_text(
        f"output = 'run'\nsteps = {steps}\ncheckpoint_steps = 10\nbatch_pixels = 20000\n"
        f"precision = 'float32'\ndata = [{{path = '{prepared}'}}]\n"
        "[architecture]\nchannels = [8, 8, 8, 32, 32, 32]\nstate_width = 32\n"
    )


def test_a_new_model_learns_to_read(recipe, picture):
    folder, _ = run(replace(recipe, steps=240))
    model, ink = Model(folder), find_ink(picture("y^2+b", dpi=200)).image
    (reading,) = search(Sight(model, to_scale(ink, TINY.em / 33.2, TINY.em)), Beam(1, 0))
    assert reading.tokens == ["y", "^{", "2", "}", "+", "b", END]
    assert len(EventAccumulator(str(recipe.output / "curves")).Reload().Scalars("loss")) == 12


@pytest.mark.parametrize(
    ("objective", "switches"),
    [
        ("sampled", {"scorer": "mlp"}),
        ("sampled", {"attention": "soft"}),
        ("positions", {"peepholes": False}),
    ],
)
def test_each_switch_trains_and_exports(recipe, objective, switches):
    folder, figures = run(
        replace(recipe, objective=objective, architecture=replace(TINY, **switches))
    )
    assert figures[-1]["token_loss"] < 0.4 * figures[0]["token_loss"]
    network = restore(folder, VOCABULARY)
    assert network.decoder.lstm.peep.any() == network.architecture.peepholes
    model = Model(folder)
    assert search(Sight(model, np.zeros((32, 64), np.float32)), Beam(2, 3))


def test_a_seed_fixes_the_weights(recipe, tmp_path):
    first, second = (run(replace(recipe, steps=5, output=tmp_path / n))[0] for n in "ab")
    assert all((first / name).read_bytes() == (second / name).read_bytes() for name in GRAPHS)


@pytest.mark.parametrize("clock", ["", "core_"])
def test_minutes_end_a_run_at_a_rate_of_zero(recipe, clock):
    _, figures = run(replace(recipe, steps=10**6, quantise=False, **{clock + "minutes": 0.05}))
    assert figures[-1]["learning_rate"] == 0
    assert 3 <= torch.load(recipe.output / "checkpoint.pt")[clock + "seconds"] < 30


def test_workers_draw_the_samples(recipe):
    _, figures = run(replace(recipe, steps=40, workers=2, quantise=False))
    assert figures[-1]["token_loss"] < 0.6 * figures[0]["token_loss"]


def test_a_run_that_diverges_keeps_its_checkpoint(recipe):
    run(replace(recipe, steps=2, quantise=False))
    before = (checkpoint := recipe.output / "checkpoint.pt").read_bytes()
    with pytest.raises(DataError, match="diverged"):
        run(replace(recipe, steps=8, learning_rate=1e30))
    assert checkpoint.read_bytes() == before


@pytest.mark.parametrize("showings", [1, 3])
def test_each_drawn_sample_is_shown_as_often_as_asked(prepared, showings):
    source = TypesetSource(PreparedSet.load(prepared), rough=1)
    batches = islice(Batches({source: 1}, VOCABULARY, 20, 120_000, "seed", showings), 60)
    # Only its place in the frame changes, and that leaves a picture's shades as they are.
    shown = Counter(image[image > 0].numpy().tobytes() for b in batches for image in b.images)
    assert Counter(shown.values()).most_common(1)[0][0] == showings


def test_a_checkpoint_without_a_clock_goes_on(recipe):
    run(replace(recipe, steps=2, quantise=False))
    stored = torch.load(checkpoint := recipe.output / "checkpoint.pt")
    del stored["seconds"], stored["core_seconds"]
    torch.save(stored, checkpoint)
    run(replace(recipe, steps=3, quantise=False))
    assert torch.load(checkpoint)["samples"] > stored["samples"]


def test_a_killed_run_resumes(prepared, tmp_path, cli):
    write_recipe(tmp_path / "recipe.toml", prepared, 100_000)
    command = [sys.executable, "-m", "mathsight", "train", "recipe.toml"]
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True) as process:
        assert process.stderr.readline().startswith("step 20,")
        process.send_signal(signal.SIGKILL)
    write_recipe(tmp_path / "recipe.toml", prepared, 80)
    done = cli("train", "recipe.toml", cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    assert "step 20," not in done.stderr
    assert "step 80," in done.stderr
    assert Manifest.load(tmp_path / done.stdout.strip()).samples > 80


def test_the_shipped_model_goes_on_learning_from_a_users_pairs(recipe, picture, tmp_path):
    pairs = tmp_path / "pairs"
    pairs.mkdir()
    picture("a + b").save(pairs / "one.png")
    (pairs / "labels.tsv").write_text("one.png\ta + \\beta\nmissing.png\tx\n")
    changes = {
        "start": "printed",
        "architecture": None,
        "learning_rate": 3e-4,
        "batch_pixels": 20_000,
    }
    folder, _ = run(replace(recipe, data=[Data(pairs)], steps=40, **changes))
    assert Reader(folder).read(pairs / "one.png").latex == r"a + \beta"
    assert Reader(folder).read(picture("x^2 = y")).latex == "x^2 = y"


def test_a_model_folder_holds_every_weight(tmp_path):
    network = Network(TINY, VOCABULARY)
    with torch.no_grad():
        for weight in network.state_dict().values():
            if weight.is_floating_point():
                weight.add_(torch.rand_like(weight) * 0.1)
                weight.copy_(weight.half())
    export(network, tmp_path, 0)
    torch.testing.assert_close(restore(tmp_path, VOCABULARY).state_dict(), network.state_dict())


@pytest.fixture
def format_one(tmp_path):
    """The shipped model as release 0.1 stored models."""
    for name in GRAPHS:
        shutil.copy(model_folder("printed") / name, tmp_path)
    manifest = Manifest.load(model_folder("printed"))
    stored = {key: getattr(manifest, key) for key in ("architecture", "vocabulary", "samples")}
    stored |= {"calibration": [0, 1, 0, 0], "format": 1}
    (tmp_path / "model.json").write_text(json.dumps(stored))
    return tmp_path


def test_a_folder_of_format_one_reads_as_the_eight_bit_graphs_do(format_one, examples):
    for path in examples.glob("*.png"):
        assert Reader(format_one).read(path).latex == Reader().read(path).latex


def test_the_eight_bit_decoder_stays_near_the_full_one_on_this_cpu(format_one, examples):
    reader, full, errors = Reader(), Model(format_one), []

    def step(inputs):
        outputs = Model.step(reader.model, inputs)
        h = full.step(inputs)[4]
        errors.append(np.linalg.norm(outputs[4] - h) / np.linalg.norm(h))
        return outputs

    reader.model.step = step
    reader.read(examples / "gaussian.png")
    assert np.mean(errors) < 0.06


def test_onnx_runtime_agrees_with_pytorch(format_one):
    folder = format_one
    image = np.random.default_rng(0).random((40, 96), np.float32)
    with torch.no_grad():
        expected = restore(folder, VOCABULARY).eval().encoder(torch.from_numpy(image)[None])
    np.testing.assert_allclose(Model(folder).encode(image)["features"], expected, atol=2e-3)


def test_new_tokens_keep_the_old_weights(tmp_path):
    old = Network(TINY, [token for token in VOCABULARY if token != r"\aleph"])
    export(old, tmp_path, 0)
    new = restore(tmp_path, VOCABULARY)
    assert new.vocabulary == [*old.vocabulary, r"\aleph"]
    torch.testing.assert_close(new.decoder.tokens()[:-1], old.decoder.tokens(), atol=5e-3, rtol=0)


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("stepz = 1\nsteps = 1", "stepz"),
        ("steps = 0", "steps"),
        ("steps = 1\n[architecture]\nwidth = 1", "width"),
    ],
)
def test_a_faulty_recipe_names_its_fault(tmp_path, text, named):
    (tmp_path / "r.toml").write_text(f"output = 'o'\ndata = [{{path = 'p'}}]\n{text}")
    with pytest.raises(DataError, match=named):
        load_recipe(tmp_path / "r.toml")


def test_the_shipped_recipe_describes_the_shipped_model(examples):
    recipe = load_recipe(examples.parent / "recipes" / "printed.toml")
    assert (recipe.architecture or Architecture()) == restore(
        model_folder("printed"), VOCABULARY
    ).architecture
