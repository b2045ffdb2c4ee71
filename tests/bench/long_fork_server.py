#!/usr/bin/env python3
"""The fork server for stock binaries beside cold starts, by CPU time, and its memory.

Name each profile as PROFILE or PROFILE=COMPILER, and `memory`. The programs are spliced, with
flags, from a random sample of the compiler's own suite. Those that include a header are timed
apart, since no fork spares reading it. A profile's --patience cuts slow programs short, so if
verdicts differ, the programs that the cold side finished are run again with none cut short.
"""

import argparse
import json
import os
import random
import re
import resource
import subprocess
import tempfile
import threading
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from common import CACHE, ROOT, install_packages

GCC = "gcc-12.2.0/gcc/testsuite"
SUITES = {
    "clang": ("llvm-toolchain-19", "clang/test", "*.c"),
    "clang++": ("llvm-toolchain-19", "clang/test", "*.cpp"),
    "php": ("php8.2", "Zend/tests", "*.phpt"),
    "gcc": ("gcc-12", f"{GCC}/gcc.dg", "*.c"),
    "g++": ("gcc-12", f"{GCC}/g++.dg", "*.C"),
    "gfortran": ("gcc-12", f"{GCC}/gfortran.dg", "*.f90"),
    "rustc": ("rustc-web", "tests/ui", "*.rs"),
}
FILES, RECORDS_A_FILE = 400, 3


def lines(*command: str | Path, given: list[bytes] | None = None) -> list[bytes]:
    return subprocess.check_output(command, input=b"".join(given or [])).splitlines(keepends=True)


def tests_of(profile: str) -> list[Path]:
    package, folder, names = SUITES[profile]
    tree = CACHE / "bench/sources" / package
    subprocess.run([ROOT / "examples/common/debian-source", package, tree], check=True)
    if not (tree / folder).exists():  # GCC's source is an archive in the package
        subprocess.run(["tar", "xf", *tree.glob("gcc-*.tar.xz"), folder], cwd=tree, check=True)
    return sorted((tree / folder).rglob(names))


def sample_of_suite(profile: str, seed: int) -> list[bytes]:
    """A generated test can give thousands of records, so only a few are drawn from each file."""
    dice = random.Random(seed)
    mining = ["fz-mine", "-q", *dice.sample(tests_of(profile), FILES)]
    by_file = defaultdict(list)
    for line in subprocess.run(mining, capture_output=True).stdout.splitlines(keepends=True):
        by_file[json.loads(line)["url"].split("#")[0]].append(line)
    drawn = [dice.sample(own, min(len(own), RECORDS_A_FILE)) for own in by_file.values()]
    return [line for own in drawn for line in own]


def timed(programs: list[bytes], options: list[str]) -> tuple[float, list[str]]:
    """The CPU time of fz-run and all that it started, and the verdicts."""
    with tempfile.NamedTemporaryFile() as given:
        given.writelines(programs)
        given.flush()
        command = ["fz-run", "-q", "-k", "-j", "1", *options, given.name]
        with subprocess.Popen(command, stdout=subprocess.PIPE) as run:
            assert run.stdout
            verdicts = [json.loads(line)["verdict"] for line in run.stdout]
            used = os.wait4(run.pid, 0)[2]
    return used.ru_utime + used.ru_stime, verdicts


def side_by_side(title: str, programs: list[bytes], *options: str) -> None:
    """At the same time, since other work on the machine changes CPU times too."""
    with ThreadPoolExecutor() as pool:
        sides = pool.map(timed, [programs] * 2, [["--no-fork-server", *options], [*options]])
    (cold_seconds, cold), (warm_seconds, warm) = sides
    changes = Counter(f"{a} -> {b}" for a, b in zip(cold, warm, strict=True) if a != b)
    print(
        f"  {title}: {cold_seconds / warm_seconds:.2f}x on {len(programs)} programs, "
        f"{cold_seconds:.1f} s cold and {warm_seconds:.1f} s forked\n"
        f"    cold: {dict(Counter(cold))}; forked, different: {dict(changes) or 'none'}",
        flush=True,
    )
    if changes and "--patience" not in options:
        kept = [p for p, verdict in zip(programs, cold, strict=True) if verdict != "skipped"]
        side_by_side(f"{title}, none cut short", kept, *options, "--patience", "100")


def speed(profile: str, compiler: str, count: int, seed: int, shipped: bool) -> None:
    with tempfile.NamedTemporaryFile(suffix=".json") as target:
        subprocess.run(["fz-target", compiler], stdout=target, check=True)
        if shipped:
            parents = lines("fz-target", "--seeds", compiler, given=[])
        else:
            parents = sample_of_suite(profile, seed)
        splicing = ["fz-gen", "-q", "-s", "splice", "--target", target.name, "--seed", str(seed)]
        programs = lines(*splicing, "-n", str(count), given=parents)
        flags = [tuple(json.loads(line).get("flags", [])) for line in programs]
        print(f"{profile}: {sum(map(bool, flags))} programs have flags, in {len(set(flags))} sets")
        for title, wanted in ("without #include", False), ("with #include", True):
            if group := [p for p in programs if bool(re.search(rb"# *include", p)) == wanted]:
                side_by_side(title, group, "--target", target.name)


def resident_kb(pid: int) -> list[int]:
    """Of a process and each of its descendants."""
    sizes = [int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * resource.getpagesize() >> 10]
    for child in Path(f"/proc/{pid}/task/{pid}/children").read_text().split():
        sizes += resident_kb(int(child))
    return sizes


def memory(rounds: int = 10, size: int = 10_000) -> None:
    """tcc is the quickest target. Every 16th program has new flags, and so a new late server."""
    install_packages("tcc")
    command = ["fz-run", "-j", "1", "--target", "tcc", "--fork-at", "open", "--patience", "100"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as run:
        assert run.stdin and run.stdout

        def feed(start: int) -> None:
            for number in range(start, start + size):
                record = {"code": f"int x{number} = N;", "flags": [f"-DN={number // 16}"]}
                run.stdin.write(json.dumps(record).encode() + b"\n")
            run.stdin.flush()

        for done in range(0, rounds * size, size):
            threading.Thread(target=feed, args=[done]).start()
            verdicts = Counter(json.loads(run.stdout.readline())["verdict"] for _ in range(size))
            sizes = resident_kb(run.pid)
            print(
                f"{done + size} runs: {sum(sizes)} KB in {len(sizes)} processes, {dict(verdicts)}",
                flush=True,
            )


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--programs", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--shipped", action="store_true", help="splice the profile's programs")
    parser.add_argument("names", nargs="*", default=["clang", "php", "g++", "memory"])
    options = parser.parse_args()
    os.environ["PATH"] = f"{ROOT / 'bin'}:{os.environ['PATH']}"
    for name in options.names:
        if name == "memory":
            memory()
        else:
            profile, compiler = name.split("=")[0], name.split("=")[-1]
            speed(profile, compiler, options.programs, options.seed, options.shipped)


if __name__ == "__main__":
    main()
