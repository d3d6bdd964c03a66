"""What every endpoint shares: strict JSON in, every failure as an error body, and no work for a client that left."""

import asyncio
import logging
import traceback
from collections.abc import Callable, Coroutine
from typing import Any

import pydantic_core
from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.routing import APIRoute

from rejoinder.errors import RejoinderError
from rejoinder.serving.refusals import Refusal

NO_TELEMETRY: Any = {"logs": False, "tracing": False}  # they would quote requests to any OpenTelemetry in the process

_CLIENT_LEFT = 499  # nobody receives it

_log = logging.getLogger("rejoinder.serving")


class _JsonRequest(Request):
    async def json(self) -> Any:
        """Python's own parser lets NaN and half characters through."""
        try:
            return pydantic_core.from_json(await self.body(), allow_inf_nan=False, cache_strings=False)
        except ValueError as error:
            raise Refusal(400, f"The body is not valid JSON in UTF-8: {error}.") from None


class Route(APIRoute):
    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handler = super().get_route_handler()

        async def answer(request: Request) -> Response:
            try:
                if request.method == "POST" and _media_type(request) != "application/json":
                    raise Refusal(415, 'Send JSON, with the header "Content-Type: application/json".')
                return await handler(request)
            except Exception as error:
                return _refusal(error).response()

        async def answer_while_wanted(plain: Request) -> Response:
            request = _JsonRequest(plain.scope, plain.receive)
            await request.body()  # after which only a disconnection can be received
            answering, leaving = asyncio.create_task(answer(request)), asyncio.ensure_future(plain.receive())
            try:
                await asyncio.wait([answering, leaving], return_when=asyncio.FIRST_COMPLETED)
                return answering.result() if answering.done() else Response(status_code=_CLIENT_LEFT)
            finally:
                answering.cancel()
                leaving.cancel()

        return answer_while_wanted


def _media_type(request: Request) -> str:
    return request.headers.get("content-type", "").partition(";")[0].strip().lower()


def _refusal(error: Exception) -> Refusal:
    if isinstance(error, Refusal):
        return error
    if isinstance(error, RejoinderError):
        return Refusal(400, str(error))
    if isinstance(error, RequestValidationError):
        fault = error.errors()[0]
        param = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in fault["loc"][1:])[1:]
        return Refusal(400, f"{param or 'The body'}: {fault['msg']}.", param=param or None)
    # Without the exception's message, which may quote a user.
    _log.error("%s in a request:\n%s", type(error).__name__, "".join(traceback.format_tb(error.__traceback__)))
    return Refusal(500, "The server failed on this request. Its log says where.")
