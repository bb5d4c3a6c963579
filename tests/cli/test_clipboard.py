"""With real xclip under Xvfb, and real wl-clipboard under a headless Sway."""

import os
import shutil
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import pytest

from mathsight.labels import read_labels

BARE = {key: value for key, value in os.environ.items() if "DISPLAY" not in key}
QUIET = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}


class Desktop(NamedTuple):
    env: dict
    copier: list
    paster: list

    def copy(self, content, kind):
        subprocess.run([*self.copier, "-t", kind], input=content, env=self.env, check=True, **QUIET)
        for _ in range(100):
            if self.paste(kind) == content:
                return
            time.sleep(0.05)

    def paste(self, kind=None):
        command = self.paster + (["-t", kind] if kind else [])
        return subprocess.run(command, env=self.env, capture_output=True, check=False).stdout


@contextmanager
def running(command, **options):
    with subprocess.Popen(command, stderr=subprocess.DEVNULL, **options) as process:
        try:
            yield process
        finally:
            process.terminate()


@pytest.fixture(scope="module", params=["x11", "wayland"])
def desktop(request):
    if request.param == "x11":
        with running(["Xvfb", "-displayfd", "1", "-noreset"], stdout=subprocess.PIPE) as server:
            env = BARE | {"DISPLAY": f":{int(server.stdout.readline())}"}
            xclip = ["xclip", "-selection", "clipboard"]
            yield Desktop(env, xclip, [*xclip, "-o"])
        return
    with tempfile.TemporaryDirectory() as folder:
        env = BARE | {
            "XDG_RUNTIME_DIR": folder,
            "WLR_BACKENDS": "headless",
            "WLR_RENDERER": "pixman",
        }
        # Sway does not run as root.
        user = "nobody" if os.geteuid() == 0 else None
        if user:
            shutil.chown(folder, user)
        (config := Path(folder, "config")).write_text("xwayland disable\n")
        command = ["sway", "--unsupported-gpu", "--config", config]
        with running(command, env=env, user=user, group=user and "nogroup") as server:
            while not (sockets := list(Path(folder).glob("wayland-?"))):
                assert server.poll() is None
                time.sleep(0.05)
            env["WAYLAND_DISPLAY"] = sockets[0].name
            yield Desktop(env, ["wl-copy"], ["wl-paste", "--no-newline"])


def test_the_clipboard_is_written_only_when_asked(cli, desktop, examples):
    latex, png = read_labels(examples)["quadratic.png"], (examples / "quadratic.png").read_bytes()
    desktop.copy(png, "image/png")
    assert cli("read", "--clipboard", env=desktop.env).stdout == latex + "\n"
    assert desktop.paste("image/png") == png
    cli("read", "--clipboard", "--copy", "--format", "markdown", env=desktop.env, timeout=60)
    assert desktop.paste().decode() == f"$${latex}$$"


def test_text_on_the_clipboard_is_named_and_kept(cli, desktop):
    desktop.copy(b"some words", "text/plain")
    done = cli("read", "--clipboard", "--copy", env=desktop.env)
    assert (done.returncode, done.stderr) == (1, "mathsight: the clipboard holds no image\n")
    assert desktop.paste("text/plain") == b"some words"


def test_watching_reads_each_new_image_and_not_the_old_one(started, desktop, examples):
    desktop.copy((examples / "cases.png").read_bytes(), "image/png")
    with started("watch", env=desktop.env) as watcher:
        for name in ("quadratic.png", "gaussian.png"):
            desktop.copy((examples / name).read_bytes(), "image/png")
            assert watcher.stdout.readline() == read_labels(examples)[name] + "\n"


def test_watching_a_folder_waits_for_each_new_file(started, desktop, examples, tmp_path):
    shutil.copy(examples / "cases.png", tmp_path)
    latex = read_labels(examples)["quadratic.png"]
    with started("watch", tmp_path, "--copy", env=desktop.env) as watcher:
        (tmp_path / "notes.txt").write_text("no image")
        (tmp_path / "Shot 1.PNG").touch()
        time.sleep(0.6)
        shutil.copy(examples / "quadratic.png", tmp_path / "Shot 1.PNG")
        assert watcher.stdout.readline() == latex + "\n"
        assert desktop.paste().decode() == latex


def test_a_missing_tool_is_named(cli):
    done = cli("read", "--clipboard", env=BARE | {"PATH": ""})
    assert (done.returncode, "xclip" in done.stderr) == (1, True)
