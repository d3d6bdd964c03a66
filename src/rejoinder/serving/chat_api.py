"""The endpoints that OpenAI's clients call."""

import time
from collections.abc import Mapping
from typing import Literal

from fastapi import APIRouter, Response
from pydantic import BaseModel, Field

from rejoinder.serving.chat_request import ChatRequest
from rejoinder.serving.chat_response import Completion, completion, events
from rejoinder.serving.names import resolve, unknown_model, with_families
from rejoinder.serving.routing import Route
from rejoinder.serving.served import Served


class Model(BaseModel):
    id: str = Field(description="What to send as `model`.")
    object: Literal["model"] = "model"
    created: int = Field(description="When the server started.")
    owned_by: str = "rejoinder"
    root: str = Field(description="The served model that answers to it.")
    sentence_function: str | None = Field(description="The function or family that it asks for.")


class ModelList(BaseModel):
    object: Literal["list"] = "list"
    data: list[Model]


def chat_api(models: Mapping[str, Served]) -> APIRouter:
    router, started = APIRouter(prefix="/v1", tags=["OpenAI"], route_class=Route), int(time.time())

    @router.post("/chat/completions", response_model=Completion)
    async def complete_a_chat(body: ChatRequest) -> Completion | Response:
        """Reply to the last user message. The other messages, and fields that are not listed here, are ignored."""
        body.check_supported()
        name, function = resolve(body.model, models)
        served, function, pair = models[name], body.sentence_function or function, body.post()
        replies = await served.reply(pair, function, body.options(served.rules))
        whole = completion(body, _id(name, function), served.bot.model.codec, pair.post, replies)
        if not body.stream:
            return whole
        include_usage = bool(body.stream_options and body.stream_options.include_usage)
        return Response(events(whole, include_usage), media_type="text/event-stream")

    @router.get("/models")
    async def list_the_models() -> ModelList:
        """Each served model, and then each with every function that it can be asked for, as in `bot:question`."""
        ways: list[tuple[str, str | None]] = [(name, None) for name in models]
        for name, served in models.items():
            ways += [(name, function) for function in with_families(await served.functions())]
        listed = [
            Model(id=_id(name, function), created=started, root=name, sentence_function=function)
            for name, function in ways
            if resolve(_id(name, function), models) == (name, function)  # another model's name may hide it
        ]
        return ModelList(data=listed)

    @router.get("/models/{model:path}")
    async def describe_a_model(model: str) -> Model:
        """One entry of the list."""
        for listed in (await list_the_models()).data:
            if listed.id == model:
                return listed
        raise unknown_model(model, models)

    return router


def _id(name: str, function: str | None) -> str:
    return f"{name}:{function}" if function else name
