#!/usr/bin/env python3
"""How many of the programs mined from a compiler's own suite does that compiler accept?

usage: long_suites.py [--seed N] [--files N] [--before FZ-MINE] [--errors] SUITE=COMPILER...

A file counts if its own directives say that it compiles and needs nothing that this machine or
build lacks; see `counts` in each suite. No result, and nothing that fz-mine says, decides that.
Every record of such a file counts. With --before, another fz-mine's records are run as well.
"""

import argparse
import json
import os
import random
import re
import subprocess
from collections import Counter, defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from common import CACHE, ROOT, install_packages

# Tests that talk to a server are neither counted nor run.
NETWORK = (
    r"(?i)sock|curl|pgsql|pg_|mysql|odbc|ldap|snmp|imap|ftp|smtp|poplib|nntp|telnet|\bmail\b|dns|"
    r"gethost|server|fpm|tester\.inc|urllib|asyncio|\bssl\b|network|soap|https?:"
)


def output(*command: str | Path) -> str:
    return subprocess.check_output(command, text=True)


def source(package: str, folder: str) -> Path:
    tree = CACHE / "bench/sources" / package
    if not tree.exists():
        subprocess.run(
            [ROOT / "examples/common/debian-source", f"{package}/bookworm", tree], check=True
        )
    if not (tree / folder).exists():  # GCC's source is an archive in the package
        subprocess.run(["tar", "xf", *tree.glob("gcc-*.tar.xz"), folder], cwd=tree, check=True)
    return tree / folder


def dejagnu(text: str, _compiler: str) -> bool:
    """It has a directive, expects no error, and is not only for another machine."""
    machines = re.findall(r"dg-do\s.*target(.*\w-\*-.*|.*\*-\*-\w.*)", text)
    return (
        bool(re.search(r"\{\s*dg-", text))
        and not re.search(r"dg-(error|excess-errors|ice|xfail-if|do\s+preprocess)", text)
        and all(re.search(r"x86_64-\*-(\*|linux)|\*-\*-linux|!", each) for each in machines)
    )


def lit(text: str, _compiler: str) -> bool:
    """Some RUN line compiles it as C or C++, and none expects an error or stops before parsing."""
    runs = re.findall(r"RUN:(.*%clang.*)", re.sub(r"\\\n.*?RUN:", "", text))
    other = r"\bnot\s|-###|\s-E\b|-Eonly|-dump-tokens|\s-x ?(?!c\s|c\+\+\s)|-code-completion"
    return (
        any(re.search(r"%s(\s|$)|%t/", run) for run in runs)
        and not any(re.search(other, run) for run in runs)
        and not re.search(r"\w-error(-re)?\s*(@|\d|\{\{)|XFAIL", text)
    )


def compiletest(text: str, _compiler: str) -> bool:
    """It says that it builds, expects no error, and is not only for another machine."""
    other = r"only-(?!x86_64|linux|unix|64bit)|needs-llvm-components|ignore-test|known-bug"
    return bool(re.search(r"//@.*\b(\w+-pass|run-fail)", text)) and not re.search(
        rf"~[|^v]*\s*ERROR|//@.*\b({other}|(check|build)-fail)", text
    )


def phpt(text: str, compiler: str) -> bool:
    """It expects no fatal error, and needs no network and no extension that this build lacks."""
    sections = dict(re.findall(r"(?ms)^--([A-Z_]+)--\n(.*?)(?=^--[A-Z_]+--$|\Z)", text))
    expected = "".join(body for name, body in sections.items() if name.startswith("EXPECT"))
    built = output(compiler, "-n", "-m").lower().split() if "EXTENSIONS" in sections else []
    return (
        "FILE" in sections
        and not re.search(r"(Fatal|Parse) error", expected)
        and not sections.keys() & {"XFAIL", "CGI", "GET", "POST", "POST_RAW", "COOKIE", "PHPDBG"}
        and not re.search(NETWORK, text)
        and set(sections.get("EXTENSIONS", "").lower().split()) <= set(built)
    )


def go(text: str, _compiler: str) -> bool:
    """Its first comment says to compile or run it by itself."""
    return bool(re.match(r"// ?(run|runoutput|compile|build|asmcheck|errorcheck -0)\s", text))


def gcc_tests(folder: str) -> Path:
    return source("gcc-12", "gcc-12.2.0/gcc/testsuite") / folder


def python_tests() -> Path:
    install_packages("libpython3.11-testsuite")
    return Path("/usr/lib/python3.11/test")


