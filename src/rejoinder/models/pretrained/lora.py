"""LoRA through `peft`, which chooses the layers, wraps them and draws the first weights.

The wrapped layers take their factors from the call and not from themselves, so that one base serves any number of
adapters at once, and gradients flow to whatever tensors are given. The factors of the same layer in every block are
stacked by rows, which leaves the optimizer and SML's gate a dozen tensors and not hundreds.
"""

import re
from collections.abc import Mapping
from typing import Any

import torch
import torch.nn.functional as F
from peft import LoraConfig, inject_adapter_in_model
from peft.tuners import lora
from torch import Tensor, nn
from transformers.pytorch_utils import Conv1D

from rejoinder.models.pretrained.call import CALL, Adapter, Factors

_NAME = "default"
_FEW_ROWS = 64  # for these, a product in bf16 takes longer to set up and share among threads than one in fp32 to run
_FACTORS = ("lora_A", "lora_B")


class _Layer(lora.Linear):  # type: ignore[misc]
    def forward(self, x: Tensor) -> Tensor:
        """W x + B (A x + the task's shift), in one pass over the outputs."""
        call, inputs = CALL.get(), x.reshape(-1, x.size(-1))
        outputs = self.base_layer(inputs)
        if self in call.adapter.factors:
            down, up, place = (call.adapter.exact if len(inputs) <= _FEW_ROWS else call.adapter.factors)[self]
            is_shifted = call.shifts and len(call.shifts[place]) == len(inputs)  # an expert sees only some tokens
            narrow = F.linear(inputs.to(down.dtype), down, call.shifts[place].to(down.dtype) if is_shifted else None)
            narrow = F.dropout(narrow, call.adapter.dropout) if call.adapter.dropout else narrow
            outputs = outputs if outputs._base is None else outputs.clone()
            outputs = outputs.addmm_(narrow, up.T) if up.dtype == outputs.dtype else outputs.add_(narrow @ up.T)
        return outputs.view(*x.shape[:-1], outputs.size(1))


def lora_config(model: Any, rank: int) -> Any:
    """Every linear layer but the output, and but for those whose weights Mamba's kernels read directly."""
    is_mamba = any(name.endswith("A_log") for name, _ in model.named_parameters())
    left_out = ["out_proj", "dt_proj"] if is_mamba else None
    return LoraConfig(r=rank, lora_alpha=rank, target_modules="all-linear", exclude_modules=left_out)


class Lora:
    def __init__(self, model: Any, rank: int) -> None:
        config = lora_config(model, rank)
        config._register_custom_module({nn.Linear: _Layer, Conv1D: _Layer})
        with torch.random.fork_rng([]):
            inject_adapter_in_model(config, model, _NAME).requires_grad_(False).eval()
        self.dtype = model.dtype
        self.stacks: dict[str, dict[str, Any]] = {}  # by kind, the layers by their names
        for name, layer in model.named_modules():
            if isinstance(layer, _Layer):
                kind = ".".join(re.split(r"\.\d+\.", name)[1:]) or name
                self.stacks.setdefault(f"lora.{kind}.{layer.in_features}x{layer.out_features}", {})[name] = layer
        self.shift_shape = sum(map(len, self.stacks.values())), rank

    def shapes(self) -> dict[str, tuple[int, ...]]:
        return {name: tuple(weight.shape) for name, weight in self._own().items()}

    def initial_weights(self) -> dict[str, Tensor]:
        for layers in self.stacks.values():
            for layer in layers.values():
                layer.reset_lora_parameters(_NAME, True)
        return {name: weight.float() for name, weight in self._own().items()}

    def adapter(self, weights: Mapping[str, Tensor], dropout: float = 0.0) -> Adapter:
        exact = torch.promote_types(self.dtype, torch.float32)
        return Adapter(self._factors(weights, self.dtype), self._factors(weights, exact), dropout)

    def _factors(self, weights: Mapping[str, Tensor], dtype: torch.dtype) -> dict[Any, Factors]:
        factors: dict[Any, Factors] = {}
        for kind, layers in self.stacks.items():
            parts = (weights[f"{kind}.{factor}"].to(dtype).chunk(len(layers)) for factor in _FACTORS)
            for layer, down, up in zip(layers.values(), *parts, strict=True):
                factors[layer] = Factors(down, up, len(factors))
        return factors

    def for_peft(self, weights: Mapping[str, Tensor]) -> dict[str, Tensor]:
        """As `peft.set_peft_model_state_dict` takes them."""
        return {
            f"{name}.{factor}.weight": part
            for kind, layers in self.stacks.items()
            for factor in _FACTORS
            for name, part in zip(layers, weights[f"{kind}.{factor}"].chunk(len(layers)), strict=True)
        }

    def _own(self) -> dict[str, Tensor]:
        return {
            f"{kind}.{factor}": torch.cat([getattr(layer, factor)[_NAME].weight for layer in layers.values()])
            for kind, layers in self.stacks.items()
            for factor in _FACTORS
        }
