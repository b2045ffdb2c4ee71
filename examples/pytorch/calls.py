"""Record the calls that a program makes to PyTorch, so that each can be repeated by itself."""

import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor
from torch.overrides import TorchFunctionMode, resolve_name

MOST_CALLS = 64
MOST_ELEMENTS = 4096


def flatten(value: Any) -> list[Any]:
    if isinstance(value, (list, tuple)):
        return [leaf for item in value for leaf in flatten(item)]
    return [value]


def tensors_in(value: Any) -> list[Tensor]:
    return [leaf for leaf in flatten(value) if isinstance(leaf, Tensor)]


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


def extent(tensor: Tensor) -> int:
    """How many elements of memory lie between its first and its last, both included."""
    steps = zip(tensor.shape, tensor.stride(), strict=True)
    return 1 + sum((size - 1) * stride for size, stride in steps) if tensor.numel() else 0


def overlaps(tensor: Tensor) -> bool:
    if tensor.is_contiguous():
        return False
    places = torch.arange(extent(tensor)).as_strided(tensor.shape, tensor.stride())
    return bool(places.unique().numel() < tensor.numel())


def widened(tensor: Tensor) -> Tensor:
    """A copy with the same strides, in double precision, where rounding cannot pass for a bug."""
    wide = torch.complex128 if tensor.is_complex() else torch.float64
    dtype = wide if is_inexact(tensor) else tensor.dtype
    if tensor.is_contiguous():
        return tensor.detach().to(dtype, copy=True)
    memory = tensor.detach().as_strided([extent(tensor)], [1]).to(dtype, copy=True)
    return memory.as_strided(tensor.shape, tensor.stride())


def arranged(value: Tensor, like: Tensor) -> Tensor:
    """A copy that gradients pass through, with the other's strides if those can hold it."""
    if like.is_contiguous() or not value.is_cpu or overlaps(like):
        return value.clone()
    return value.new_empty_strided(like.shape, like.stride()).copy_(value)


def is_plain(tensor: Tensor) -> bool:
    return (
        type(tensor) in (Tensor, torch.nn.Parameter)
        and tensor.is_cpu
        and tensor.layout == torch.strided
        and not (tensor.is_nested or tensor.is_quantized)
        and not torch._C._functorch.is_functorch_wrapped_tensor(tensor)
        and max(tensor.numel(), extent(tensor)) <= MOST_ELEMENTS
    )


@dataclass
class Call:
    function: Callable[..., Any]
    args: Sequence[Any]
    kwargs: dict[str, Any]
    leaves: list[Any]  # both of those, flattened, with copies of the tensors as they were

    @functools.cached_property
    def name(self) -> str:
        """The same for torch.sin, Tensor.sin and Tensor.sin_."""
        full = resolve_name(self.function) or self.function.__name__
        return str(full).removesuffix(".__get__").removesuffix(".default").split(".")[-1].strip("_")

    def arguments(self, changes: dict[int, Tensor]) -> tuple[Sequence[Any], dict[str, Any]]:
        """Fresh copies, with some leaves replaced."""
        copies = list(self.leaves)
        for i, leaf in enumerate(copies):
            if isinstance(leaf, Tensor):
                copies[i] = arranged(changes[i], leaf) if i in changes else widened(leaf)
        args, values = substitute([self.args, list(self.kwargs.values())], iter(copies))
        return args, dict(zip(self.kwargs, values, strict=True))

    def __call__(self, changes: dict[int, Tensor]) -> list[Tensor]:
        args, kwargs = self.arguments(changes)
        return tensors_in(self.function(*args, **kwargs))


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
        tensors = tensors_in(leaves)
        if (
            len(self.calls) == MOST_CALLS
            or function is Tensor.to  # half of all calls, and mostly a copy once widened
            or kwargs.get("out") is not None  # such a call has no gradient
            or not tensors
            or not all(map(is_plain, tensors))
            or any(isinstance(leaf, torch.Generator) or callable(leaf) for leaf in leaves)
        ):
            return function(*args, **kwargs)

        leaves = [widened(leaf) if isinstance(leaf, Tensor) else leaf for leaf in leaves]
        state = torch.get_rng_state()
        result = function(*args, **kwargs)
        outputs = tensors_in(result)
        if outputs and all(map(is_plain, outputs)) and torch.equal(state, torch.get_rng_state()):
            self.calls.append(Call(function, args, kwargs, leaves))
        return result
