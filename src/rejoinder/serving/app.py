"""The whole server: endpoints and pages, inside their guards."""

from collections.abc import Mapping, Sequence
from typing import Any

from fastapi import FastAPI, Request, Response
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp

from rejoinder.serving.chat_api import chat_api
from rejoinder.serving.guards import guarded
from rejoinder.serving.page import assembled, page_response
from rejoinder.serving.plain_api import plain_api
from rejoinder.serving.refusals import ErrorBody, Refusal
from rejoinder.serving.routing import NO_TELEMETRY
from rejoinder.serving.served import Served

_PAGES = {"/": "playground", "/docs": "reference"}
_PUBLIC_PATHS = (*_PAGES, "/openapi.json", "/health")  # they say nothing of the models


def build_app(
    models: Mapping[str, Served], *, on_loopback: bool = True, api_key: str | None = None, origins: Sequence[str] = ()
) -> ASGIApp:
    api = _endpoints(models, api_key is not None)
    return guarded(api, on_loopback=on_loopback, api_key=api_key, public_paths=_PUBLIC_PATHS, origins=origins)


def _endpoints(models: Mapping[str, Served], needs_key: bool) -> FastAPI:
    api = FastAPI(
        title="rejoinder",
        version="1",
        docs_url=None,  # FastAPI's own pages load from a CDN
        redoc_url=None,
        redirect_slashes=False,
        telemetry=NO_TELEMETRY,
        responses={"4XX": {"model": ErrorBody, "description": "The request was refused."}},
        exception_handlers={HTTPException: _no_endpoint},
        generate_unique_id_function=lambda route: route.name,
    )
    api.include_router(chat_api(models))
    api.include_router(plain_api(models))

    async def page(request: Request) -> Response:
        return page_response(assembled(_PAGES[request.scope["path"]]))

    for path in _PAGES:
        api.add_route(path, page, include_in_schema=False)
    if needs_key:
        _declare_key(api.openapi())
    return api


def _declare_key(schema: dict[str, Any]) -> None:
    schema["components"]["securitySchemes"] = {"key": {"type": "http", "scheme": "bearer"}}
    for path, operations in schema["paths"].items():
        for operation in operations.values():
            operation["security"] = [] if path in _PUBLIC_PATHS else [{"key": []}]


async def _no_endpoint(_: Request, error: HTTPException) -> Response:
    refusal = Refusal(error.status_code, f"{error.detail}. /docs lists the endpoints, and OpenAI's are under /v1.")
    refusal.headers = error.headers
    return refusal.response()
