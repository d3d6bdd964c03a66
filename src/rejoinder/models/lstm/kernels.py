"""Small operations in the forms that run fastest on a CPU."""

import torch
from torch import Tensor


def as_operand(weight: Tensor) -> Tensor:
    """The weight in the precision that matrix products now use: autocast's, when it is on."""
    device = weight.device.type
    return weight.to(torch.get_autocast_dtype(device)) if torch.is_autocast_enabled(device) else weight


def multiply(values: Tensor, operand: Tensor) -> Tensor:
    """values @ operand, computed in the operand's precision and returned in that of the values."""
    return (values.to(operand.dtype) @ operand).to(values.dtype)


def accumulate(total: Tensor, values: Tensor, operand: Tensor) -> None:
    """total += values @ operand"""
    if operand.dtype == total.dtype:
        total.addmm_(values, operand)
    else:
        total.add_(values.to(operand.dtype) @ operand)


def drop(values: Tensor, rate: float) -> Tensor:
    """Dropout at a rate rounded to 1/256. One random draw serves eight values: `F.dropout` spends one on each."""
    threshold = round(rate * 256)
    if not threshold:
        return values
    draws = torch.empty(-(-values.numel() // 8), dtype=torch.int64, device=values.device).random_(-(2**63), None)
    noise = draws.view(torch.uint8)[: values.numel()].view(values.shape).to(values.dtype)
    return values * noise.ge_(threshold).mul_(256 / (256 - threshold))
