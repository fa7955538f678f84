"""What keeps other users of this computer, and other sites in its browser, away from the desk."""

import secrets

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_HEADERS = {
    "content-security-policy": "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'; base-uri 'none'",
    "referrer-policy": "same-origin",
    "x-content-type-options": "nosniff",
    "cross-origin-resource-policy": "same-origin",
    "cache-control": "no-store",
}
"""On every answer that does not set its own."""
_LONGEST_REQUEST = 8_000_000
"""Bytes."""


class Guard:
    """Lets through only requests whose path begins with the `token`, and that name this very `port` of this computer.

    The token is in the path and not in a cookie, which a browser would send to every other port too.
    """

    def __init__(self, app: ASGIApp, token: str, port: int) -> None:
        self._app, self._token = app, token
        self._hosts = {f"{name}:{port}".removesuffix(":80") for name in ("127.0.0.1", "localhost")}

    def _refusal(self, scope: Scope) -> PlainTextResponse | None:
        headers, given = Headers(scope=scope), scope["path"].removeprefix("/").partition("/")[0]
        host, length = headers.get("host"), headers.get("content-length", "0")
        if host not in self._hosts or headers.get("origin", f"http://{host}") != f"http://{host}":
            return PlainTextResponse("The desk answers only its own page.", 403)
        if not secrets.compare_digest(given.encode(errors="replace"), self._token.encode()):
            return PlainTextResponse("Open the whole address that scribe desk printed. It is new at each start.", 403)
        if "transfer-encoding" in headers or not length.isdecimal() or int(length) > _LONGEST_REQUEST:
            return PlainTextResponse("That request is too long.", 413)
        return None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                for name, value in _HEADERS.items():
                    MutableHeaders(scope=message).setdefault(name, value)
            await send(message)

        await (self._refusal(scope) or self._app)(scope, receive, send_with_headers)
