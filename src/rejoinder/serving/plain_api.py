"""`reply`, `score` and `label`. Each answers with the object that its command prints under `--json`."""

from collections.abc import Mapping

from fastapi import APIRouter
from pydantic import BaseModel, ConfigDict, Field

from rejoinder.bot import check_not_empty
from rejoinder.corpus.pairs import Pair, clean
from rejoinder.decoding.options import DECODINGS, Options
from rejoinder.functions.knowledge import Side
from rejoinder.serving.fields import Body, Count, Name, Share, Text
from rejoinder.serving.names import resolve
from rejoinder.serving.routing import Route
from rejoinder.serving.served import Rules, Served

_POST, _REPLY = "I just got back from Lisbon", "How was the trip?"


class _Request(Body):
    model_config = ConfigDict(extra="forbid")  # a misspelled min_score must not pass unnoticed

    model: Name | None = None
    """A served model. Without it, the first."""


class ReplyRequest(_Request):
    post: Text = Field(examples=[_POST])
    """The model reads its end."""
    function: Name | None = None
    """The replies' function, or a family. Without it, the model chooses."""
    post_function: Name | None = None
    """The post's function. Without it, the labeller's."""
    n: Count | None = Field(None, examples=[3])
    """The number of replies. They differ, and come best first."""
    decoding: Name | None = Field(None, description=f"One of {', '.join(f'`{name}`' for name in DECODINGS)}.")
    temperature: float | None = None
    """Sample; below 1 is safer, above 1 bolder."""
    top_p: Share | None = None
    """Sample from the likeliest tokens that hold this share."""
    seed: int | None = None
    """Makes sampling repeatable."""
    min_score: float | None = None
    """Give no reply that scores less. It can raise the server's own, and not lower it."""

    def options(self, rules: Rules) -> Options:
        min_score = max((score for score in (self.min_score, rules.min_score) if score is not None), default=None)
        choosing = rules.candidates is not None
        return Options.checked(self.n or 1, self.decoding, self.seed, self.temperature, self.top_p, min_score, choosing)


class ScoreRequest(_Request):
    post: Text = Field(examples=[_POST])
    reply: Text = Field(examples=[_REPLY])


class LabelRequest(_Request):
    text: Text = Field(examples=[_REPLY])
    side: Side | None = None
    """For a model that has labels of its own for each side. Without it, `reply`."""


class Suggestion(BaseModel):
    text: str
    function: str | None
    score: float = Field(description="Higher is better. From 0 to 1, unless another decoding than `best` is used.")


class Replies(BaseModel):
    post: str
    replies: list[Suggestion] = Field(description="Fewer than `n`, or none, where too few reach `min_score`.")


class Score(BaseModel):
    post: str
    reply: str
    score: float = Field(description="The log-odds that the reply was written for this post.")


class Label(BaseModel):
    text: str
    function: str | None = Field(description="Null for an empty text, or a language that the labeller does not know.")


def plain_api(models: Mapping[str, Served]) -> APIRouter:
    router = APIRouter(tags=["Plain"], route_class=Route)

    @router.post("/reply")
    async def suggest_replies(body: ReplyRequest) -> Replies:
        """Replies to one post, with their functions and scores."""
        name, function = resolve(body.model, models)
        served = models[name]
        check_not_empty(body.post)
        inventory = served.bot.model.codec.post_functions
        pair = Pair(clean(body.post), "", inventory.one(body.post_function) if body.post_function else None)
        replies = await served.reply(pair, body.function or function, body.options(served.rules))
        return Replies(post=body.post, replies=[Suggestion(**vars(reply)) for reply in replies])

    @router.post("/score")
    async def score_a_reply(body: ScoreRequest) -> Score:
        """How well a reply fits its post, by the model's coherence scorer."""
        score = await models[resolve(body.model, models)[0]].score(Pair(body.post, body.reply))
        return Score(post=body.post, reply=body.reply, score=score)

    @router.post("/label")
    async def label_a_text(body: LabelRequest) -> Label:
        """A text's sentence function, as the model's training pairs were labelled or else by the built-in rules."""
        function = await models[resolve(body.model, models)[0]].label(clean(body.text), body.side or "reply")
        return Label(text=body.text, function=function)

    @router.get("/health")
    async def check_health() -> dict[str, str]:
        """Answers at once, however busy the models are, and needs no key."""
        return {"status": "ok"}

    return router
