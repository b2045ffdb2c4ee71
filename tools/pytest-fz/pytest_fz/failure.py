"""What a test's exception means: an input that does not fit, or a bug with a stable name."""

import collections
import errno
import inspect
import linecache
import re
import socket
import traceback
from pathlib import Path
from typing import Any

from .kinds import ANY, fits
from .shape import Shape
from .source import project_path

BAD_CALL = re.compile(r"\(\) (got an unexpected|got multiple|missing \d+ required|takes \d+ pos)")
REFUSALS = (errno.EROFS, errno.EPERM, errno.EACCES, socket.EAI_AGAIN)


def raised_by_test(error: BaseException, test_file: Path) -> bool:
    """Decorators that only pass their arguments on do not count as the code under test."""
    codes = [frame.f_code for frame, _ in traceback.walk_tb(error.__traceback__)]
    files = [code.co_filename for code in codes if not code.co_flags & inspect.CO_VARKEYWORDS]
    return bool(files) and Path(files[-1]) == test_file


def bad_input(
    error: BaseException, values: dict[str, Any], shape: Shape, test_file: Path
) -> str | None:
    """Why the failure is the fault of the input's keys or types, if it is."""
    if raised_by_test(error, test_file):
        if isinstance(error, TypeError) and BAD_CALL.search(str(error)):
            return str(error)
        for key in shape.keys:
            if isinstance(error, KeyError) and error.args == (key,) and key not in values:
                return f"{key!r} is missing"
    if isinstance(error, AssertionError) or not isinstance(error, Exception):
        return None
    for key, value in values.items():
        if not fits(value, shape.kinds.get(key, ANY)):
            return f"{key!r} is not of the annotated type"
    return None


def is_the_sandbox(error: BaseException | None) -> bool:
    """Libraries wrap the refusal of a socket or a write in errors of their own."""
    for _ in range(10):
        if isinstance(error, OSError) and error.errno in REFUSALS:
            return True
        error = error and (error.__cause__ or error.__context__)
    return False


def signature(error: BaseException, test_id: str, test_file: Path, root: Path) -> str:
    """Holds neither line numbers nor the input, so it is the same for one bug in every run."""
    places = [
        (path, frame.f_code.co_name, linecache.getline(frame.f_code.co_filename, line).strip())
        for frame, line in traceback.walk_tb(error.__traceback__)
        if (path := project_path(frame.f_code.co_filename, root))
    ]
    kind = type(error).__name__
    if not places:
        return f"{kind} in {test_id}"
    if isinstance(error, RecursionError):  # where the stack runs out is chance
        counts = collections.Counter(place[:2] for place in places)
        path, function = min(place for place, n in counts.items() if 2 * n > max(counts.values()))
        return f"{kind} in {path}:{function}"
    path, function, text = places[-1]
    where = test_id if root / path == test_file.resolve() else f"{path}:{function}"
    return f"{kind} in {where}: {text}"
