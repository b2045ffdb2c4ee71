"""What the benchmarks share: where things are, and the targets that they measure."""

import collections
import functools
import os
import signal
import subprocess
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
CACHE = Path(
    os.environ.get("FZ_EXAMPLE_CACHE")
    or Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "fz"
)


def install_packages(*names: str) -> None:
    subprocess.run([ROOT / "examples/common/install-packages", *names], check=True)


def install_crate(name: str, version: str) -> Path:
    root = CACHE / "bench/peers"
    if not (root / "bin" / name).exists():
        subprocess.run(["cargo", "install", "--root", root, f"{name}@{version}"], check=True)
    return root / "bin" / name


def cpu_seconds(session: int) -> float:
    """User and system time of a process and all its descendants, living or reaped."""
    children, ticks = collections.defaultdict(list), {}
    for pid in map(int, filter(str.isdigit, os.listdir("/proc"))):
        try:
            fields = Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2].split()
        except OSError:
            continue
        children[int(fields[1])].append(pid)
        ticks[pid] = sum(map(int, fields[11:15]))
    family = [session]
    for pid in family:
        family += children[pid]
    return sum(ticks.get(pid, 0) for pid in family) / os.sysconf("SC_CLK_TCK")


def run_for(budget: float, command: str, folder: Path) -> None:
    """Kills the shell command when its process tree has used this many CPU-seconds."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        env = {**os.environ, "TMPDIR": scratch}
        shell = subprocess.Popen(command, shell=True, cwd=folder, env=env, start_new_session=True)
        try:
            while cpu_seconds(shell.pid) < budget:
                if shell.poll() is not None:
                    raise RuntimeError(f"this ended early in {folder}: {command}")
                time.sleep(1)
        finally:
            if shell.poll() is None:
                os.killpg(shell.pid, signal.SIGKILL)
                shell.wait()


@functools.cache
def build_target(name: str, kind: str) -> Path:
    script = ROOT / "examples/common/build-target"
    return Path(subprocess.check_output([script, name, kind], text=True).strip())
