"""OpenAI's chat-completions request, and what it asks of a reply model. Fields that are not named are ignored."""

from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from rejoinder.bot import check_not_empty, check_posts
from rejoinder.corpus.pairs import Pair, clean
from rejoinder.decoding.options import LOWEST_TEMPERATURE, Options
from rejoinder.serving.fields import Body, Count, Name, Share
from rejoinder.serving.refusals import Refusal
from rejoinder.serving.served import Rules
from rejoinder.settings import MAX_SEED

_MOST_STOPS = 64  # OpenAI takes four, but front ends for local models send more


class Part(Body):
    type: str
    """Only `text` parts are read."""
    text: str | None = None


# A union's faults would be reported for each of its members, so a string is made a list first.
Content = Annotated[
    list[Part],
    Field(fail_fast=True),
    BeforeValidator(
        lambda given: [{"type": "text", "text": given}] if isinstance(given, str) else given,
        json_schema_input_type=str | list[Part],
    ),
]
Stops = Annotated[
    list[str],
    Field(fail_fast=True, max_length=_MOST_STOPS),
    BeforeValidator(lambda given: [given] if isinstance(given, str) else given, json_schema_input_type=str | list[str]),
]
TokenLimit = Annotated[int, Field(ge=1)]


class Message(Body):
    role: str
    content: Content | None = None


class StreamOptions(Body):
    include_usage: bool | None = None
    """End with a chunk that holds `usage`."""


class ResponseFormat(Body):
    type: str


class ChatRequest(Body):
    model: Name | None = None
    """A served model, such as `bot`, or one with a function, such as `bot:question`."""
    messages: list[Message] = Field(
        fail_fast=True, examples=[[{"role": "user", "content": "I just got back from Lisbon"}]]
    )
    """Only the last user message is answered."""
    sentence_function: Name | None = None
    """The replies' function. It overrules one in the model's name."""
    n: Count | None = Field(None, examples=[3])
    """The number of choices. They differ, and come best first."""
    temperature: Annotated[float, Field(ge=0, le=2)] | None = None
    """Above 0, the replies are sampled. Leave it out for the best ones."""
    top_p: Share | None = None
    """Sample from the likeliest tokens that hold this share."""
    seed: Annotated[int, Field(ge=-(2**63), lt=2**64)] | None = None
    """Makes sampling repeatable."""
    stop: Stops | None = None
    """A reply is cut before the first of these."""
    max_completion_tokens: TokenLimit | None = None
    """A reply is cut after this many tokens."""
    max_tokens: TokenLimit | None = None
    """The older name of `max_completion_tokens`."""
    stream: bool | None = None
    """Answer in server-sent events."""
    stream_options: StreamOptions | None = None
    response_format: ResponseFormat | None = None
    """Only `text` is supported."""
    tool_choice: Any = None
    """Only `auto` and `none` are supported. No tool is ever called."""
    logprobs: bool | None = None
    """Only `false` is supported."""

    def check_supported(self) -> None:
        """Refuse to give plain text to a program that counts on something else."""
        demands = {
            "response_format": self.response_format is not None and self.response_format.type != "text",
            "tool_choice": self.tool_choice not in (None, "auto", "none"),
            "logprobs": self.logprobs,
        }
        if param := next(filter(demands.get, demands), None):
            message = f"This model gives only plain text. Leave out {param}."
            raise Refusal(400, message, param=param, code="unsupported_parameter")

    def post(self) -> Pair:
        last = next((message for message in reversed(self.messages) if message.role == "user"), None)
        if last is None:
            raise Refusal(400, 'No message has the role "user". Add one to reply to.', param="messages")
        text = "\n".join(part.text for part in last.content or [] if part.type == "text" and part.text)
        check_not_empty(text)
        check_posts([Pair(text, "")])
        return Pair(clean(text), "")

    def options(self, rules: Rules) -> Options:
        """Front ends send a temperature unasked, so it gives way to the server's rules, which need `best`."""
        n, fixed = self.n or 1, rules.candidates is not None or rules.min_score is not None
        if fixed or self.top_p == 0 or (self.temperature is not None and self.temperature < LOWEST_TEMPERATURE):
            return Options.checked(n, min_score=rules.min_score)
        seed = None if self.seed is None else self.seed % (MAX_SEED + 1)
        return Options.checked(n, None, seed, self.temperature, self.top_p)
