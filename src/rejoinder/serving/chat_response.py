"""Replies as OpenAI's chat completion, whole or in server-sent events."""

import json
import secrets
import time
from collections.abc import Iterator
from typing import Any, Literal

from pydantic import BaseModel, Field

from rejoinder.corpus.tokenizer import Tokenizer
from rejoinder.decoding.replier import Unfinished
from rejoinder.decoding.selection import Reply
from rejoinder.models.model import Codec
from rejoinder.serving.chat_request import ChatRequest


class Answer(BaseModel):
    role: Literal["assistant"] = "assistant"
    content: str = Field(description="Empty where there is no suggestion.")
    refusal: None = None


class Choice(BaseModel):
    index: int
    message: Answer
    finish_reason: Literal["stop", "length"]
    logprobs: None = None
    sentence_function: str | None = Field(default=None, description="The reply's function.")
    score: float | None = Field(default=None, description="Higher is better. It is null where there is no suggestion.")


class Usage(BaseModel):
    prompt_tokens: int = Field(description="Those that the model read, from the end of the last user message.")
    completion_tokens: int = Field(description="Those in the text of all choices.")
    total_tokens: int


class Completion(BaseModel):
    id: str
    object: Literal["chat.completion"] = "chat.completion"
    created: int
    model: str = Field(description="The model that answered.")
    choices: list[Choice]
    usage: Usage


def completion(request: ChatRequest, model: str, codec: Codec, post: str, replies: list[Reply]) -> Completion:
    """Where there are fewer replies than were asked for, the last choices are empty."""
    counted = [_choice(index, reply, request, codec.tokenizer) for index, reply in enumerate(replies)]
    choices = [choice for choice, _ in counted]
    for index in range(len(replies), request.n or 1):
        choices.append(Choice(index=index, message=Answer(content=""), finish_reason="stop"))
    read, written = int(codec.posts([post]).lengths[0]), sum(count for _, count in counted)
    usage = Usage(prompt_tokens=read, completion_tokens=written, total_tokens=read + written)
    name = f"chatcmpl-{secrets.token_hex(12)}"
    return Completion(id=name, created=int(time.time()), model=model, choices=choices, usage=usage)


def _choice(index: int, reply: Reply, request: ChatRequest, tokenizer: Tokenizer) -> tuple[Choice, int]:
    """Also count its tokens. Replies are ranked whole, so a limit cuts the best reply and does not pick a worse one."""
    text, too_long = reply.text, isinstance(reply, Unfinished)
    tokens, limit = tokenizer.encode([text])[0], request.max_completion_tokens or request.max_tokens
    if limit and len(tokens) > limit:
        tokens, too_long = tokens[:limit], True
        while (text := tokenizer.decode(tokens)).endswith("\ufffd"):  # an approved reply, cut within a character
            tokens.pop()
    if stops := [text.index(stop) for stop in request.stop or [] if stop and stop in text]:
        text, too_long = text[: min(stops)], False
        tokens = tokenizer.encode([text])[0][: len(tokens)]
    choice = Choice(
        index=index,
        message=Answer(content=text),
        finish_reason="length" if too_long else "stop",
        sentence_function=reply.function,
        score=reply.score,
    )
    return choice, len(tokens)


def events(whole: Completion, include_usage: bool) -> str:
    """In ASCII, since some clients end a line at other characters than the protocol does."""
    head = {"id": whole.id, "object": "chat.completion.chunk", "created": whole.created, "model": whole.model}
    usage = {"usage": None} if include_usage else {}
    chunks = [{**head, "choices": [step], **usage} for choice in whole.choices for step in _steps(choice)]
    if include_usage:
        chunks.append({**head, "choices": [], "usage": whole.usage.model_dump()})
    return "".join(f"data: {data}\n\n" for data in [*map(json.dumps, chunks), "[DONE]"])


def _steps(choice: Choice) -> Iterator[dict[str, Any]]:
    """The role comes once, because clients join whatever deltas repeat."""
    plain = {"index": choice.index, "logprobs": None, "finish_reason": None}
    extras = {"sentence_function": choice.sentence_function, "score": choice.score}
    yield {**plain, "delta": {"role": "assistant", "content": ""}, **extras}
    yield {**plain, "delta": {"content": choice.message.content}}
    yield {**plain, "delta": {}, "finish_reason": choice.finish_reason}
