"""Binding an address and serving until stopped."""

import signal
import socket
import sys
from collections.abc import Callable
from ipaddress import ip_address

import uvicorn

from mathsight.errors import SetupError
from mathsight.recognition.model import Model, model_folder
from mathsight.server.app import create_app
from mathsight.server.guard import Guard
from mathsight.server.pool import Pool


def run(
    host: str, port: int, token: str | None, model: str, jobs: int, announce: Callable[[str], None]
) -> None:
    """Serve, and `announce` the address once requests can be sent."""
    Model(model_folder(model))
    # Uvicorn raises the signal again once it has stopped, and the workers are yet to be ended.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    family, kind, protocol, _, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
    if not token and not ip_address(address[0]).is_loopback:
        raise SetupError(f"other machines can reach {host}; set MATHSIGHT_TOKEN to a secret")
    # Asyncio turns off the delay of small writes only on a socket that names its protocol.
    bound = socket.create_server(address, family=family).detach()
    with socket.socket(family, kind, protocol, bound) as listener, Pool(jobs, model) as pool:
        app = Guard(create_app(pool), token or None, places=max(32, 4 * jobs))
        config = uvicorn.Config(
            app, log_level="warning", proxy_headers=False, ws="none", timeout_graceful_shutdown=5
        )
        name, port = listener.getsockname()[:2]
        announce(f"http://{f'[{name}]' if ':' in name else name}:{port}/")
        uvicorn.Server(config).run([listener])
