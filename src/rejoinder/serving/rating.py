"""The rating page and its two endpoints. Nothing that they send tells which system wrote a reply."""

from typing import Annotated, Any

from fastapi import Body, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.types import ASGIApp

from rejoinder.errors import RejoinderError
from rejoinder.evaluation.ratings.file import RatingsFile
from rejoinder.evaluation.ratings.study import LONGEST_NAME, Answer
from rejoinder.pages.render import render
from rejoinder.serving.guards import guarded
from rejoinder.serving.page import page_response
from rejoinder.serving.refusals import Refusal
from rejoinder.serving.routing import NO_TELEMETRY

Text = Annotated[str, Body(embed=True)]


def rating_app(
    ratings: RatingsFile, *, rater: str = "", on_loopback: bool = True, api_key: str | None = None
) -> ASGIApp:
    """With a `rater`, the page starts under that name."""
    page = render(
        "rating.html",
        questions=ratings.study.questions,
        rater=rater,
        longest_name=LONGEST_NAME,
        needs_key=bool(api_key),
    )
    return guarded(_endpoints(ratings, page), on_loopback=on_loopback, api_key=api_key, public_paths=["/"])


def _endpoints(ratings: RatingsFile, page: str) -> FastAPI:
    api = FastAPI(
        openapi_url=None,
        telemetry=NO_TELEMETRY,
        exception_handlers={RejoinderError: _refuse, RequestValidationError: _refuse},
    )
    questions = [question.name for question in ratings.study.questions]

    @api.get("/")
    def show() -> Response:
        return page_response(page)

    @api.post("/items")
    def items(rater: Text) -> dict[str, Any]:
        """With the grades that this rater has given, and no other's."""
        rater = ratings.rater(rater)
        given = ratings.grades.get(rater, {})
        shown = [
            {
                "id": item.id,
                "post": item.post,
                "reply": item.reply,
                "grades": {name: given[item.id, name] for name in questions if (item.id, name) in given},
            }
            for item in ratings.study.order(rater)
        ]
        return {"rater": rater, "items": shown}

    @api.post("/answers")
    def save(rater: Text, item: Text, question: Text, grade: Annotated[int, Body(strict=True)]) -> Response:
        try:
            ratings.save(Answer(rater, item, question, grade))
        except OSError as error:  # its own text has the file's name, which may name a model
            return Refusal(507, f"The file of ratings could not be written: {error.strerror}.").response()
        return Response(status_code=204)

    return api


async def _refuse(_: Request, error: Exception) -> Response:
    message = str(error) if isinstance(error, RejoinderError) else "The request is not one that the rating page sends."
    return Refusal(400, message).response()
