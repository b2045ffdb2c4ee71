#!/usr/bin/env python3
"""Tact programs a second, with the compiler kept warm and started anew for each."""

import json
import subprocess
import time

from common import ROOT

EXAMPLE = ROOT / "examples/tact"
COLD = 12  # programs; a cold one takes about a second, whatever came before


def fz(tool: str, *options: str, lines: list[str]) -> list[str]:
    command = [str(ROOT / "bin" / tool), "-q", *options]
    return subprocess.check_output(command, input="".join(lines), text=True).splitlines(True)


def measure(programs: list[str], *options: str) -> tuple[float, list[str]]:
    start = time.monotonic()
    records = fz("fz-run", *options, lines=programs)
    rate = len(programs) / (time.monotonic() - start)
    return rate, [json.loads(record)["verdict"] for record in records]


def main() -> None:
    folder = subprocess.check_output([EXAMPLE / "install", "1.6.5"], text=True).strip()
    target = f"--target={folder}/tact.json"
    history = fz("fz-mine", "--whole", str(EXAMPLE / "history"), lines=[])
    spliced = fz("fz-gen", "--strategy=splice", "--seed=1", "--count=200", lines=history)
    for name, programs in (("starting", history * 5), ("spliced", spliced)):
        warm, verdicts = measure(programs, target)
        cold, cold_verdicts = measure(programs[:COLD], target, "--no-fork-server")
        if cold_verdicts != verdicts[:COLD]:
            raise SystemExit(f"{name} programs: the verdicts differ warm and cold")
        print(
            f"{name} programs ({verdicts.count('ok')} of {len(programs)} valid): "
            f"{warm:.1f} a second warm, {cold:.2f} cold, {warm / cold:.1f} times as many"
        )


if __name__ == "__main__":
    main()
