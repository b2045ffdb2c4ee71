"""The CPU against another device, for one call."""

import os
import re

import torch
from calls import Call, is_double, is_inexact
from torch import Tensor

RTOL, ATOL = 1e-5, 1e-7
NUDGE = 1e-11

# These have many right answers: any memory, either sign of a vector, any of several equal elements.
MANY_ANSWERS = re.compile(
    r".*empty.*|resize.*|as_strided.*|arg(sort|max|min)|unique.*"
    r"|(linalg_)?(svd|eig|eigh|eigvals|qr|lstsq|lu.*|ldl.*)|geqrf"
)


def other_device() -> torch.device | None:
    """Call this after the fork: a child cannot use a GPU that its parent has opened."""
    if name := os.environ.get("FZ_TORCH_DEVICE"):
        return torch.device(name)
    return torch.accelerator.current_accelerator(check_available=True)


def agree(one: Tensor, other: Tensor) -> bool:
    if one.shape != other.shape or one.dtype != other.dtype:
        return False
    if is_double(one):
        return bool(torch.allclose(one, other, RTOL, ATOL, equal_nan=True))
    return is_inexact(one) or bool(torch.equal(one, other))  # low precision proves nothing


def is_steady(call: Call, expected: Tensor) -> bool:
    """False near a tie, a jump or a singular matrix, where rounding decides the answer."""
    inputs = {i: leaf for i, leaf in enumerate(call.leaves) if is_inexact(leaf)}
    if not is_inexact(expected) and expected.dtype != torch.bool:
        # Converting NaN, or a number out of range, to an integer is undefined.
        limits = torch.iinfo(expected.dtype)
        if not all(((x.real >= limits.min) & (x.real < limits.max)).all() for x in inputs.values()):
            return False
    noise = {i: torch.randn_like(x) * NUDGE for i, x in inputs.items()}
    return all(
        agree(expected, call({i: x * (1 + sign * noise[i]) for i, x in inputs.items()})[0])
        for sign in (1, -1)
    )


def check_device(call: Call, device: torch.device) -> str | None:
    """Compares the first output only, since later ones are mostly indices among ties."""
    if MANY_ANSWERS.fullmatch(call.name):
        return None
    moved = {i: leaf.to(device) for i, leaf in enumerate(call.leaves) if isinstance(leaf, Tensor)}
    expected, actual = call({})[0], call(moved)[0].cpu()
    print(f"{call.name}: compared with {device.type}")
    if agree(expected, actual) or not is_steady(call, expected):
        return None
    print(f"cpu: {expected}\n{device.type}: {actual}")
    return f"cpu and {device.type} differ"
