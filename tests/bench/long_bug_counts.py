#!/usr/bin/env python3
"""How many bugs fz hides, and how many entries it lists for each, beside casr.

bug-counts/SPLIT/TARGET.json names a compiler on conda-forge, and perhaps a test suite in Debian.
Each line of TARGET.ndjson beside it is a program that crashes it: a `path` in that suite, or its
own `code` and `flags`, with its bug as `group`. The groups are model-labelled, from stacks and by
reading. Tune only on the dev split. Each result is saved, so an interrupted run resumes.
"""

import argparse
import hashlib
import json
import os
import re
import shlex
import shutil
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from common import CACHE, ROOT, install_packages

MANIFESTS = ROOT / "tests/bench/bug-counts"
CASR = CACHE / "bench/peers/bin"

# casr sees only signals, so gdb stops where a compiler gives up without one.
GDBINIT = """\
set breakpoint pending on
break fancy_abort
break internal_error
break gfc_internal_error
"""


def shell(command: str) -> str:
    """Status 1 is a record that failed, which then counts against fz."""
    done = subprocess.run(["bash", "-c", command], stdout=subprocess.PIPE, text=True, check=False)
    if done.returncode > 1:
        raise RuntimeError(f"status {done.returncode}: {command}")
    return done.stdout


def read_records(path: Path) -> list[dict]:
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def install_compiler(packages: list[str]) -> Path:
    prefix = CACHE / "bench/compilers" / "-".join(packages[0].split("=")[:2])
    if not (prefix / "bin").exists():
        create = ["micromamba", "create", "-qy", "--override-channels", "-c", "conda-forge"]
        subprocess.run([*create, "-p", prefix, *packages], check=True)
    return prefix.resolve()


def fetch_suite(source: dict) -> Path:
    tree = CACHE / "bench/sources" / source["package"]
    package = f"{source['package']}={source['version']}"
    subprocess.run([ROOT / "examples/common/debian-source", package, tree], check=True)
    if not (tree / source["folder"]).exists():
        subprocess.run(["tar", "xf", source["archive"], source["folder"]], cwd=tree, check=True)
    return tree / source["folder"]


def read_test(path: Path) -> str:
    text = path.read_bytes().decode()
    if path.suffix == ".phpt":
        return re.split(r"(?m)^--[A-Z_]+--", text.split("--FILE--\n")[1])[0]
    return text


def gather(manifest: Path) -> Path:
    """The folder of a target.json and a programs.ndjson, as fz-run takes them."""
    about = json.loads(manifest.with_suffix(".json").read_text())
    compiler, *arguments = about["command"]
    command = [str(install_compiler(about["conda"]) / "bin" / compiler), *arguments]
    target = {"command": command, "ext": about["ext"], "env": about["env"], "timeout": 60}
    if "@flags" in command:
        target["allow-flag"] = [".*"]
    suite = fetch_suite(about["source"]) if "source" in about else Path()
    programs = []
    for entry in read_records(manifest):
        code = entry.get("code") or read_test(suite / entry["path"])
        name = hashlib.sha256(code.encode()).hexdigest()[:12]
        flags = entry.get("flags", [])
        programs.append({"id": name, "code": code, "flags": flags, "group": entry["group"]})
    programs.sort(key=lambda program: program["id"])  # so that the order says nothing of groups

    folder = CACHE / "bench/bug-counts" / manifest.parent.name / manifest.stem
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "target.json").write_text(json.dumps(target) + "\n")
    (folder / "programs.ndjson").write_text("".join(json.dumps(p) + "\n" for p in programs))
    return folder


def shown_by_report(findings: Path) -> list[str]:
    """An entry has the id of its first member, but may show the program of another."""
    codes = {record["id"]: record["code"] for record in read_records(findings)}
    owners = {code: name for name, code in codes.items()}
    return [
        bug["id"] if codes[bug["id"]] == bug["record"]["code"] else owners[bug["record"]["code"]]
        for bug in json.loads(shell(f"fz-report --format json {findings}"))["bugs"]
    ]


def listed_by_fz(folder: Path, seconds: float, jobs: int) -> dict[str, list[str]]:
    """The findings stay in the folder, to be read."""
    os.chdir(folder)
    run = f"-q --target target.json -j {jobs}"
    firsts = """--where '.dedup.duplicate != "yes"'"""
    shell(f"jq -c 'del(.group)' programs.ndjson | fz-run -k {run} | fz-dedup -q >signed")
    shell(f"fz-reduce {run} --time {seconds} {firsts} signed | fz-dedup -q >merged")
    return {f"fz, {name}": shown_by_report(Path(name)) for name in ("signed", "merged")}


def casr_command(command: list[str]) -> list[str]:
    """casr finds no crash under a driver, so it gets the compiler proper."""
    if command[0].endswith("rustc"):
        return ["env", "RUST_BACKTRACE=full", str(CASR / "casr-san"), "--stdout", "--", *command]
    settings = GDBINIT
    if command[0].endswith(("g++", "gfortran")):
        settings += f"set environment LD_LIBRARY_PATH {Path(command[0]).parents[1] / 'lib'}\n"
        steps = shell(f"{shlex.join(command)} -### 2>&1").splitlines()
        proper, *arguments = next(shlex.split(step) for step in steps if step.startswith(" /"))
        if not Path("compiler").exists():
            shutil.copy(proper, "compiler")  # casr ignores every frame under a folder called gcc
        command = [str(Path("compiler").resolve()), *arguments]
    Path(".gdbinit").write_text(settings)
    return [str(CASR / "casr-gdb"), "--stdout", "--", *command]


