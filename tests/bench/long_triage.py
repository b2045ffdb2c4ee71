#!/usr/bin/env python3
"""126,070 distinct findings through fz-embed, fz-cluster, fz-dedup and fz-report, all builtin.

The yardstick is the time that BLAS needs for every cosine once, at its rate on a large product.
"""

import argparse
import ctypes
import json
import shlex
import subprocess
import tempfile
import time
from pathlib import Path

from common import CACHE
from vectors import TIME, Cost, tool

# isort: split
import numpy as np

DIMENSIONS = 2048
STAGES = ["fz-embed -m builtin", "fz-cluster", "fz-dedup -m builtin", "fz-report --format json"]


def write_findings(path: Path, count: int) -> None:
    """Crashes, each with its own signature and program, in words of Zipf's distribution."""
    random = np.random.default_rng(1)
    letters = random.choice(list("abcdefghijklmnopqrstuvwxyz"), (50000, 6))
    words = np.array(["".join(word) for word in letters])
    weights = 1 / np.arange(1, len(words) + 1)
    drawn = random.choice(len(words), (count, 90), p=weights / weights.sum())
    with path.open("w") as file:
        for number, row in enumerate(drawn):
            own = words[row].tolist()
            frames = [f"{own[0]}_{number}", *own[1:6]]
            calls = (f"\t{own[i]} = {own[i + 1]}({own[i + 2]});\n" for i in range(6, 42, 3))
            run = {"signal": "SIGSEGV", "stderr": " ".join(own[42:]), "frames": frames}
            run["signature"] = f"SIGSEGV in {' < '.join(frames[:3])}"
            code = f"int f{number}(void) {{\n{''.join(calls)}}}\n"
            print(json.dumps({"code": code, "verdict": "crash", "run": run}), file=file)


def products_needed(count: int) -> tuple[float, float]:
    """Wall and CPU seconds, on the BLAS that fz-cluster links."""
    size, sgemm = 4096, ctypes.CDLL("libblas.so.3").cblas_sgemm
    vectors = np.ones((DIMENSIONS, size), np.float32)
    cosines = np.ones((size, size), np.float32)
    a, c = (ctypes.c_void_p(array.ctypes.data) for array in (vectors, cosines))
    one, zero, row_major, plain, transposed = ctypes.c_float(1), ctypes.c_float(0), 101, 111, 112
    shape = (row_major, transposed, plain, size, size, DIMENSIONS)
    rounds = []
    for _ in range(3):
        wall, cpu = time.monotonic(), time.process_time()
        sgemm(*shape, one, a, size, a, size, zero, c, size)
        rounds.append((time.monotonic() - wall, time.process_time() - cpu))
    scale = count * (count - 1) / 2 / size**2
    return min(rounds)[0] * scale, min(rounds)[1] * scale


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("-n", type=int, default=126070)
    count = parser.parse_args().n
    findings = CACHE / f"findings-{count}.ndjson"
    if not findings.exists():
        write_findings(findings.with_suffix(".part"), count)
        findings.with_suffix(".part").rename(findings)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        commands = [
            shlex.join([*TIME, f"{folder}/{program}", str(tool(program)), *options])
            for program, *options in map(str.split, STAGES)
        ]
        pipeline = f"<{shlex.quote(str(findings))} {' | '.join(commands)} >{folder}/report"
        subprocess.run(["bash", "-o", "pipefail", "-c", pipeline], check=True)
        costs = [Cost.read(folder / stage.split()[0]) for stage in STAGES]
        report = json.loads((folder / "report").read_bytes())
    for stage, cost in zip(STAGES, costs, strict=True):
        print(f"{stage}: {cost.cpu:.1f} CPU s, {cost.megabytes:.0f} MB")
    wall, cpu = costs[-1].wall, sum(cost.cpu for cost in costs)
    print(
        f"{report['findings']} findings, {report['unique']} unique: {wall:.0f} s, {cpu:.0f} CPU s"
    )
    needed_wall, needed_cpu = products_needed(count)
    print(f"every cosine once on BLAS: {needed_wall:.0f} s, {needed_cpu:.0f} CPU s")
    print(f"ratio: {wall / needed_wall:.2f} in time, {cpu / needed_cpu:.2f} in CPU")


main()