class Suite(NamedTuple):
    folder: Callable[[], Path]
    names: str
    counts: Callable[[str, str], bool]


SUITES = {
    "gcc": Suite(lambda: gcc_tests("gcc.dg"), r".*\.c", dejagnu),
    "g++": Suite(lambda: gcc_tests("g++.dg"), r".*\.C", dejagnu),
    "gfortran": Suite(lambda: gcc_tests("gfortran.dg"), r".*\.[fF](\d\d)?", dejagnu),
    "clang": Suite(lambda: source("llvm-toolchain-19", "clang/test"), r".*\.c", lit),
    "clang++": Suite(lambda: source("llvm-toolchain-19", "clang/test"), r".*\.cpp", lit),
    "rustc": Suite(lambda: source("rustc-web", "tests/ui"), r".*\.rs", compiletest),
    "php": Suite(lambda: source("php8.2", "."), r".*\.phpt", phpt),
    "go": Suite(lambda: Path(output("go", "env", "GOROOT").strip()) / "test", r".*\.go", go),
    "python": Suite(python_tests, r"test_.*\.py", lambda text, _: not re.search(NETWORK, text)),
}


def sample(suite: Suite, compiler: str, seed: int, size: int) -> list[Path]:
    paths = sorted(
        path for path in suite.folder().rglob("*") if re.fullmatch(suite.names, path.name)
    )
    random.Random(seed).shuffle(paths)
    chosen: list[Path] = []
    for path in paths:
        if len(chosen) < size and suite.counts(path.read_text(errors="replace"), compiler):
            chosen.append(path)
    return chosen


def measure(miner: Path, paths: list[Path], compiler: str, options: argparse.Namespace) -> str:
    """A generated file can give thousands of records, so a few are drawn from each."""
    mined = subprocess.run([miner, "-q", *paths], capture_output=True, check=False).stdout
    by_file = defaultdict(list)
    for line in mined.splitlines(keepends=True):
        by_file[json.loads(line)["url"].split("#")[0]].append(line)
    dice = random.Random(options.seed)
    drawn = [dice.sample(lines, min(len(lines), 3)) for lines in by_file.values()]
    ran = subprocess.check_output(
        [ROOT / "bin/fz-run", "-q", "--target", compiler, "--timeout", "60"],
        input=b"".join(line for lines in drawn for line in lines),
    )
    records = [json.loads(line) for line in ran.splitlines()]
    accepted: Counter[str] = Counter()
    weighed = 0.0
    for record in records:
        path, run = record["url"].split("#")[0], record.get("run", {})
        if record["verdict"] == "ok":
            accepted[path] += 1
            weighed += len(by_file[path]) / min(len(by_file[path]), 3)
        elif options.errors:
            said = run.get("stderr", "") + run.get("stdout", "")
            error = re.search(r"(?i).*error.*", said)
            print(
                " ",
                record["url"],
                *record.get("flags", []),
                "\n    ",
                error[0][:200] if error else said[:200],
            )
    total = sum(map(len, by_file.values()))
    return (
        f"{accepted.total()} of {len(records)} records ({accepted.total() / len(records):.0%}) "
        f"from {len(by_file)} of {len(paths)} files; "
        f"weighted to all {total} records, {weighed / total:.0%}"
    )


def time_mining(folder: Path) -> str:
    files = sum(path.is_file() for path in folder.rglob("*"))
    start = os.times()
    subprocess.run([ROOT / "bin/fz-mine", "-q", folder], stdout=subprocess.DEVNULL, check=True)
    end = os.times()
    seconds = end.children_user + end.children_system - start.children_user - start.children_system
    return f"{files} files in {seconds:.1f} CPU-seconds"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=2, help="the rules were tuned on 1")
    parser.add_argument("--files", type=int, default=200)
    parser.add_argument("--before", type=Path, help="an earlier fz-mine")
    parser.add_argument("--errors", action="store_true", help="show why each was rejected")
    parser.add_argument("suites", nargs="*", metavar="SUITE[=COMPILER]", default=list(SUITES))
    options = parser.parse_args()
    for word in options.suites:
        name, compiler = word.split("=")[0], word.split("=")[-1]
        paths = sample(SUITES[name], compiler, options.seed, options.files)
        print(f"{name}, mining: {time_mining(SUITES[name].folder())}", flush=True)
        for when, miner in ("before", options.before), ("now", ROOT / "bin/fz-mine"):
            if miner:
                print(f"{name}, {when}: {measure(miner, paths, compiler, options)}", flush=True)


if __name__ == "__main__":
    main()
