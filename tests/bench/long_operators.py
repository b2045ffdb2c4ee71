#!/usr/bin/env python3
"""Crash sites that splicing alone finds from a profile's programs, and what each operator earns.

Every arm gets the same starting programs and CPU time, and gdb tells the sites apart as in
long_compilers.py. --before names an older fz-gen to compare with; tree-crasher takes part where it
has the grammar. Each trial is saved, so an interrupted run resumes.
"""

import argparse
import collections
import hashlib
import json
import shlex
import shutil
import statistics
import subprocess
import tempfile
from pathlib import Path

from common import CACHE, install_crate, run_for
from crashes import jail
from long_compilers import compiler_named, prepare, sites_among

GRAMMARS = {"c": "tree-crasher-c", "rust": "tree-crasher-rust"}


def records_in(path: Path) -> list[dict]:
    """Without a last line that the kill has torn."""
    return [json.loads(line) for line in path.read_bytes().split(b"\n")[:-1]]


def splice(gen: Path, seed: int) -> str:
    return (
        f"{gen} -q --target target.json --seed {seed} --time 86400 --follow corpus start | "
        "fz-run -q --target target.json --keep corpus >runs"
    )


def tree_crasher(program: Path, target: dict, seed: int, folder: Path) -> str:
    """It has one command for all programs, so their own flags are lost."""
    (folder / "files").mkdir()
    for n, record in enumerate(records_in(folder / "start")):
        (folder / "files" / f"{n}{target['ext']}").write_text(record["code"])
    words = [word.replace("@@", "@@" + target["ext"]) for word in target["command"]]
    env = shlex.join(f"{name}={value}" for name, value in target.get("env", {}).items())
    return (
        f"env {env} {jail(folder)} {program} -j 1 --seed {seed} --timeout 10000 "
        "--interesting-stderr 'internal compiler error|panicked' files -- "
        + shlex.join(word for word in words if word != "@flags")
    )


def trial(program: Path, compiler: Path, start: bytes, seed: int, budget: float) -> dict:
    """The operators of each site's programs, and the milliseconds that each operator took."""
    key = hashlib.sha256(f"{compiler} {budget}".encode() + program.read_bytes())
    key.update(Path(shutil.which("fz-run") or "").read_bytes())
    key.update(json.dumps([json.loads(line)["code"] for line in start.splitlines()]).encode())
    saved = CACHE / "bench/trials" / f"splice-{compiler.name}-{seed}-{key.hexdigest()[:12]}.json"
    if saved.exists():
        return json.loads(saved.read_text())
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name:
        folder = Path(name)
        (folder / "target.json").write_bytes(subprocess.check_output(["fz-target", compiler]))
        (folder / "start").write_bytes(start)
        target = json.loads((folder / "target.json").read_text())
        if program.name == "fz-gen":
            run_for(budget, splice(program, seed), folder)
        else:
            run_for(budget, tree_crasher(program, target, seed, folder), folder)
            found = [path.read_text(errors="replace") for path in folder.glob("tree-crasher-*.out")]
            records = "".join(json.dumps({"code": code}) + "\n" for code in found)
            replay = ["fz-run", "-q", "--target", folder / "target.json", "--patience=100"]
            (folder / "runs").write_bytes(subprocess.check_output(replay, input=records.encode()))
        runs = records_in(folder / "runs")
    ms: collections.Counter[str] = collections.Counter()
    for run in runs:
        for operator in {"all", *run.get("gen", {}).get("operators", [])}:
            ms[operator] += run["run"].get("ms", 0)
    result = {"programs": len(runs), "ms": ms, "sites": sites_among(runs)}
    saved.parent.mkdir(parents=True, exist_ok=True)
    saved.write_text(json.dumps(result))
    return result


def accepted_programs(compiler: Path, path: Path | None) -> bytes:
    seeds = subprocess.check_output(["cat", path] if path else ["fz-target", "--seeds", compiler])
    run = ["fz-run", "-q", "--target", compiler, "--only", "ok", "--patience=100"]
    return subprocess.check_output(run, input=seeds)


def print_operators(trials: list[dict]) -> None:
    """Without an operator, a trial would have lost the sites whose programs all used it."""
    ms = sum((collections.Counter(trial["ms"]) for trial in trials), collections.Counter())
    sites = [programs for trial in trials for programs in trial["sites"].values()]
    print(f"{'operator':18} time  sites  lost without it, of {len(sites)}")
    for operator, taken in ms.most_common()[1:]:
        shared = sum(any(operator in used for used in programs) for programs in sites)
        lost = sum(all(operator in used for used in programs) for programs in sites)
        print(f"{operator:18} {taken / ms['all']:4.0%} {shared:6} {lost:5}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("compilers", nargs="*", default=["g++", "gfortran", "clang++", "rustc"])
    parser.add_argument("--before", type=Path, metavar="FZ-GEN", help="an older one")
    parser.add_argument("--start", type=Path, help="records, in place of the profile's")
    parser.add_argument("--no-peer", action="store_true", help="leave out tree-crasher")
    parser.add_argument("--seconds", type=float, default=60, help="CPU time of one trial")
    parser.add_argument("--seeds", nargs="+", type=int, default=[1, 2, 3])
    args = parser.parse_args()

    prepare()
    ours = []
    for name in args.compilers:
        compiler = compiler_named(name)
        lang = json.loads(subprocess.check_output(["fz-target", compiler]))["lang"]
        arms = {"now": Path(shutil.which("fz-gen") or ""), "before": args.before}
        if lang in GRAMMARS and not args.no_peer:
            arms["tree-crasher"] = install_crate(GRAMMARS[lang], "0.5.0")
        start = accepted_programs(compiler, args.start)
        for arm, program in filter(lambda item: item[1], arms.items()):
            trials = [trial(program, compiler, start, seed, args.seconds) for seed in args.seeds]
            counts = [len(trial["sites"]) for trial in trials]
            ours += trials if arm == "now" else []
            print(f"{name}, {arm}: median {statistics.median(counts)} of {counts}", flush=True)
    print_operators(ours)


if __name__ == "__main__":
    main()
