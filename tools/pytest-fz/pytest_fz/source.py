"""A test's source, with that of the project's functions, classes and constants that it uses."""

import ast
import functools
import importlib.util
import inspect
import sys
import textwrap
from collections.abc import Callable, Iterator
from pathlib import Path
from types import CodeType, ModuleType

MOST_CHARACTERS = 60_000


@functools.cache
def project_path(file: str | None, root: Path) -> str | None:
    """The file's name within the project, unless it is a library's."""
    path = Path(file or "/").resolve()
    if path.suffix != ".py" or path.parent == Path(__file__).resolve().parent:
        return None
    if not path.is_relative_to(root) or {"site-packages", "dist-packages"} & set(path.parts):
        return None
    return path.relative_to(root).as_posix()


def syntax_of(function: Callable[..., object] | CodeType) -> ast.Module:
    try:
        return ast.parse(textwrap.dedent(inspect.getsource(function)))
    except (OSError, SyntaxError):  # made by exec, or holding a string that dedent cannot move
        return ast.Module([], [])


def names_bound(statement: ast.stmt) -> list[str]:
    if isinstance(statement, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
        return [statement.name]
    names = (node for node in ast.walk(statement) if isinstance(node, ast.Name))
    return [name.id for name in names if isinstance(name.ctx, ast.Store)]


@functools.cache
def outline(file: str) -> tuple[list[str], ast.Module]:
    text = importlib.util.decode_source(Path(file).read_bytes())
    return text.split("\n"), ast.parse(text)


def names_used(module: ModuleType, tree: ast.AST) -> Iterator[tuple[ModuleType, str]]:
    def module_named(node: ast.expr) -> object:
        if isinstance(node, ast.Attribute):
            outer = module_named(node.value)
            return vars(outer).get(node.attr) if isinstance(outer, ModuleType) else None
        return vars(module).get(node.id) if isinstance(node, ast.Name) else None

    for node in ast.walk(tree):
        if isinstance(node, ast.Name):
            yield module, node.id
        elif isinstance(node, ast.Attribute):
            if isinstance(owner := module_named(node.value), ModuleType):
                yield owner, node.attr
        elif isinstance(node, ast.ImportFrom):
            yield from (origin for _, origin in imported(module, node))


def imported(
    module: ModuleType, statement: ast.ImportFrom
) -> Iterator[tuple[str, tuple[ModuleType, str]]]:
    """Each name that the statement binds, and where it comes from."""
    relative = "." * statement.level + (statement.module or "")
    if statement.level and not module.__package__:
        return
    if origin := sys.modules.get(importlib.util.resolve_name(relative, module.__package__)):
        for alias in statement.names:
            for name in vars(origin) if alias.name == "*" else [alias.name]:
                yield alias.asname or name, (origin, name)


def gather(function: Callable[..., object], conftests: list[ModuleType], root: Path) -> str:
    """The nearest definitions come first, so that cutting the text loses the least."""
    home = inspect.getmodule(function)
    if home is None:
        return ""
    text = textwrap.dedent(inspect.getsource(function))
    queue = list(names_used(home, syntax_of(function)))
    queue += [(m, name) for m in conftests for name in inspect.signature(function).parameters]
    seen: set[object] = set()
    shown = None
    for module, name in queue:
        path = project_path(vars(module).get("__file__"), root)
        if not path or (module, name) in seen or len(text) > MOST_CHARACTERS:
            continue
        seen.add((module, name))
        lines, tree = outline(str(root / path))
        for statement in tree.body:
            if isinstance(statement, ast.ImportFrom):
                queue += [origin for bound, origin in imported(module, statement) if bound == name]
            elif statement not in seen and name in names_bound(statement):
                seen.add(statement)
                first = min(
                    n.lineno for n in [statement, *getattr(statement, "decorator_list", [])]
                )
                text += "\n" if path == shown else f"\n# {path}\n"
                text += "\n".join(lines[first - 1 : statement.end_lineno]) + "\n"
                shown = path
                queue += names_used(module, statement)
    return text[:MOST_CHARACTERS]
