"""What one pass through a shared base should do. It belongs to the thread, so the base itself never changes."""

from collections.abc import Mapping, Sequence
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from torch import Tensor

from rejoinder.models.pretrained.attention import Tiles


class Factors(NamedTuple):
    down: Tensor  # A, (r, inputs)
    up: Tensor  # B, (outputs, r)
    place: int  # of the layer, among the shifts


@dataclass(frozen=True)
class Adapter:
    factors: Mapping[Any, Factors] = field(default_factory=dict)  # by layer, in the base's precision
    exact: Mapping[Any, Factors] = field(default_factory=dict)  # the same, in at least single precision
    dropout: float = 0.0


@dataclass
class Call:
    adapter: Adapter
    wanted: Tensor  # the places that need logits
    shifts: Sequence[Tensor]  # for each adapted layer, (places, r); or none
    tiles: Tiles | None = None
    states: Tensor | None = None  # the last layer's, at every place


CALL: ContextVar[Call] = ContextVar("call")


def attend(
    _layer: Any, query: Tensor, key: Tensor, value: Tensor, *_mask: Any, scaling: float | None = None, **options: Any
) -> tuple[Tensor, None]:
    """An attention function, as `transformers.AttentionInterface` takes them."""
    if options.get("softcap") is not None or options.get("s_aux") is not None:
        raise NotImplementedError("capped scores and attention sinks")
    tiles = CALL.get().tiles
    assert tiles
    return tiles.attend(query, key, value, scaling or query.size(3) ** -0.5), None


def keep_wanted(_head: Any, inputs: tuple[Tensor]) -> Tensor:
    """A hook before the output layer. Whatever the model then does to its logits still happens."""
    call = CALL.get()
    call.states = inputs[0].flatten(0, -2)
    return call.states.index_select(0, call.wanted)[None]
