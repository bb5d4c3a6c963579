"""`mathsight batch` on a real Ray cluster of this machine alone."""

import os
import secrets
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import mathsight


@pytest.fixture(scope="module")
def cluster():
    """The head's process, and the environment that leads to it."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    env = os.environ | {"RAY_USAGE_STATS_ENABLED": "0", "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}
    env |= {"RAY_AUTH_MODE": "token", "RAY_AUTH_TOKEN": secrets.token_hex()}
    # Ray's workers would otherwise yield to the tests that run beside this one.
    env |= {"RAY_worker_niceness": "0"}
    # Ray's sockets need a short path.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        command = [Path(sys.executable).with_name("ray"), "start", "--head", "--block"]
        command += [f"--port={port}", "--num-cpus=2", f"--temp-dir={folder}"]
        command += ["--node-ip-address=127.0.0.1", "--include-dashboard=false"]
        command += ["--object-store-memory=200000000"]
        unbuffered = env | {"PYTHONUNBUFFERED": "1"}
        with psutil.Popen(command, env=unbuffered, stdout=subprocess.PIPE, text=True) as head:
            try:
                assert any("--block" in line for line in head.stdout)
                yield head, env | {"RAY_ADDRESS": f"127.0.0.1:{port}"}
            finally:
                for process in [*head.children(recursive=True), head]:
                    with suppress(psutil.NoSuchProcess):
                        process.kill()


def reading_worker(head):
    """A worker that has loaded the model and is at work."""
    for process in head.children(recursive=True):
        with suppress(psutil.Error):
            is_reading = "read_batch" in " ".join(process.cmdline())
            if is_reading and any("onnxruntime" in m.path for m in process.memory_maps()):
                return process
    return None


def test_no_row_is_lost_or_doubled_when_a_worker_is_killed(cluster, examples, tmp_path):
    head, env = cluster
    images = [path.read_bytes() for path in sorted(examples.glob("*.png"))] + [b"text", None]
    table = pa.table({"id": range(800), "picture": [images[n % len(images)] for n in range(800)]})
    pq.write_table(table, tmp_path / "in.parquet", row_group_size=100)
    command = [sys.executable, "-m", "mathsight", "batch", tmp_path / "in.parquet"]
    command += ["--column", "picture", "--output", tmp_path / "out"]
    with subprocess.Popen(command, env=env) as job:
        while not (worker := reading_worker(head)):
            assert job.poll() is None
            time.sleep(0.1)
        time.sleep(0.5)
        worker.kill()
    assert job.returncode == 0
    rows = pq.read_table(tmp_path / "out").sort_by("id").to_pylist()
    assert [row["id"] for row in rows] == list(range(800))
    wanted = [mathsight.read(image).latex for image in images[:-2]] + [None, None]
    assert [row["latex"] for row in rows] == [wanted[n % len(images)] for n in range(800)]
    assert all((row["latex"] is None) == bool(row["error"]) for row in rows)


def test_image_files_are_read_and_an_output_is_never_added_to(cluster, cli, examples, tmp_path):
    arguments = "batch", examples, "--output", tmp_path / "out"
    assert cli(*arguments, env=cluster[1]).returncode == 0
    again = cli(*arguments, env=cluster[1])
    assert again.returncode == 1 and "already exists" in again.stderr
    rows = pq.read_table(tmp_path / "out").sort_by("source").to_pylist()
    images = [*examples.glob("*.png"), examples / "handwriting" / "note.jpg"]
    assert [row["source"] for row in rows] == sorted(map(str, images))
    result = mathsight.read(rows[0]["source"])
    assert rows[0]["confidence"] == result.confidence
    assert [tuple(token["box"]) for token in rows[0]["tokens"]] == [t.box for t in result.tokens]
