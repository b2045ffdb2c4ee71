# Prints rules for calls.txt. It follows a program, so its own names start with fz_.
import sys as fz_sys

FZ_PLAIN = (int, float, complex, str, bytes, tuple, bool, type(None))
# The special methods worth a call of their own. Operators reach the rest.
FZ_SPECIAL = """init setstate reduce getitem setitem delitem contains eq next iter call hash repr
    copy deepcopy imul ior iand ixor isub length_hint enter exit format round reversed"""


def fz_print(rules: "dict[str, list[str]]") -> None:
    text = "".join(f"{name}:\n\t" + "\n\t".join(lines) + "\n" for name, lines in rules.items())
    with open(1, "w", encoding="utf-8", closefd=False) as out:
        out.write(f"\nfz-rules:\n{text}fz-end:\n")


def fz_name(kind: type) -> str:
    return f"{kind.__module__}.{kind.__name__}"


def fz_is_native(kind: type) -> bool:
    """Whether it has methods written in C. The others can crash only by way of those."""
    native = (type(list.append), type(list.__add__), type(len))
    return kind is not object and any(type(member) in native for member in vars(kind).values())


def fz_calls(callee: str, function: object) -> "list[str]":
    """One for each number of arguments. Python has no types to tell, so their names stand in."""
    text = getattr(function, "__text_signature__", None)
    if not isinstance(text, str):
        summary = str(getattr(function, "__doc__", "")).strip().split("\n")[0]
        text = summary[summary.find("(") : summary.find(")") + 1]
    if not text.startswith("("):
        return [f"{callee}(`arguments`)"]
    calls: list[str] = []
    arguments: list[str] = []
    by_name = False
    for word in text[1:-1].replace("[,", ",[").split(","):
        name = word.split("=")[0].split(":")[0].strip(" []")
        by_name |= name.startswith("*")
        if name.startswith("*") and name[1:].isidentifier():
            calls.append(f"{callee}({', '.join([*arguments, '`arguments`'])})")
        if not name.isidentifier() or name == "self":
            continue
        if "=" in word or "[" in word:
            calls.append(f"{callee}({', '.join(arguments)})")
        arguments.append(f"{name}=" * by_name + f"`value|${name}|${name}`")
    return [*calls, f"{callee}({', '.join(arguments)})"]


def fz_methods(kind: type) -> "list[str]":
    lines = []
    for name, member in vars(kind).items():
        if name.startswith("__") and name.strip("_") not in FZ_SPECIAL.split():
            continue
        if name == "__init__":
            lines += fz_calls(name, kind)
        elif name == "__setstate__":
            lines.append("3* __setstate__(`container|container|value`)")
        elif callable(member):
            lines += fz_calls(name, member)
        elif hasattr(type(member), "__set__"):
            lines += [name, f"__setattr__({name!r}, `value`)", f"__delattr__({name!r})"]
    return [*lines, "`any method`"]


def fz_functions(module: object, name: str, rules: "dict[str, list[str]]") -> None:
    lines = rules[f"function {name}"] = []
    prefix = "" if name == "builtins" else f"__import__({name.split('.')[0]!r})."
    prefix += "".join(f"{part}." for part in name.split(".")[1:])
    for key, member in list(vars(module).items()):
        if key.startswith("_") or not key.isidentifier() or not callable(member):
            continue
        if not isinstance(member, type):
            lines += fz_calls(prefix + key, member)
        elif fz_is_native(member) and not (issubclass(member, BaseException) and prefix):
            new = rules[f"new {name}.{key}"] = fz_calls(f"3* {prefix}{key}", member)
            new.append(f"{prefix}{key}.__new__({prefix}{key})")
            rules[f"method {fz_name(member)}"] = fz_methods(member)
            rules["class"].append(prefix + key)
            lines.append(f"3* `new {name}.{key}`")
            lines.append(f"3* (`same name=o` := `new {name}.{key}`).`method {fz_name(member)}`")
    weight = max(1, min(8, len(lines) // 12))
    rules["same function"].append(f"{weight}* `function {name}`")


def fz_describe_target(names: str) -> None:
    rules: dict[str, list[str]] = {"class": [], "same function": []}
    for name in names.split():
        try:
            fz_functions(__import__(name), name, rules)
        except ImportError:  # of another version, or left out of this build
            continue
    fz_print(rules)


def fz_describe_program(libraries: str) -> None:
    rules: dict[str, list[str]] = {"class": [], "same function": []}
    for name in libraries.split():
        if name in fz_sys.modules:
            fz_functions(fz_sys.modules[name], name, rules)
            package = name.split(".")[0]
            weight = 6 if name == package else 1
            rules.setdefault("same library", []).append(f"{weight}* `function {name}`")
            rules.setdefault("value", []).append(f"30* `{package} value`")
            rules["call"] = ["30* `same library`"]
    for name, value in list(globals().items()):
        if name.lower().startswith(("fz_", "_")) or value is None or type(value) is type(fz_sys):
            continue
        rules.setdefault("same name", []).append(name)
        kind = next((base for base in type(value).__mro__ if fz_is_native(base)), None)
        if kind:
            rules[f"method {fz_name(kind)}"] = fz_methods(kind)
            weight = 1 if kind in FZ_PLAIN or callable(value) else 5
            line = f"{weight}* `same name={name}`.`method {fz_name(kind)}`"
            rules.setdefault("same receiver", []).append(line)
    fz_print(rules)
