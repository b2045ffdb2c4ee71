"""Record the calls that a program makes to PyTorch, so that each can be repeated by itself."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor
from torch.overrides import TorchFunctionMode, resolve_name

MOST_CALLS = 32
MOST_ELEMENTS = 4096


def flatten(value: Any) -> list[Any]:
    if isinstance(value, (list, tuple)):
        return [leaf for item in value for leaf in flatten(item)]
    return [value]


def substitute(value: Any, leaves: Any) -> Any:
    """The reverse of flatten, given an iterator."""
    if isinstance(value, (list, tuple)):
        items = [substitute(item, leaves) for item in value]
        return items if isinstance(value, list) else tuple(items)
    return next(leaves)


def is_inexact(value: Any) -> bool:
    return isinstance(value, Tensor) and (value.is_floating_point() or value.is_complex())


def is_double(tensor: Tensor) -> bool:
    return tensor.dtype in (torch.float64, torch.complex128)


def widened(tensor: Tensor) -> Tensor:
    """A copy in double precision, where rounding is too small to be taken for a bug."""
    wide = torch.complex128 if tensor.is_complex() else torch.float64
    return tensor.detach().to(wide if is_inexact(tensor) else tensor.dtype, copy=True)


def is_plain(tensor: Tensor) -> bool:
    return (
        type(tensor) in (Tensor, torch.nn.Parameter)
        and tensor.is_cpu
        and tensor.layout == torch.strided
        and not (tensor.is_nested or tensor.is_quantized)
        and not torch._C._functorch.is_functorch_wrapped_tensor(tensor)
        and tensor.numel() <= MOST_ELEMENTS
    )


@dataclass
class Call:
    function: Callable[..., Any]
    args: Sequence[Any]
    kwargs: dict[str, Any]
    leaves: list[Any]  # both of those, flattened, with copies of the tensors as they were

    @property
    def name(self) -> str:
        """The same for torch.sin, Tensor.sin and Tensor.sin_."""
        full = resolve_name(self.function) or self.function.__name__
        return str(full).removesuffix(".__get__").removesuffix(".default").split(".")[-1].strip("_")

    def __call__(self, changes: dict[int, Tensor]) -> list[Tensor]:
        """The tensors that the call returns, with some leaves replaced."""
        leaves = (changes.get(i, leaf) for i, leaf in enumerate(self.leaves))
        copies = (leaf.clone() if isinstance(leaf, Tensor) else leaf for leaf in leaves)
        args, values = substitute([self.args, list(self.kwargs.values())], copies)
        result = self.function(*args, **dict(zip(self.kwargs, values, strict=True)))
        return [output for output in flatten(result) if isinstance(output, Tensor)]


class Recorder(TorchFunctionMode):  # type: ignore[misc]
    """Keeps the calls that take small tensors, return tensors, and draw no random numbers."""

    def __init__(self) -> None:
        super().__init__()
        self.calls: list[Call] = []

    def __torch_function__(
        self, function: Callable[..., Any], types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        kwargs = kwargs or {}
        leaves = flatten([args, list(kwargs.values())])
        tensors = [leaf for leaf in leaves if isinstance(leaf, Tensor)]
        if (
            len(self.calls) == MOST_CALLS
            or not tensors
            or not all(map(is_plain, tensors))
            or any(isinstance(leaf, torch.Generator) or callable(leaf) for leaf in leaves)
        ):
            return function(*args, **kwargs)

        leaves = [widened(leaf) if isinstance(leaf, Tensor) else leaf for leaf in leaves]
        state = torch.get_rng_state()
        result = function(*args, **kwargs)
        outputs = [output for output in flatten(result) if isinstance(output, Tensor)]
        if outputs and all(map(is_plain, outputs)) and torch.equal(state, torch.get_rng_state()):
            self.calls.append(Call(function, args, kwargs, leaves))
        return result
