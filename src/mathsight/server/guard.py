"""What a request must pass before the application sees it."""

import asyncio
import re
import secrets

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

MAX_BODY = 32 << 20
BODY_SECONDS = 60
_API = "/v1/"
_LOOPBACK = re.compile(r"(localhost|127(\.\d{1,3}){3}|\[::1\])(:\d+)?", re.IGNORECASE)
_TOO_LARGE = f"the request is over {MAX_BODY >> 20} MiB"


def refusal(error: HTTPException) -> JSONResponse:
    """An error as the API reports it."""
    return JSONResponse({"error": error.detail}, error.status_code, error.headers)


class Guard:
    """Checks Host, Origin and token, and bounds the size and the number of API requests."""

    def __init__(self, app: ASGIApp, token: str | None, places: int) -> None:
        self.app, self.token, self.free = app, token, places

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        is_api = scope["path"].startswith(_API)
        if objection := self._objection(Headers(scope=scope), is_api):
            return await refusal(objection)(scope, receive, send)
        self.free -= is_api
        try:
            await self.app(scope, _bounded(receive), send)
        finally:
            self.free += is_api

    def _objection(self, headers: Headers, is_api: bool) -> HTTPException | None:
        host, origin = headers.get("host", ""), headers.get("origin")
        # A web site can point its own name at this machine, but it cannot know the token.
        if not self.token and not _LOOPBACK.fullmatch(host):
            return HTTPException(403, "the Host header must name this machine, as localhost does")
        if origin is not None and origin not in (f"http://{host}", f"https://{host}"):
            return HTTPException(403, "requests from another site's Origin are refused")
        if not is_api:
            return None
        given = headers.get("authorization", "").encode("latin-1")
        if self.token and not secrets.compare_digest(given, f"Bearer {self.token}".encode()):
            advice = "send the server's token as 'Authorization: Bearer TOKEN'"
            return HTTPException(401, advice, {"WWW-Authenticate": "Bearer"})
        if int(headers.get("content-length", 0)) > MAX_BODY:
            return HTTPException(413, _TOO_LARGE)
        if not self.free:
            return HTTPException(503, "the queue is full; try again", {"Retry-After": "1"})
        return None


def _bounded(receive: Receive) -> Receive:
    """Stop a body that grows too large, or that comes so slowly as to keep others out."""
    left, deadline = MAX_BODY, asyncio.get_running_loop().time() + BODY_SECONDS

    async def bounded() -> Message:
        nonlocal left
        try:
            async with asyncio.timeout_at(deadline):
                message = await receive()
        except TimeoutError:
            raise HTTPException(408, f"the request took over {BODY_SECONDS} s to send") from None
        left -= len(message.get("body", b""))
        if left < 0:
            raise HTTPException(413, _TOO_LARGE)
        return message

    return bounded
