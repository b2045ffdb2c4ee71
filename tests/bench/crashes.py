#!/usr/bin/env python3
"""Distinct crashes per CPU budget: fz against AFL++ with a dictionary, and tree-crasher.

Every trial is saved under a hash of the fuzzer, its command and the starting programs,
so an interrupted run resumes and a changed fuzzer is measured again.
"""

import argparse
import base64
import collections
import concurrent.futures
import hashlib
import json
import os
import re
import shlex
import signal
import statistics
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from common import CACHE, ROOT, build_target, cpu_seconds, install_crate, install_packages

PER_SIGNATURE = 3  # of fz's crashes go to gdb; leaving the rest out can only lower its count


@dataclass(frozen=True)
class Target:
    name: str
    ext: str
    grammar: str
    args: str  # with @@ for the program

    @property
    def history(self) -> Path:
        return ROOT / "examples" / self.name / "history"


TARGETS = [
    Target("tcc", ".c", "c", "-c @@ -o out.o"),
    Target("mruby", ".rb", "ruby", "@@"),
    Target("nasm", ".asm", "c", "-f elf64 @@ -o out.o"),  # tree-crasher has no grammar for it
]


def jail(folder: Path) -> str:
    """The peers and gdb have no sandbox of their own.

    The folder is in memory, and one line of assembly can ask for terabytes of output.
    """
    return (
        f"env --ignore-signal=XFSZ prlimit --data={2 << 30} --fsize={64 << 20} --core=0 "
        "bwrap --ro-bind / / --dev /dev --proc /proc "
        f"--bind {folder} {folder} --chdir {folder} --setenv TMPDIR {folder} "
        "--unshare-all --die-with-parent"
    )


def dictionary(target: Target) -> str:
    """For AFL++: the starting programs' operators, and their words that the target spells too."""
    text = b" ".join(path.read_bytes() for path in sorted(target.history.iterdir()))
    known = set(re.findall(rb"\w+", build_target(target.name, "plain").read_bytes()))
    words = known.intersection(re.findall(rb"[A-Za-z_]\w+", text))
    symbols = re.findall(rb"[-+*/%&|^<>=!.:#]{2,3}|[-+*/%&|^<>=!.:#~?,;(){}\[\]]", text)
    return "".join(f'"{token.decode()}"\n' for token in sorted({*words, *symbols}))


def command(fuzzer: str, target: Target, seed: int, folder: Path) -> tuple[str, list[Path]]:
    """A trial's shell command, and the programs that it measures."""
    plain, afl = build_target(target.name, "plain"), build_target(target.name, "afl")
    if fuzzer == "afl++":
        return (
            "AFL_NO_UI=1 AFL_NO_AFFINITY=1 AFL_SKIP_CPUFREQ=1 "
            f"AFL_I_DONT_CARE_ABOUT_MISSING_CRASHES=1 {jail(folder)} afl-fuzz -s {seed} "
            f"-e {target.ext[1:]} -i {target.history} -x dictionary -o afl -- {afl} {target.args}"
        ), [Path("/usr/bin/afl-fuzz")]
    if fuzzer == "tree-crasher":
        program = CACHE / "bench/peers/bin" / f"tree-crasher-{target.grammar}"
        args = target.args.replace("@@", "@@" + target.ext)
        return (
            f"{jail(folder)} {program} -j 1 --seed {seed} {target.history} -- {plain} {args}"
        ), [program]
    tools = [ROOT / "bin" / name for name in ("fz-mine", "fz-gen", "fz-run")]
    return (
        f"{tools[0]} {target.history} | "
        f"{tools[1]} -m builtin --echo --seed {seed} --time 86400 --follow corpus | "
        f"{tools[2]} --ext {target.ext} --timeout 1 --patience 5 --cover map --keep corpus "
        f"--only crash -- {afl} {target.args} > crashes.ndjson"
    ), tools


