import json
import os
import pty
import resource
import shutil
import subprocess
import sys
import time
import zipfile

import onnxruntime
import pytest
from PIL import Image

import mathsight


@pytest.fixture(scope="module")
def folder(examples, tmp_path_factory):
    """Enough images for several processes, one of them broken."""
    folder = tmp_path_factory.mktemp("many")
    for number in range(45):
        source = examples / ("quadratic.png", "gaussian.png")[number % 2]
        shutil.copy(source, folder / f"{number:02}.png")
    (folder / "03.png").write_text("no image")
    return folder


@pytest.mark.parametrize("options", [[], ["--json"]])
def test_a_run_goes_on_after_a_full_disk(cli, folder, tmp_path, options):
    whole, cut = tmp_path / "whole", tmp_path / "cut"
    cli("read", folder, *options, "--output", whole, "--jobs", 1)
    assert len(whole.read_bytes().splitlines()) == 45
    room = whole.stat().st_size // 8 + 7
    full = cli(
        *("read", folder, *options, "--output", cut),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)),
    )
    assert (full.returncode, cut.stat().st_size) == (1, room)
    assert "Traceback" not in full.stderr
    for _ in range(2):
        assert cli("read", folder, *options, "--output", cut).returncode == 1
        assert cut.read_bytes() == whole.read_bytes()


def test_a_run_goes_on_after_a_kill(cli, folder, tmp_path):
    arguments = "read", *[folder] * 4, "--json", "--output", (file := tmp_path / "rows")
    with subprocess.Popen([sys.executable, "-m", "mathsight", *arguments]) as process:
        while not (file.exists() and file.stat().st_size):
            time.sleep(0.005)
        process.kill()
    assert file.read_text().count("\n") < 180
    cli(*arguments)
    sources = [json.loads(line)["source"] for line in file.read_text().splitlines()]
    assert sources == sorted(map(str, folder.iterdir())) * 4


def test_a_provider_is_used_or_refused(cli, examples):
    image = examples / "quadratic.png"
    for provider in onnxruntime.get_available_providers():
        assert (
            cli("read", image, "--provider", provider).stdout == mathsight.read(image).latex + "\n"
        )
    done = cli("read", image, "--provider", "abacus")
    assert (done.returncode, done.stdout) == (1, "")
    assert "no provider 'abacus'" in done.stderr


@pytest.mark.parametrize("options", [[], ["--json"], ["--format", "docx"]])
def test_another_file_is_never_changed(cli, examples, tmp_path, options):
    (thesis := tmp_path / "thesis.tex").write_text("Years of work.\n")
    done = cli("read", examples, *options, "--output", thesis)
    assert (done.returncode, "exists" in done.stderr) == (1, True)
    assert thesis.read_text() == "Years of work.\n"


def test_a_word_document_has_an_equation_for_each_image(cli, examples, tmp_path):
    assert (
        cli("read", examples, "--format", "docx", "--output", tmp_path / "a.docx").returncode == 0
    )
    assert zipfile.ZipFile(tmp_path / "a.docx").read("word/document.xml").count(b"<m:oMath>") == 5


def test_the_progress_bar_leaves_piped_output_whole(folder):
    screen, terminal = pty.openpty()
    command = [sys.executable, "-m", "mathsight", "read", "--json", folder]
    env = os.environ | {"TERM": "xterm"}
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=terminal, env=env) as process:
        os.close(terminal)
        rows = [json.loads(line) for line in process.stdout]
    assert [row["source"] for row in rows] == sorted(map(str, folder.iterdir()))
    assert b"Reading" in os.read(screen, 4000)


def test_the_preview_goes_to_stderr_and_needs_no_tex(cli, examples):
    done = cli("read", "--preview", examples / "quadratic.png", env=os.environ | {"PATH": ""})
    assert done.stdout == mathsight.read(examples / "quadratic.png").latex + "\n"
    assert len({dots for dots in done.stderr if "\u2800" < dots <= "\u28ff"}) > 20


def test_what_is_rendered_reads_back(cli, tmp_path):
    latex, bare = r"\sum_{k=1}^n \frac{1}{k^2} \leq 2", os.environ | {"PATH": ""}
    assert cli("render", "-", "--output", tmp_path / "a.png", input=latex, env=bare).returncode == 0
    assert mathsight.read(Image.open(tmp_path / "a.png")).latex == latex
    assert cli("render", latex).stdout.startswith("<svg")
    assert "unknown symbol" in cli("render", r"\nosuch").stderr
    assert "exists" in cli("render", "x", "--output", tmp_path / "a.png").stderr


@pytest.mark.parametrize(
    ("module", "arguments"), [("typst", ["render", "x"]), ("uvicorn", ["serve"])]
)
def test_a_missing_extra_is_named(module, arguments):
    code = f"import sys, mathsight.cli; sys.modules['{module}'] = None; mathsight.cli.main()"
    done = subprocess.run([sys.executable, "-c", code, *arguments], capture_output=True, text=True)
    assert (done.returncode, "pip install '.[all]'" in done.stderr) == (1, True)
