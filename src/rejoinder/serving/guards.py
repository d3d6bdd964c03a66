"""What a request must pass before an app sees it. Each guard wraps any ASGI app."""

import asyncio
import re
import secrets
from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from starlette.datastructures import Headers
from starlette.middleware.cors import CORSMiddleware
from starlette.requests import ClientDisconnect, Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from rejoinder.serving.address import is_loopback
from rejoinder.serving.refusals import Refusal

MAX_BODY_BYTES = 2**20

_HOST = re.compile(r"(?:\[(.+)\]|([^:]+))(?::\d+)?")


def guarded(
    app: ASGIApp, *, on_loopback: bool, api_key: str | None, public_paths: Collection[str], origins: Sequence[str] = ()
) -> ASGIApp:
    """The last guard added is the first that a request meets, so a refused one's body is never read."""
    app = BodyLimit(app)
    if api_key is not None:
        app = KeyRequired(app, api_key, public_paths)
    if origins:
        app = CORSMiddleware(app, allow_origins=origins, allow_methods=["GET", "POST"], allow_headers=["*"])
    return LocalOnly(app, origins) if on_loopback else app


@dataclass
class _Guard(ABC):
    app: ASGIApp

    @abstractmethod
    async def admit(self, scope: Scope, receive: Receive) -> Receive:
        """Raise a Refusal, or give what the app should read the request from."""

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            admitted = await self.admit(scope, receive) if scope["type"] == "http" else receive
        except Refusal as refusal:
            await refusal.response()(scope, receive, send)
        else:
            await self.app(scope, admitted, send)


@dataclass
class LocalOnly(_Guard):
    """Keeps other sites' pages away from a server on loopback.

    A browser names such a page in Origin. If the site points its own name at this machine, that name is in Host.
    """

    origins: Collection[str] = ()  # pages that may call, besides the server's own

    async def admit(self, scope: Scope, receive: Receive) -> Receive:
        headers = Headers(scope=scope)
        host = headers.get("host", "").lower()
        if not (found := _HOST.fullmatch(host)) or not is_loopback(found[1] or found[2]):
            raise Refusal(403, "This server answers only as localhost or 127.0.0.1.", code="foreign_host")
        if "origin" in headers and headers["origin"] not in (f"http://{host}", *self.origins):
            raise Refusal(403, "This server does not answer other sites' pages.", code="foreign_origin")
        return receive


@dataclass
class KeyRequired(_Guard):
    key: str
    public_paths: Collection[str] = ()

    async def admit(self, scope: Scope, receive: Receive) -> Receive:
        scheme, _, given = Headers(scope=scope).get("authorization", "").partition(" ")
        matches = scheme.lower() == "bearer" and secrets.compare_digest(given.strip().encode(), self.key.encode())
        if not matches and scope["path"] not in self.public_paths:
            message = 'The API key is missing or wrong. Send it in the header "Authorization: Bearer KEY".'
            raise Refusal(401, message, code="invalid_api_key")
        return receive


@dataclass
class BodyLimit(_Guard):
    """Reads the body first, so that one sent in chunks is counted too, and a stalled one cannot hold up a stop."""

    seconds: float = 20

    async def admit(self, scope: Scope, receive: Receive) -> Receive:
        request, body = Request(scope, receive), bytearray()
        self._check(int(request.headers.get("content-length", 0)))
        try:
            async with asyncio.timeout(self.seconds):
                async for chunk in request.stream():
                    body += chunk
                    self._check(len(body))
        except (TimeoutError, ClientDisconnect):
            raise Refusal(408, f"The body did not arrive within {self.seconds:g} seconds.") from None
        unread: list[Message] = [{"type": "http.request", "body": bytes(body)}]

        async def replay() -> Message:
            return unread.pop() if unread else await receive()

        return replay

    def _check(self, size: int) -> None:
        if size > MAX_BODY_BYTES:
            raise Refusal(413, f"The body is over {MAX_BODY_BYTES:,} bytes, the limit.", code="request_too_large")
