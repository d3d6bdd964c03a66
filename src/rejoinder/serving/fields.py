"""What the bodies of several endpoints have in common."""

from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field

from rejoinder.decoding.options import MAX_POST_CHARACTERS, MAX_REPLIES

_LONGEST_NAME = 1000

Text = Annotated[str, Field(max_length=MAX_POST_CHARACTERS)]
Name = Annotated[str, Field(max_length=_LONGEST_NAME)]
Count = Annotated[int, Field(ge=1, le=MAX_REPLIES)]
Share = Annotated[float, Field(ge=0, le=1)]


class Body(BaseModel):
    """No value is taken for another type, as `true` for 1 or "3" for 3."""

    model_config = ConfigDict(strict=True, allow_inf_nan=False, use_attribute_docstrings=True)
