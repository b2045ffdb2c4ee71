#!/usr/bin/env python3
"""Crash sites that one campaign finds in the newest compilers, for a given CPU time.

The campaign is the user's own command, triage and reduction included, and is killed when its
process tree has used the time. gdb then tells the sites apart; fz's signatures only choose which
findings it sees. Starting programs that crash as they are, and crashes after an error, do not
count. Each trial is saved, so an interrupted run resumes.
"""

import argparse
import collections
import hashlib
import json
import os
import re
import shlex
import shutil
import statistics
import subprocess
import tempfile
from pathlib import Path

from common import CACHE, ROOT, install_packages, run_for
from long_bug_counts import install_compiler

COMPILERS = {
    "g++": ("x86_64-conda-linux-gnu-g++", "gxx_impl_linux-64=16.2"),
    "gcc": ("x86_64-conda-linux-gnu-gcc", "gcc_impl_linux-64=16.2"),
    "gfortran": ("x86_64-conda-linux-gnu-gfortran", "gfortran_impl_linux-64=16.2"),
    "clang++": ("clang++", "clangxx=23"),
    "rustc": ("rustc", "rust"),
}
TRIED_PER_SIGNATURE = 2
SANDBOX = "bwrap --ro-bind / / --dev /dev --proc /proc --unshare-all --die-with-parent"
GDB = [
    "set auto-solib-add off",  # reading LLVM's symbols would take longer than the trial
    "set follow-fork-mode child",
    "set breakpoint pending on",
    "break fancy_abort",
    "break internal_error",
    "break gfc_internal_error",
    "run",
    "sharedlibrary libc.so",
    "backtrace 200",
]
HELPERS = re.compile(r"/libc\.so|sysdeps/|nptl/|stdlib/|abort|internal_error|check_failed")
ERROR = re.compile(r"(?im)^(?:\S+ )?(?:fatal )?error(?:\[E\d+\])?: (?!internal|the compiler un)")
PANIC = re.compile(r"(?:compiler error:|delayed at) \S*?(compiler/\S+:\d+)|panicked at (\S+:\d+)")


def run_alone(finding: dict, *wrapper: str) -> tuple[int, str]:
    """The status and output of its command, after `wrapper`, confined but without fz."""
    run = finding["run"]
    command = [word.replace("@@", run["file"]) for word in run["command"]]
    environment = {**run["environment"], **run.get("env_values", {})}
    with tempfile.TemporaryDirectory() as scratch:
        (Path(scratch) / run["file"]).write_text(finding["code"])
        inside = [*SANDBOX.split(), "--bind", scratch, scratch, "--chdir", scratch]
        done = subprocess.run(
            [*inside, *wrapper, *command],
            env={**environment, "TMPDIR": scratch, "HOME": scratch},
            input=b"",
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            check=False,
        )
    return done.returncode, done.stdout.decode(errors="replace")


def site_of(finding: dict) -> str | None:
    """Where the program stops: the first frame that is no helper, or rustc's line."""
    gdb = ["gdb", "-nx", "-batch", *(f"-ex={line}" for line in GDB), "--args"]
    _, log = run_alone(finding, "timeout", "-sKILL", "120", *gdb)
    if ERROR.search(log.partition("\n#0 ")[0]):
        return None
    if panic := PANIC.search(log):
        return panic[1] or panic[2]
    frames = re.findall(r"(?m)^#\d+ +(.*)", log)
    frames = [frame for frame in frames if not HELPERS.search(frame)]
    repeated = [frame for frame, count in collections.Counter(frames).items() if count > 10]
    if len(frames) > 190 and repeated:
        return f"recursion through {min(repeated)}"
    return frames[0] if frames else None


def findings_in(hunt: Path) -> list[dict]:
    """Those of the finished rounds, and those that the last had found when it was killed."""
    records = []
    for path in [hunt / "findings.ndjson", *hunt.glob("round/shards*")]:
        for line in path.read_bytes().split(b"\n")[:-1]:
            if line.startswith((b"{", b"findings:")):
                records.append(json.loads(line.removeprefix(b"findings:")))
    return records


def sites_among(records: list[dict]) -> dict[str, list[list[str]]]:
    """Each site, with the operators that made each of its programs."""
    found: dict[str, list[str | None]] = collections.defaultdict(list)
    sites = collections.defaultdict(list)
    for record in records:
        if record["verdict"] != "crash" or "code" not in record or record["run"].get("after_error"):
            continue
        tried = found[record["run"]["signature"]]
        if len(tried) < TRIED_PER_SIGNATURE:
            tried.append(site_of(record))
        if tried[-1]:
            sites[tried[-1]].append(record.get("gen", {}).get("operators", []))
    return sites


def sites_in(hunt: Path) -> dict[str, list[str]]:
    """Those that no starting program reaches, with the operators of their first program."""
    return {site: made[0] for site, made in sites_among(findings_in(hunt)).items() if all(made)}


def trial(compiler: Path, paths: list[Path], seed: int, budget: float) -> dict[str, list[str]]:
    key = hashlib.sha256(f"{compiler} {paths} {budget}".encode())
    for name in ("fz-gen", "fz-target", "fz-run", "fz-campaign", "fz-campaign-round"):
        key.update(Path(shutil.which(name) or name).read_bytes())
    saved = CACHE / "bench/trials" / f"sites-{compiler.name}-{seed}-{key.hexdigest()[:12]}"
    if not (saved / "sites.json").exists():
        shutil.rmtree(saved, ignore_errors=True)
        saved.mkdir(parents=True)
        options = f"-q -j 1 --seed {seed} --time 10h --trial-time {budget / 3:.0f} -o hunt"
        command = ["fz-campaign", "--target", compiler, *options.split(), *paths]
        run_for(budget, shlex.join(map(str, command)), saved)
        (saved / "sites.json").write_text(json.dumps(sites_in(saved / "hunt"), indent=1))
    return json.loads((saved / "sites.json").read_text())


def compiler_named(name: str) -> Path:
    """One of COMPILERS from conda-forge, or else the command as it is."""
    command, package = COMPILERS.get(name, (name, None))
    return install_compiler([package]) / "bin" / command if package else Path(name)


def prepare() -> None:
    os.environ["PATH"] = f"{os.environ.get('FZ_BIN', ROOT / 'bin')}:{os.environ['PATH']}"
    install_packages("gdb", "bubblewrap")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("compilers", nargs="*", default=["g++", "gfortran", "clang++", "rustc"])
    parser.add_argument("--start", nargs="+", type=Path, default=[], help="not the profile's")
    parser.add_argument("--seconds", type=float, default=300, help="CPU time of one trial")
    parser.add_argument("--seeds", nargs="+", type=int, default=[1, 2, 3])
    args = parser.parse_args()

    prepare()
    paths = [path.resolve() for path in args.start]
    for name in args.compilers:
        compiler = compiler_named(name)
        trials = [trial(compiler, paths, seed, args.seconds) for seed in args.seeds]
        counts = [len(sites) for sites in trials]
        credit = collections.Counter(
            operator for sites in trials for used in sites.values() for operator in set(used)
        )
        print(f"{name}: median {statistics.median(counts)} sites of {counts}")
        print("  " + ", ".join(f"{op} {n}" for op, n in credit.most_common()), flush=True)


if __name__ == "__main__":
    main()
