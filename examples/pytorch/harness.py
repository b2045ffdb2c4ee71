"""Run an ordinary PyTorch script, then check each call that it made. For fz-python --harness."""

import functools
import importlib
import re
import sys
import warnings
from collections.abc import Callable
from pathlib import Path

import torch
from calls import Call, Recorder, is_inexact
from devices import check_device, other_device
from gradients import check_gradients

VIOLATION = 3  # the exit status that target.json looks for

# Where an index repeats, PyTorch leaves open which write wins, and so the gradient too.
OVERWRITERS = re.compile(r"scatter|index_put|index_copy|put|max_unpool\dd")


def is_undefined(call: Call) -> bool:
    if call.name == "polar":  # of a negative length
        return bool((call.leaves[0] < 0).any())
    return bool(OVERWRITERS.fullmatch(call.name)) and any(
        leaf.unique().numel() < leaf.numel() or (leaf < 0).any()
        for leaf in call.leaves[1:]
        if isinstance(leaf, torch.Tensor) and not is_inexact(leaf)
    )


def first_fault(calls: list[Call]) -> str | None:
    checks: list[Callable[[Call], str | None]] = [check_gradients]
    if device := other_device():
        checks.append(functools.partial(check_device, device=device))
    for call in calls:
        for check in [] if is_undefined(call) else checks:
            try:
                if fault := check(call):
                    return f"{call.name}: {fault}"
            except Exception as error:  # most operators refuse some type, device or mode
                if "INTERNAL ASSERT FAILED" in str(error):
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
    importlib.import_module("torch._dynamo")
    torch.overrides.resolve_name(torch.sin)
    x = torch.ones(2, 2)
    with torch.autograd.forward_ad.dual_level():
        torch.autograd.forward_ad.make_dual(x, x) * x


warnings.simplefilter("ignore")
