"""A model that replies and scores, and learns nothing more."""

from collections.abc import Mapping
from typing import Any, NoReturn

from rejoinder.errors import RejoinderError
from rejoinder.models.backbone import Backbone
from rejoinder.models.compiled.model import CompiledModel
from rejoinder.models.model import Model


class ExportedModel(CompiledModel):
    def in_pytorch(self) -> NoReturn:
        refuse_exported()

    def _changed(self, changes: Mapping[str, Any]) -> Backbone:
        """Its changes are the changed weights themselves: added to rounded ones, a small change would round away."""
        return self.backbone.with_weights(changes)


def refuse_exported() -> NoReturn:
    raise RejoinderError(
        "This is an exported model, which only replies and scores. To adapt, reinforce, save or export it, "
        "or to draw its heat map, use the model that it was exported from."
    )


def check_not_exported(model: Model) -> None:
    if isinstance(model, ExportedModel):
        refuse_exported()
