"""peer.py MODULE STRATEGIES SECONDS SEED: the module's test under plain Hypothesis."""

import importlib
import sys
import time
from types import SimpleNamespace
from typing import Any

from hypothesis import HealthCheck, Phase, given, seed, settings
from hypothesis import strategies as st

module, strategies, seconds, number = sys.argv[1:]
[test] = [f for name, f in vars(importlib.import_module(module)).items() if name[:5] == "test_"]
deadline = time.process_time() + float(seconds)


@seed(int(number))
@settings(
    max_examples=10**9,
    deadline=None,
    database=None,
    phases=[Phase.generate],
    suppress_health_check=list(HealthCheck),
)
@given(**eval(f"dict({strategies})", vars(st)))
def check(**values: Any) -> None:
    if time.process_time() > deadline:
        raise KeyboardInterrupt
    test(SimpleNamespace(input=values))


try:
    check()
except KeyboardInterrupt:
    pass
except Exception as error:
    print(repr(error), *getattr(error, "__notes__", []))
    sys.exit(3)
