import json
import os
import re
import signal
import socket
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import httpx
import pytest


@pytest.fixture
def client(url):
    with httpx.Client(base_url=url, trust_env=False, timeout=60) as client:
        yield client


@pytest.fixture
def upload(examples):
    return {"image": ("quadratic.png", (examples / "quadratic.png").read_bytes())}


def begin_post(url, length):
    """A connection that has sent the head of a request, and none of its body."""
    address = httpx.URL(url)
    connection = socket.create_connection((address.host, address.port), timeout=20)
    connection.sendall(
        b"POST /v1/read HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n"
        b"Content-Type: multipart/form-data; boundary=b\r\n\r\n" % length
    )
    return connection


def test_the_answer_is_the_commands(client, upload, cli, examples):
    printed = cli("read", "--json", "--format", "typst", "quadratic.png", cwd=examples).stdout
    answer = client.post("/v1/read", files=upload, data={"format": "typst"})
    assert answer.json() == json.loads(printed)


def test_a_region_of_a_pdf(client, paper):
    fields = {"page": 2, "box": "100,120,330,165"}
    answer = client.post("/v1/read", files={"image": paper.read_bytes()}, data=fields)
    assert answer.json()["latex"] == r"y = \frac{a + b}{2} - c^2"


@pytest.mark.parametrize(
    ("fields", "content", "cause"),
    [
        ({}, b"plain text", "not a PNG"),
        ({}, b"", "empty"),
        ({}, b"%PDF-1.7 and no more", "damaged"),
        ({"box": "1,2"}, None, "X0,Y0,X1,Y1"),
        ({"box": "9000,9000,9100,9100"}, None, "none of"),
        ({"page": 2}, None, "no page 2"),
        ({"format": "rtf"}, None, "format"),
    ],
)
def test_bad_input_is_named(client, upload, fields, content, cause):
    files = upload if content is None else {"image": content}
    answer = client.post("/v1/read", files=files, data=fields)
    assert answer.status_code == 422
    assert cause in answer.json()["error"]


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "site.test"},
        {"Host": "localhost.test"},
        {"Origin": "http://site.test"},
        {"Origin": "null"},
    ],
)
def test_other_sites_are_refused(client, upload, headers):
    assert client.post("/v1/read", files=upload, headers=headers).status_code == 403


def test_an_oversized_body_is_refused_before_it_is_sent(url):
    with begin_post(url, 1 << 30) as connection:
        assert connection.recv(100).startswith(b"HTTP/1.1 413")


def test_an_oversized_body_of_no_stated_length_is_refused(client):
    head = b'--b\r\nContent-Disposition: form-data; name="image"; filename="a"\r\n\r\n'
    kind = {"Content-Type": "multipart/form-data; boundary=b"}
    answer = client.post("/v1/read", content=iter([head, *[bytes(1 << 20)] * 33]), headers=kind)
    assert answer.status_code == 413


def test_a_full_queue_sheds_load_and_recovers(url, client, upload):
    with ExitStack() as held:
        for _ in range(32):
            held.enter_context(begin_post(url, 100))
        assert client.get("/health").json() == {"status": "ok"}
        refused = client.post("/v1/read", files=upload)
        assert (refused.status_code, refused.headers["Retry-After"]) == (503, "1")
    assert 200 in (client.post("/v1/read", files=upload).status_code for _ in range(20))


def test_another_address_needs_a_token(cli):
    done = cli("serve", "--host", "0.0.0.0", "--port", 0, timeout=60)
    assert (done.returncode, "MATHSIGHT_TOKEN" in done.stderr) == (1, True)


def test_a_token_is_checked_and_a_dead_worker_is_replaced(started, upload):
    secret = os.environ | {"MATHSIGHT_TOKEN": "s3cret"}
    with started("serve", "--port", 0, "--jobs", 1, env=secret) as server:

        def status(token):
            headers = {"Authorization": f"Bearer {token}", "Host": "any.test"}
            address = server.greeting.split()[-1] + "v1/read"
            return httpx.post(
                address, files=upload, headers=headers, trust_env=False, timeout=60
            ).status_code

        assert (status("wrong"), status("s3cret")) == (401, 200)
        for child in Path(f"/proc/{server.pid}/task/{server.pid}/children").read_text().split():
            if "spawn_main" in Path(f"/proc/{child}/cmdline").read_text():
                os.kill(int(child), signal.SIGKILL)
        assert (status("s3cret"), status("s3cret")) == (503, 200)
        server.terminate()
        assert (server.communicate(timeout=30)[1], server.returncode) == ("", 0)


def test_the_openapi_page_needs_no_other_site(client):
    links = re.findall(r'(?:src|href)="([^"]+)"', client.get("/docs").text)
    assert links
    assert all(link.startswith("/") and client.get(link).status_code == 200 for link in links)


def test_schemathesis_finds_no_server_error(url, tmp_path):
    command = [Path(sys.executable).with_name("schemathesis"), "run", url + "openapi.json"]
    command += [
        "--checks",
        "not_a_server_error,status_code_conformance,response_schema_conformance",
    ]
    command += ["--max-examples", "40", "--seed", "1"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout


def test_handwriting_is_read_from_a_file_or_from_strokes(client, examples):
    upload = {"image": (examples / "handwriting" / "note.inkml").read_bytes()}
    assert "handwritten" in client.post("/v1/read", files=upload).json()["hint"]
    answer = client.post("/v1/read", files=upload, data={"model": "handwritten"}).json()
    assert answer["latex"] == r"y = x^2 + \frac{3}{a}" and "hint" not in answer
    assert client.post("/v1/read", files=upload, data={"model": "/etc"}).status_code == 422
    strokes = [[[0, 0], [20, 24]], [[20, 0], [0, 24]]]
    strokes.append([[24, -10], [29, -14], [33, -10], [25, 0], [35, 0]])
    assert client.post("/v1/strokes", json={"strokes": strokes}).json()["latex"] == "x^2"
    assert client.post("/v1/strokes", json={"strokes": [[[1]]]}).status_code == 422
