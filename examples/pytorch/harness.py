"""Run an ordinary PyTorch script, then check each call that it made. For fz-python --harness."""

import functools
import re
import sys
import warnings
from collections.abc import Callable
from pathlib import Path

import torch
from calls import Call, Recorder, is_inexact, tensors_in
from compiled import check_compiled, compiled
from devices import check_device, other_device
from gradients import check_gradients

VIOLATION = 3  # the exit status that target.json looks for
ASSERTION = "INTERNAL ASSERT FAILED"

# Where an index repeats, PyTorch leaves open which write wins, and so the gradient too.
OVERWRITERS = re.compile(r"scatter|index_put|index_copy|put|max_unpool\dd")


def is_undefined(call: Call) -> bool:
    if call.name == "polar":  # of a negative length, or a step away from one
        return bool((call.leaves[0] <= 0).any())
    if call.name.endswith("_ex"):  # its last output says whether the matrix could be factored
        return bool(call({})[-1].any())
    if call.name == "svd":  # the vectors that only fill U or V up to a square are arbitrary
        left, _, right = call({})
        return left.shape != right.shape and all(x.size(-1) == x.size(-2) for x in (left, right))
    if call.name == "scatter_reduce":  # has gradients only if all of the source is used
        _, index, source = tensors_in(call.leaves)
        return bool(index.shape != source.shape)
    return bool(OVERWRITERS.fullmatch(call.name)) and any(
        leaf.unique().numel() < leaf.numel() or (leaf < 0).any()
        for leaf in call.leaves[1:]
        if isinstance(leaf, torch.Tensor) and not is_inexact(leaf)
    )


def first_fault(calls: list[Call]) -> str | None:
    checks: list[Callable[[Call], str | None]] = [check_gradients, check_compiled]
    if device := other_device():
        checks.append(functools.partial(check_device, device=device))
    for call in calls:
        for check in checks:
            try:
                if fault := check(call):
                    if is_undefined(call):
                        break
                    return f"{call.name}: {fault}"
            except Exception as error:  # most operators refuse some type, device or mode
                if ASSERTION in str(error):
                    raise
                print(f"{call.name}: not checked: {error!r:.200}")
    return None


def run(path: str) -> int:
    source = Path(path).read_bytes()
    names = {"__name__": "__main__", "torch": torch, "F": torch.nn.functional}
    recorder = Recorder()
    failure: Exception | None = None
    torch.default_generator.manual_seed(0)
    torch.set_default_dtype(torch.float32)
    torch.set_grad_enabled(True)
    try:
        with recorder:
            exec(compile(source, "prog.py", "exec"), names)
    except SystemExit as request:  # its status must not pass for ours
        failure = RuntimeError(f"exit {request.code}") if request.code else None
    except Exception as error:  # the calls before it are still worth checking
        if ASSERTION in str(error):
            raise
        failure = error
    with torch.enable_grad():
        if fault := first_fault(recorder.calls):
            print(f"fz-signature: {fault}", file=sys.stderr)
            return VIOLATION
    if failure:
        raise failure
    return 0


def warm_up() -> None:
    """Do once, before the fork, what PyTorch would set up at its first use in every child.

    There is no backward pass here: with a GPU it starts threads, which no fork survives.
    """
    torch.overrides.resolve_name(torch.sin)
    x = torch.ones(2, 2)
    compiled(Call(torch.sin, [x], {}, [x]))
    with torch.autograd.forward_ad.dual_level():
        torch.autograd.forward_ad.make_dual(x, x) * x


warnings.simplefilter("ignore")
