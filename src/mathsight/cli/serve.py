"""`mathsight serve`."""

from typing import Annotated

import typer

from mathsight.cli import options
from mathsight.cli.terminal import complain
from mathsight.errors import needs_extra
from mathsight.recognition.workers import default_jobs


def serve(
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")] = 8000,
    host: Annotated[
        str, typer.Option(help="The address to bind. Any but loopback needs a token.")
    ] = "127.0.0.1",
    token: Annotated[
        str | None,
        typer.Option(envvar="MATHSIGHT_TOKEN", help="A secret that every API request must carry."),
    ] = None,
    model: options.ModelName = "printed",
    jobs: options.Jobs = None,
    provider: options.Provider = None,
) -> None:
    """Serve the web page and the HTTP API. Needs the extra 'all'."""
    with needs_extra("all", "the server"):
        from mathsight.server.run import run

    run(host, port, token, model, jobs or default_jobs(), lambda url: complain(f"serving {url}"))
