import json
import subprocess
import sys
import zipfile

from PIL import Image

from mathsight.labels import read_labels


def test_the_examples_are_read_in_silence(cli, examples):
    done = cli("read", examples)
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout.splitlines() == list(read_labels(examples).values())


def test_standard_input(cli, examples):
    with (examples / "quadratic.png").open("rb") as image:
        assert cli("read", "-", stdin=image).stdout == read_labels(examples)["quadratic.png"] + "\n"


def test_bad_files_are_named_and_the_rest_are_read(cli, examples, tmp_path):
    Image.new("L", (50, 50), 255).save(tmp_path / "blank.png")
    (tmp_path / "broken.png").write_text("no image")
    (tmp_path / "empty").mkdir()
    bad = ["missing.png", "blank.png", "broken.png", "empty"]
    done = cli("read", "--json", *bad, examples / "quadratic.png", cwd=tmp_path)
    assert done.returncode == 1
    assert [line.split(": ")[1] for line in done.stderr.splitlines()] == bad
    *errors, good = map(json.loads, done.stdout.splitlines())
    assert [(error["source"], set(error)) for error in errors] == [
        (n, {"source", "error"}) for n in bad
    ]
    assert list(good) == ["source", "latex", "confidence", "tokens"]
    assert set(good["tokens"][0]) == {"text", "box", "probability"}


def test_reading_imports_nothing_that_it_does_not_need():
    code = "import sys, mathsight.cli; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert {"torch", "sacrebleu", "freetype", "jinja2"}.isdisjoint(modules)


def test_the_wheel_carries_the_model(examples, tmp_path):
    command = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(command, cwd=examples.parent, check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        sizes = {entry.filename: entry.file_size for entry in wheel.infolist()}
    assert 1e6 < sum(size for name, size in sizes.items() if "/models/printed/" in name) < 15e6
    assert "mathsight/evaluation/report.html" in sizes