class Harvest:
    """The crashing programs that have appeared in a trial's folder, with the CPU time of each."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.crashes: list[tuple[float, bytes]] = []
        self.files: set[Path] = set()
        self.signatures: collections.Counter[str] = collections.Counter()
        self.offset = 0

    def poll(self, cpu: float) -> None:
        patterns = ("afl/default/crashes/id*", "tree-crasher-*.out")
        for path in {p for pattern in patterns for p in self.folder.glob(pattern)} - self.files:
            self.files.add(path)
            self.crashes.append((cpu, path.read_bytes()))
        stream = self.folder / "crashes.ndjson"
        if not stream.exists():
            return
        with stream.open("rb") as lines:
            lines.seek(self.offset)
            for line in lines:
                if not line.endswith(b"\n"):
                    break
                self.offset += len(line)
                record = json.loads(line)
                signature = record["run"]["signature"]
                self.signatures[signature] += 1
                if self.signatures[signature] <= PER_SIGNATURE:
                    code = record.get("code", "").encode()
                    self.crashes.append((cpu, code or base64.b64decode(record.get("code_b64", ""))))


def gdb_frames(target: Target, program: bytes, folder: Path) -> str | None:
    """The top three functions with recursion collapsed, or None if nothing crashes."""
    (folder / f"case{target.ext}").write_bytes(program)
    args = target.args.replace("@@", f"case{target.ext}")
    gdb = (
        f"{jail(folder)} timeout -s KILL 20 gdb -q -nx -batch -ex 'set print frame-arguments none' "
        f"-ex 'handle SIGXFSZ noprint' -ex 'run {args} >/dev/null 2>&1' -ex 'bt 256' "
        f"{build_target(target.name, 'plain')}"
    )
    shown = subprocess.run(shlex.split(gdb), capture_output=True, check=False).stdout
    text = shown.decode(errors="replace")
    if "received signal" not in text:
        return None
    names = re.findall(r"^#\d+ +(?:0x\w+ in )?(\S+)", text, re.MULTILINE)
    cycle = sorted(name for name, n in collections.Counter(names).items() if n >= 3)
    if len(names) == 256 and cycle:
        return "recursion " + " ".join(cycle[:3])
    return " ".join(list(dict.fromkeys(names))[:3])


def trial(fuzzer: str, target: Target, seed: int, budget: float) -> dict[str, float]:
    """Each distinct crash, with the CPU seconds at which it was first found."""
    line, programs = command(fuzzer, target, seed, Path("FOLDER"))
    key = hashlib.sha256(f"{line.replace(str(ROOT), '')} {budget}".encode())
    for path in programs + sorted(target.history.iterdir()):
        key.update(path.read_bytes())
    saved = CACHE / "bench/trials" / f"{target.name}-{fuzzer}-{seed}-{key.hexdigest()[:12]}.json"
    if saved.exists():
        return json.loads(saved.read_text())

    with tempfile.TemporaryDirectory(dir="/dev/shm", ignore_cleanup_errors=True) as name:
        folder = Path(name)
        harvest, cpu = Harvest(folder), 0.0
        (folder / "dictionary").write_text(dictionary(target))
        line, _ = command(fuzzer, target, seed, folder)
        with (folder / "log").open("wb") as log:
            shell = subprocess.Popen(
                line, shell=True, cwd=folder, stdout=log, stderr=log, start_new_session=True
            )
        try:
            while cpu < budget:
                if shell.poll() is not None:
                    raise RuntimeError(f"{line}\n{(folder / 'log').read_text()[-2000:]}")
                time.sleep(0.1 if cpu < 3 else 1)
                cpu = max(cpu, cpu_seconds(shell.pid))
                harvest.poll(cpu)
        finally:
            if shell.poll() is None:
                os.killpg(shell.pid, signal.SIGKILL)
                shell.wait()
        found: dict[str, float] = {}
        for when, program in harvest.crashes:
            frames = gdb_frames(target, program, folder)
            if frames is not None:
                found.setdefault(frames, when)
    saved.parent.mkdir(parents=True, exist_ok=True)
    saved.write_text(json.dumps(found, indent=1))
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=300, help="CPU time of one trial")
    parser.add_argument("--trials", type=int, default=5)
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    parser.add_argument("--fuzzers", default="afl++,tree-crasher,fz")
    parser.add_argument("--targets", default=",".join(target.name for target in TARGETS))
    args = parser.parse_args()

    install_packages("afl++", "gdb", "bubblewrap")
    targets = [t for t in TARGETS if t.name in args.targets.split(",")]
    for target in targets:
        if "tree-crasher" in args.fuzzers:
            install_crate(f"tree-crasher-{target.grammar}", "0.5.0")
        build_target(target.name, "plain")
        build_target(target.name, "afl")

    with concurrent.futures.ThreadPoolExecutor(args.jobs) as pool:
        runs = {
            (target, fuzzer): [
                pool.submit(trial, fuzzer, target, seed, args.seconds)
                for seed in range(1, args.trials + 1)
            ]
            for target in targets
            for fuzzer in args.fuzzers.split(",")
        }
        for (target, fuzzer), futures in runs.items():
            results = [future.result() for future in futures]
            counts = [len(found) for found in results]
            first = statistics.median(min(f.values(), default=float("inf")) for f in results)
            print(
                f"{target.name:6} {fuzzer:13} distinct: median {statistics.median(counts):g}, "
                f"range {min(counts)}-{max(counts)}, all trials {len(set().union(*results))}; "
                f"median CPU seconds to the first {first:.1f}",
                flush=True,
            )


if __name__ == "__main__":
    main()
