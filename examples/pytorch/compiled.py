"""Eager against torch.compile, for one call.

The backend rewrites operators as Inductor does, and then runs them eagerly, so no C++ is built.
Even that takes as long as a hundred calls. So the rewriting and the inference of shapes are first
tried by themselves, and only a call for which they disagree with eager is compiled.
"""

import functools
import importlib
from typing import Any

import torch
from calls import Call, tensors_in
from devices import MANY_ANSWERS, agree, is_steady
from torch import Tensor
from torch.utils._python_dispatch import TorchDispatchMode

BACKEND = "aot_eager_decomp_partition"


@functools.cache
def decompositions() -> Any:
    """Imported late, since the replay of a crash should not wait for it."""
    return importlib.import_module("torch._inductor.decomposition").select_decomp_table()


class Decomposing(TorchDispatchMode):  # type: ignore[misc]
    def __torch_dispatch__(self, op: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        kwargs = kwargs or {}
        with self:
            rewrite = decompositions().get(op)
            result = rewrite(*args, **kwargs) if rewrite else NotImplemented
        return op(*args, **kwargs) if result is NotImplemented else result


def is_suspect(call: Call, expected: Tensor) -> bool:
    args, kwargs = call.arguments({})
    with Decomposing():
        rewritten = call.function(*args, **kwargs)
    if not agree(expected, tensors_in(rewritten)[0]):
        return True
    shapes = {i: leaf.to("meta") for i, leaf in enumerate(call.leaves) if isinstance(leaf, Tensor)}
    inferred = call(shapes)[0]
    return bool(inferred.shape != expected.shape or inferred.dtype != expected.dtype)


def compiled(call: Call) -> tuple[Tensor, torch.Size, torch.dtype]:
    """The first output, and the shape and type that the rest of a compiled function would see."""
    function = call.function

    def first_output(args: Any, kwargs: Any) -> tuple[Tensor, torch.Size, torch.dtype]:
        output = tensors_in(function(*args, **kwargs))[0]
        return output, output.shape, output.dtype

    torch.compiler.reset()
    run = torch.compile(first_output, backend=BACKEND, fullgraph=True, dynamic=False)
    output, shape, dtype = run(*call.arguments({}))
    return output, shape, dtype


def check_compiled(call: Call) -> str | None:
    if MANY_ANSWERS.fullmatch(call.name):
        return None
    expected = call({})[0]
    if not is_suspect(call, expected) or not is_steady(call, expected):
        return None
    actual, shape, dtype = compiled(call)
    print(f"eager: {expected.shape} {expected.dtype} {expected}")
    print(f"compiled: {shape} {dtype} {actual}")
    if shape != expected.shape or dtype != expected.dtype:
        return "eager and compiled differ in shape or type"
    return None if agree(expected, actual) else "eager and compiled differ"
