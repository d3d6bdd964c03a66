"""A model that replies and scores, and learns nothing more."""

from typing import NoReturn

from rejoinder.errors import RejoinderError
from rejoinder.models.backbone import Backbone
from rejoinder.models.model import Model


class ExportedModel(Model):
    def adapted(self, name: str) -> Backbone:
        """Its changes are the changed weights themselves: added to rounded ones, a small change would round away."""
        return self.backbone.with_weights(self.adaptations[name].changes)


def refuse_exported() -> NoReturn:
    raise RejoinderError(
        "This is an exported model, which only replies and scores. To adapt, reinforce, save or export it, "
        "or to draw its heat map, use the model that it was exported from."
    )


def check_not_exported(model: Model) -> None:
    if isinstance(model, ExportedModel):
        refuse_exported()
