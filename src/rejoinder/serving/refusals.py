"""Errors, in the body that OpenAI's clients read."""

from pydantic import BaseModel, Field
from starlette.exceptions import HTTPException
from starlette.responses import Response

_HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 429: {"Retry-After": "1"}}


class Error(BaseModel):
    message: str = Field(description="The cause and the remedy.")
    type: str = Field(description="`invalid_request_error`, `rate_limit_error` or `server_error`.")
    param: str | None = Field(description="The field at fault.")
    code: str | None = Field(description="A name for programs to tell the cause by.")


class ErrorBody(BaseModel):
    error: Error


class Refusal(HTTPException):
    def __init__(self, status: int, message: str, *, param: str | None = None, code: str | None = None) -> None:
        super().__init__(status, message, _HEADERS.get(status))
        self.param, self.code = param, code

    def response(self) -> Response:
        status = self.status_code
        kind = "server_error" if status >= 500 else "rate_limit_error" if status == 429 else "invalid_request_error"
        message = self.detail.encode(errors="replace").decode()  # a file's name may hold half a character
        body = ErrorBody(error=Error(message=message, type=kind, param=self.param, code=self.code))
        return Response(body.model_dump_json(), status, self.headers, "application/json")
