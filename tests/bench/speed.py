#!/usr/bin/env python3
"""The speed and memory of fz-gen, fz-run and fz-reduce, each beside its peer.

Name some of: spawn afl python splice jobs reduce memory. The default is all.
"""

import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from common import ROOT, build_target, install_packages

HISTORY = ROOT / "examples/tcc/history"
TCC = "/usr/bin/tcc -c @@ -o out.o"
CORE = f"taskset -c {max(os.sched_getaffinity(0))}"
ROUNDS = 3


def shell(command: str) -> str:
    return subprocess.check_output(["bash", "-e", "-o", "pipefail", "-c", command], text=True)


def seconds(*commands: str, rounds: int = ROUNDS) -> list[float]:
    """The median wall time of each, taking turns."""
    times: list[list[float]] = [[] for _ in commands]
    for _ in range(rounds):
        for command, own in zip(commands, times, strict=True):
            start = time.monotonic()
            shell(command)
            own.append(time.monotonic() - start)
    return [statistics.median(own) for own in times]


def ordinary_programs(count: int) -> list[str]:
    """Spliced programs that tcc accepts or rejects, so that no replay is timed."""
    shell(
        f"fz-gen --seed 1 -n {count} history | fz-run --ext .c --timeout 0.2 --memory 64 "
        f"--only ok,rejected -- {TCC} | jq -c 'select(.code) | {{code}}' > programs"
    )
    return [json.loads(line)["code"] for line in Path("programs").read_text().split("\n")[:-1]]


def spawn() -> None:
    programs = ordinary_programs(2000)
    for number, code in enumerate(programs):
        Path(f"{number}.c").write_text(code)
    shell(f"cc -O2 -o spawn {ROOT}/tests/bench/spawn.c")
    bare, *confined = seconds(
        f"{CORE} ./spawn . {len(programs)} {TCC}",
        f"{CORE} fz-run --ext .c programs -- {TCC} > out",
        f"TMPDIR=$PWD {CORE} fz-run --no-namespaces --ext .c programs -- {TCC} > out",
    )
    print(f"posix_spawn loop: {len(programs) / bare:.0f} runs/s")
    for name, own in zip(("fz-run", "fz-run --no-namespaces"), confined, strict=True):
        print(f"{name}: {len(programs) / own:.0f} runs/s, {bare / own:.2f}x")


def afl() -> None:
    count, target = 50000, f"{build_target('tcc', 'afl')} -c @@ -o out.o"
    peer, own = seconds(
        "rm -rf afl; AFL_NO_UI=1 AFL_NO_AFFINITY=1 AFL_SKIP_CPUFREQ=1 "
        f"AFL_I_DONT_CARE_ABOUT_MISSING_CRASHES=1 {CORE} bwrap --ro-bind / / --dev /dev "
        f"--proc /proc --bind $PWD $PWD --unshare-all afl-fuzz -s 1 -E {count} -e c "
        f"-i {HISTORY} -o afl -- {target} > log",
        f"rm -f map corpus; {CORE} fz-gen --seed 1 --echo -n {count} --follow corpus history | "
        f"{CORE} fz-run --ext .c --timeout 1 --patience 5 --cover map --keep corpus --only crash "
        f"-- {target} > out",
        rounds=1,
    )
    done = re.search(r"execs_done *: (\d+)", Path("afl/default/fuzzer_stats").read_text())
    assert done
    peer_rate, own_rate = int(done[1]) / peer, count / own
    print(f"afl-fuzz: {peer_rate:.0f} runs/s; pipe: {own_rate:.0f} programs/s, "
          f"{own_rate / peer_rate:.2f}x")  # fmt: skip


def python() -> None:
    line = json.dumps({"code": "import numpy\nprint(numpy.arange(9).reshape(3, 3).sum())"}) + "\n"
    Path("few").write_text(line * 20)
    Path("many").write_text(line * 1000)
    run = f"{CORE} fz-run --only ok --ext .py"
    cold, warm = seconds(
        f"{run} few -- /usr/bin/python3 @@ > cold",
        f"{run} many -- /usr/bin/python3 {ROOT}/bin/fz-python -i numpy @@ > warm",
    )
    cold_rate = len(Path("cold").read_text().splitlines()) / cold
    warm_rate = len(Path("warm").read_text().splitlines()) / warm
    print(f"NumPy cold: {cold_rate:.1f}/s; warm: {warm_rate:.0f}/s, {warm_rate / cold_rate:.1f}x")


