#!/usr/bin/env python3
"""Bugs that calls find in interpreters and in PyTorch, for a given CPU time.

Each trial is the user's own command, killed when its process tree has used the time. One finding
of each signature is then run without fz, and is named by its failed assertion, by the function in
which gdb sees it stop, or by the operator that fails an oracle. Stack overflows, lack of memory
and crashes that only show a damaged heap do not count. Trials are saved, so a run resumes.
"""

import argparse
import hashlib
import json
import re
import shutil
import statistics
import subprocess
from pathlib import Path

from common import CACHE, ROOT, build_target, install_packages, run_for
from long_bug_counts import install_compiler
from long_compilers import findings_in, prepare, run_alone

PYTORCH = ROOT / "examples/pytorch"
HARNESS = ["-c", "import harness; raise SystemExit(harness.run('prog.py'))"]
SECONDS = {"php": 90, "python": 240, "mruby": 60, "pytorch": 120}
# A round is a minute by default. Counted in programs, it is the same on a busy machine.
ROUND = {"php": 6000, "python": 600, "mruby": 8000}
DEEPEST = 400  # frames; a longer stack has overflowed
GDB = ["gdb", "-nx", "-batch", "-ex=run", f"-ex=backtrace {DEEPEST}", "--args"]

ORACLE = re.compile(r"(?m)^fz-signature: (\w+): ")
ASSERTION = re.compile(
    r'(?:INTERNAL ASSERT FAILED at "\S*/(\S+)"(:\d+)|(\S+)(:\d+): \w+: Assertion `)'
)
NO_MEMORY = re.compile(r"Cannot allocate memory|std::bad_alloc|Out of memory")
FRAME = re.compile(r"(?m)^#\d+ +(?:0x\w+ in )?([^\s(<]+)(.*)")
HELPER = re.compile(r"/libc\.so|sysdeps/|nptl/|stdlib/|\.h:\d+$|(?i:abort|fatal_?error|assert)")
HEAP = re.compile(r"malloc|^(__GI___libc|_int|tracked)_|^_PyMem_|^gc_|^visit_|^mrb_gc_")


def command_for(name: str, seed: int) -> str:
    rounds = f"--round-time 1h --round-programs {ROUND.get(name)}"
    campaign = f"fz-campaign -q -j 1 --seed {seed} --time 10h {rounds} -o hunt --target"
    if name == "php":
        return f"{campaign} {install_compiler(['php=8.5'])}/bin/php"
    if name == "python":
        install_packages("python3-dbg")
        return f"{campaign} python3-dbg"
    if name == "mruby":
        return f"{campaign} {build_target('mruby', 'plain')} {ROOT}/examples/mruby/history"
    python = subprocess.check_output([ROOT / "examples/common/python-env", "pytorch"], text=True)
    target = f"--target {PYTORCH}/target.json"
    return (
        f"PATH={python.strip()}:$PATH; "
        f"fz-gen -q -s calls {target} --seed {seed} --time 36000 /dev/null"
        f" | fz-run -q -j 1 {target} --only crash,violation >found.ndjson"
    )


def replay(finding: dict, *wrapper: str) -> tuple[int, str]:
    command = finding["run"]["command"]
    if "--harness" in command:
        finding = finding | {"run": finding["run"] | {"command": [command[0], *HARNESS]}}
        wrapper = ("env", f"PYTHONPATH={PYTORCH}", *wrapper)
    return run_alone(finding, "timeout", "120", *wrapper)


def bug_of(finding: dict) -> str | None:
    status, log = replay(finding)
    if status and (failed := ASSERTION.search(log)):
        return "assertion at " + "".join(filter(None, failed.groups()))
    if status and (fault := ORACLE.search(log)):
        return f"oracle on {fault[1]}"
    if status <= 128 or NO_MEMORY.search(log):
        return None
    frames = FRAME.findall(replay(finding, *GDB)[1])
    if len(frames) >= DEEPEST or any(HEAP.search(name) for name, _ in frames[:8]):
        return None
    names = (name for name, place in frames if name != "??" and not HELPER.search(name + place))
    return next((f"crash in {name}" for name in names), None)


def trial(name: str, seed: int, budget: float) -> set[str]:
    command = command_for(name, seed)
    key = hashlib.sha256(f"{command} {budget}".encode())
    for path in [shutil.which("fz-gen"), shutil.which("fz-run"), *sorted(PYTORCH.glob("*.py"))]:
        key.update(Path(path).read_bytes())
    saved = CACHE / "bench/trials" / f"calls-{name}-{seed}-{key.hexdigest()[:12]}"
    if not (saved / "spent").exists():
        shutil.rmtree(saved, ignore_errors=True)
        saved.mkdir(parents=True)
        run_for(budget, command, saved)
        (saved / "spent").touch()
    if not (saved / "bugs.json").exists():
        if name == "pytorch":
            found = map(json.loads, (saved / "found.ndjson").read_bytes().split(b"\n")[:-1])
        else:
            found = (one for one in findings_in(saved / "hunt") if "code" in one)
        # What the starting programs and splicing find is not the strategy's.
        made = [one for one in found if one.get("gen", {}).get("strategy") == "calls"]
        first = {one["run"]["signature"]: one for one in reversed(made)}
        bugs = {signature: bug_of(one) for signature, one in first.items()}
        (saved / "bugs.json").write_text(json.dumps(bugs, indent=1))
    return set(json.loads((saved / "bugs.json").read_text()).values()) - {None}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("targets", nargs="*", default=list(SECONDS), help=", ".join(SECONDS))
    parser.add_argument("--seconds", type=float, help="CPU time of one trial")
    parser.add_argument("--seeds", nargs="+", type=int, default=[1, 2, 3])
    args = parser.parse_args()

    prepare()
    for name in args.targets:
        budget = args.seconds or SECONDS[name]
        trials = [trial(name, seed, budget) for seed in args.seeds]
        counts = [len(bugs) for bugs in trials]
        print(f"{name}: median {statistics.median(counts)} of {counts} in {budget:.0f} CPU-s")
        for bug in sorted(set().union(*trials)):
            print("  " + "".join("x" if bug in bugs else "." for bugs in trials), bug, flush=True)


if __name__ == "__main__":
    main()
