# Prints rules for calls.txt. It follows a program, so its own names start with fz_.
import inspect as fz_inspect
import keyword as fz_keyword
import re as fz_re
from collections.abc import Iterator as FzIterator

import torch

# A parameter's name and rule, whether it has a default, and whether it must be given by name.
FzParameter = tuple[str, str, bool, bool]


def fz_print(rules: dict[str, list[str]]) -> None:
    text = "".join(f"{name}:\n\t" + "\n\t".join(lines) + "\n" for name, lines in rules.items())
    print(f"\nfz-rules:\n{text}fz-end:")


def fz_rule(kind: str) -> str:
    """The same for a schema's Optional[List[int]] and an annotation's list[int] | None."""
    kind = kind.replace("number", "Scalar")
    words = fz_re.findall(r"Tensor|ScalarType|MemoryFormat|Scalar|float|int|bool|str", kind)
    plural = "s" if fz_re.search("(?i)list|tuple|sequence", kind) else ""
    return words[0] + plural if words else "other"


def fz_calls(callee: str, parameters: list[FzParameter]) -> list[str]:
    """With no optional argument, with each by itself, and with all that can go by position."""
    required, optional, positional = [], [], []
    for name, rule, has_default, by_name in parameters:
        blank = f"`{rule}|{rule} {name}|{rule} {name}|{rule} {name}`"
        sides = fz_re.search(r"[123]d", callee)
        if sides and rule == "Tensor" and name in ("self", "input", "weight"):
            blank = f"`Tensor|Tensor {sides[0]}|Tensor {sides[0]}`"
        if not has_default:
            required.append(f"{name}={blank}" if by_name else blank)
        elif rule != "other" and not fz_keyword.iskeyword(name):
            optional.append([f"{name}={blank}"])
        if not by_name:
            positional.append(blank)
    lists = [required, positional, *(required + one for one in optional)]
    return list(dict.fromkeys(f"{callee}({', '.join(arguments)})" for arguments in lists))


def fz_operators() -> FzIterator[tuple[str, list[str]]]:
    """Each overload that has a public name, typed by its schema."""
    for schema in torch._C._jit_get_all_schemas():
        space, name = schema.name.split("::")
        overload = f"{schema.name}.{schema.overload_name}".rstrip(".")
        if space != "aten" or name.startswith("_") or not torch._C._dispatch_has_kernel(overload):
            continue
        parameters = [
            (one.name, fz_rule(str(one.real_type)), one.has_default_value(), one.kwarg_only)
            for one in schema.arguments
            if not one.is_out
        ]
        outs = ["`Tensor out`" for one in schema.arguments if one.is_out]
        module, _, rest = name.partition("_")
        if module in ("linalg", "fft", "special") and hasattr(getattr(torch, module), rest):
            calls = fz_calls(f"torch.{module}.{rest}", parameters)
        elif callable(getattr(torch, name, None)):
            calls = fz_calls(f"torch.{name}", parameters)
        elif fz_inspect.isbuiltin(getattr(torch.nn.functional, name, None)):
            calls = fz_calls(f"F.{name}", parameters)
        elif callable(getattr(torch.Tensor, name, None)):
            calls = fz_calls(f"`Tensor`.{name}", parameters[1:])
        else:
            continue
        yield name, [f"{calls[0][:-1]}, out=({', '.join(outs)}))"] if outs else calls


def fz_layers() -> FzIterator[tuple[str, list[str]]]:
    """The functions of torch.nn.functional that are written in Python, by their annotations."""
    for name, function in vars(torch.nn.functional).items():
        if name.startswith("_") or not fz_inspect.isfunction(function):
            continue
        # Those that choose between two functions by a flag have no signature of their own.
        function = getattr(torch.nn.functional, f"{name}_with_indices", function)
        if function.__module__ == "torch.nn.functional":
            parameters = [
                (
                    key,
                    fz_rule(str(p.annotation)),
                    p.default is not p.empty,
                    p.kind > p.VAR_POSITIONAL,
                )
                for key, p in fz_inspect.signature(function).parameters.items()
            ]
            yield name, fz_calls(f"F.{name}", parameters)


def fz_describe_target() -> None:
    rules: dict[str, list[str]] = {}
    for name, calls in [*fz_operators(), *fz_layers()]:
        rules.setdefault(f"operator {name.rstrip('_')}", []).extend(calls)
    # The more ways there are to call it, the more often.
    weighted = [f"{min(len(calls) // 4 + 1, 4)}* `{name}`" for name, calls in rules.items()]
    fz_print({**rules, "same operator": weighted})


def fz_describe_program() -> None:
    live = [name for name, value in globals().items() if isinstance(value, torch.Tensor)]
    fz_print({"live": [name for name in live if globals()[name].numel() <= 4096]})