def splice() -> None:
    (own,) = seconds(f"{CORE} fz-gen --seed 1 -n 100000 history > /dev/null")
    print(f"splice: {100000 / own:.0f} programs/s")


def jobs() -> None:
    ordinary_programs(2000)
    one, two = seconds(
        *(f"fz-run -j {n} --ext .c programs programs -- {TCC} > out" for n in (1, 2))
    )
    print(f"-j 2 against -j 1: {one / two:.2f}x")


def distinct_crashes(count: int, options: str) -> list[str]:
    """The first record of each signature that repeats on Debian's tcc."""
    found: dict[str, str] = {}
    for seed in range(1, 20):
        for line in shell(
            f"fz-gen --seed {seed} -n 20000 --follow crash-corpus history | "
            f"fz-run {options} --patience 1 --cover crash-map --keep crash-corpus --only crash "
            f"-- {build_target('tcc', 'afl')} -c @@ -o out.o | "
            f"fz-run -k {options} --only crash -- {TCC} | "
            "jq -c 'select(.code and .run.signal and (.run.flaky | not))'"
        ).split("\n")[:-1]:
            found.setdefault(json.loads(line)["run"]["signature"], line)
        if len(found) >= count:
            break
    return list(found.values())[:count]


def reduce() -> None:
    options = "--ext .c --timeout 1 --memory 512"
    found = distinct_crashes(10, options)
    # C-Vise's test is the cheapest usual one: the same signal. fz-reduce also keeps the stack.
    totals = [0.0] * 5
    for line in found:
        record = json.loads(line)
        Path("finding").write_text(line + "\n")
        Path("prog.c").write_text(record["code"])
        status = shell(f"exec 2>/dev/null; {TCC.replace('@@', 'prog.c')} || echo $?").strip()
        Path("test").write_text(
            "#!/bin/sh\nulimit -c 0 -t 1 2>/dev/null\n"
            f"timeout 1 prlimit --as=1000000000 {TCC.replace('@@', 'prog.c')}\n[ $? = {status} ]\n"
        )
        Path("test").chmod(0o755)
        own, peer = seconds(
            f"fz-reduce {options} finding -- {TCC} > reduced",
            "TMPDIR=$PWD bwrap --ro-bind / / --dev /dev --proc /proc --tmpfs /dev/shm "
            "--bind $PWD $PWD --unshare-all cvise --n 1 --tidy ./test prog.c > log 2>&1",
            rounds=1,
        )
        texts = record["code"], json.loads(Path("reduced").read_text())["code"]
        sizes = [len("".join(text.split())) for text in (*texts, Path("prog.c").read_text())]
        totals = [total + part for total, part in zip(totals, [own, peer, *sizes], strict=True)]
    own, peer, before, own_size, peer_size = totals
    print(f"{len(found)} crashes of {before:.0f} non-blank bytes in all")
    print(f"fz-reduce: {own:.1f} s, {own_size:.0f} bytes; C-Vise: {peer:.1f} s, {peer_size:.0f} "
          f"bytes; {peer / own:.0f}x faster, {own_size / peer_size:.2f}x the size")  # fmt: skip


def memory() -> None:
    """A million real runs would take ten minutes, so the target is a persistent one."""
    shell(f"AFL_QUIET=1 afl-clang-fast -w {ROOT}/tests/targets/persistent.c -o persistent")
    for count in (100_000, 1_000_000):
        shell(
            f"rm -f map corpus; /usr/bin/time -f %M -o gen fz-gen -n {count} --follow corpus "
            "history | /usr/bin/time -f %M -o run fz-run --cover map --keep corpus "
            "-- ./persistent > /dev/null"
        )
        gen, run = (int(Path(name).read_text()) / 1024 for name in ("gen", "run"))
        print(f"{count} programs: fz-gen {gen:.0f} MB, fz-run {run:.0f} MB")


def main() -> None:
    measures = [spawn, afl, python, splice, jobs, reduce, memory]
    install_packages("tcc", "jq", "afl++", "bubblewrap", "cvise", "python3-numpy", "time")
    os.environ["PATH"] = f"{ROOT / 'bin'}:{os.environ['PATH']}"
    with tempfile.TemporaryDirectory(dir="/dev/shm") as folder:
        os.chdir(folder)
        shell(f"fz-mine {HISTORY} > history")
        for measure in measures:
            if measure.__name__ in sys.argv[1:] or not sys.argv[1:]:
                measure()
                sys.stdout.flush()


if __name__ == "__main__":
    main()
