"""What the benchmarks share: where things are, and the targets that they measure."""

import functools
import os
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
CACHE = Path(
    os.environ.get("FZ_EXAMPLE_CACHE")
    or Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "fz"
)


def install_packages(*names: str) -> None:
    subprocess.run([ROOT / "examples/common/install-packages", *names], check=True)


@functools.cache
def build_target(name: str, kind: str) -> Path:
    script = ROOT / "examples/common/build-target"
    return Path(subprocess.check_output([script, name, kind], text=True).strip())
