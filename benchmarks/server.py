"""Load `mathsight serve`, check its answers against the command's, and watch its memory.

python benchmarks/server.py FOLDER --scale 0.5 --requests 20000
"""

import argparse
import http.client
import json
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

from mathsight.evaluation.answers import load_input

COMMAND = [sys.executable, "-m", "mathsight"]
ROUNDS = 10


def megabytes(process: int) -> float:
    """The resident memory of a process and its children, on Linux."""
    pages = int(Path(f"/proc/{process}/statm").read_text().split()[1])
    children = Path(f"/proc/{process}/task/{process}/children").read_text().split()
    return pages * 4096 / 1e6 + sum(megabytes(int(child)) for child in children)


def post(address: str, file: Path) -> dict:
    head = f'--edge\r\nContent-Disposition: form-data; name="image"; filename="{file.name}"\r\n\r\n'
    body = head.encode() + file.read_bytes() + b"\r\n--edge--\r\n"
    connection = http.client.HTTPConnection(address)
    connection.request(
        "POST", "/v1/read", body, {"Content-Type": "multipart/form-data; boundary=edge"}
    )
    with closing(connection):
        return json.load(connection.getresponse())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--scale", type=float, default=1.0, help="resize the images beforehand")
    parser.add_argument("--requests", type=int, default=2000)
    parser.add_argument("--clients", type=int, default=16)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as work:
        for path in sorted(options.folder.glob("*.png"))[: options.requests // ROUNDS]:
            load_input(path, options.scale).save(Path(work, path.name))
        files = sorted(Path(work).iterdir())
        start = time.perf_counter()
        printed = subprocess.run([*COMMAND, "read", "--json", "."], cwd=work, capture_output=True)
        print(f"the command: {len(files) / (time.perf_counter() - start):.0f} images a second")
        expected = [json.loads(line) for line in printed.stdout.splitlines()]

        server = subprocess.Popen([*COMMAND, "serve", "--port", "0"], stderr=subprocess.PIPE)
        try:
            address = server.stderr.readline().decode().split("/")[2]
            for number in range(1, ROUNDS + 1):
                start = time.perf_counter()
                with ThreadPoolExecutor(options.clients) as clients:
                    answers = list(clients.map(lambda file: post(address, file), files))
                rate = len(files) / (time.perf_counter() - start)
                print(
                    f"{number * len(files):>6} requests: {rate:.0f} a second, "
                    f"{megabytes(server.pid):.0f} MB, same as the command: {answers == expected}",
                    flush=True,
                )
        finally:
            server.terminate()


if __name__ == "__main__":
    main()