def listed_by_casr(folder: Path, jobs: int) -> dict[str, list[str]]:
    target = json.loads((folder / "target.json").read_text())
    programs = read_records(folder / "programs.ndjson")
    file = Path("prog" + target["ext"])
    file.touch()
    commands = {}
    for program in programs:
        filled = {"@@": [file.name], "@flags": program["flags"]}
        words = [each for word in target["command"] for each in filled.get(word, [word])]
        commands[program["id"]] = casr_command(words)
    env = {"PATH": "/usr/bin:/bin", "HOME": str(Path.cwd()), **target["env"]}
    sandbox = "bwrap --ro-bind / / --dev /dev --proc /proc --unshare-all --die-with-parent"
    limits = "--cap-drop ALL timeout -s KILL 600 prlimit --core=0 --as=8000000000"
    Path("reports").mkdir()

    def report(program: dict) -> None:
        scratch = Path(program["id"]).resolve()
        scratch.mkdir()
        (scratch / file).write_bytes(program["code"].encode())
        inside = ["--bind", scratch, scratch, "--chdir", scratch, "--setenv", "TMPDIR", scratch]
        confined = [*sandbox.split(), *inside, *limits.split(), *commands[program["id"]]]
        done = subprocess.run(confined, env=env, input=b"", capture_output=True, check=False)
        if found := re.search(rb"(?ms)^\{$.*^\}$", done.stdout):
            Path(f"reports/{program['id']}.casrep").write_bytes(found[0])
        else:
            print(f"casr has no report of {program['id']}: {done.stderr[-200:]!r}")

    with ThreadPoolExecutor(jobs) as pool:
        list(pool.map(report, programs))
    cluster = [CASR / "casr-cluster", "-j", "1"]
    for step in (["-d", "reports", "unique"], ["-c", "unique", "clusters"]):
        subprocess.run([*cluster, *step], stdout=subprocess.DEVNULL, check=True)
    firsts = [min(group.glob("*.casrep")) for group in Path("clusters").glob("cl*")]
    return {
        "casr, deduplicated": [path.stem for path in Path("unique").glob("*.casrep")],
        "casr, clustered": [path.stem for path in firsts],
    }


def measure(tool: str, folder: Path, seconds: float, jobs: int) -> dict[str, list[str]]:
    """For each way of listing, the id of the program that each entry shows."""
    key = hashlib.sha256()
    for name in ("target.json", "programs.ndjson"):
        key.update((folder / name).read_bytes())
    for name in ("fz-run", "fz-dedup", "fz-reduce", "fz-report") if tool == "fz" else ():
        key.update(Path(shutil.which(name) or name).read_bytes() + str(seconds).encode())
    saved = CACHE / "bench/trials" / f"counts-{folder.name}-{tool}-{key.hexdigest()[:12]}.json"
    if not saved.exists():
        with tempfile.TemporaryDirectory() as scratch:
            os.chdir(scratch)
            if tool == "fz":
                listed = listed_by_fz(folder, seconds, jobs)
            else:
                listed = listed_by_casr(folder, jobs)
            os.chdir(ROOT)
        saved.parent.mkdir(parents=True, exist_ok=True)
        saved.write_text(json.dumps(listed))
    return json.loads(saved.read_text())


def show(title: str, bugs: int, hidden: int, entries: int) -> None:
    hides = f"{hidden} of {bugs} bugs hidden ({hidden / bugs:.1%})"
    print(f"{title}: {hides}, {entries} entries, {entries / bugs:.2f} a bug", flush=True)


def main() -> None:
    tools = ["fz", "casr"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--split", choices=["dev", "test"], default="dev")
    parser.add_argument("--targets", nargs="+", help="such as gxx-16; by default all of the split")
    parser.add_argument("--tools", nargs="*", choices=tools, default=tools, help="none: only fetch")
    parser.add_argument("--seconds", type=float, default=20, help="to reduce one finding")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    args = parser.parse_args()
    known = sorted(path.stem for path in MANIFESTS.glob(f"{args.split}/*.json"))
    if not set(args.targets or ()) <= set(known):
        parser.error(f"the targets of the {args.split} split are {', '.join(known)}")

    os.environ["PATH"] = f"{os.environ.get('FZ_BIN', ROOT / 'bin')}:{os.environ['PATH']}"
    install_packages("jq", "gdb", "bubblewrap")
    if "casr" in args.tools and not (CASR / "casr-gdb").exists():
        install = ["cargo", "install", "--locked", "--root", str(CASR.parent), "casr@2.13.1"]
        subprocess.run(install, check=True)
    totals: dict[str, list[tuple[int, int, int]]] = {}
    for target in args.targets or known:
        folder = gather(MANIFESTS / args.split / f"{target}.ndjson")
        groups = {each["id"]: each["group"] for each in read_records(folder / "programs.ndjson")}
        bugs = set(groups.values())
        print(f"{target}: {len(groups)} programs, {len(bugs)} bugs", flush=True)
        for tool in args.tools:
            for name, shown in measure(tool, folder, args.seconds, args.jobs).items():
                row = len(bugs), len(bugs - {groups[each] for each in shown}), len(shown)
                totals.setdefault(name, []).append(row)
                show(f"  {name}", *row)
    for name, rows in totals.items():
        show(name, *map(sum, zip(*rows, strict=True)))


if __name__ == "__main__":
    main()
