#!/usr/bin/env python3
"""A long campaign on tcc: its memory as it goes, and what it leaves behind."""

import argparse
import json
import os
import re
import resource
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from campaign import prepare
from common import ROOT


def members(scratch: Path) -> dict[int, int]:
    """The proportional set size, in kB, of each process whose TMPDIR is in the folder."""
    sizes = {}
    for process in Path("/proc").glob("[0-9]*"):
        try:
            if f"TMPDIR={scratch}".encode() in (process / "environ").read_bytes():
                size = re.search(r"^Pss: +(\d+)", (process / "smaps_rollup").read_text(), re.M)
                sizes[int(process.name)] = int(size[1]) if size else 0
        except OSError:
            continue
    return sizes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=int, default=30)
    minutes = parser.parse_args().minutes

    os.environ["PATH"] = f"{ROOT / 'bin'}:{os.environ['PATH']}"
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        prepare(folder)
        (scratch := folder / "scratch").mkdir()
        command = f"fz-campaign -m builtin --target tcc.json --cover -j 1 -o hunt --time {minutes}m"
        start, samples = time.monotonic(), []
        campaign = subprocess.Popen(
            [*command.split(), "history.ndjson"],
            cwd=folder,
            env={**os.environ, "TMPDIR": str(scratch)},
            stdout=subprocess.DEVNULL,
        )
        while campaign.poll() is None:
            samples.append(sum(members(scratch).values()) / 1000)
            time.sleep(2)
        wall, used = time.monotonic() - start, resource.getrusage(resource.RUSAGE_CHILDREN)

        print(f"exit {campaign.returncode} after {wall:.0f} s, ", end="")
        print(f"with {(used.ru_utime + used.ru_stime) / wall:.0%} of a core")
        for sixth in range(6):
            part = samples[len(samples) * sixth // 6 : len(samples) * (sixth + 1) // 6]
            print(
                f"sixth {sixth + 1}: median {statistics.median(part):.0f} MB, most {max(part):.0f}"
            )
        print(f"left: {len(members(scratch))} processes, {len(list(scratch.rglob('*')))} files")
        size = sum(path.stat().st_size for path in (folder / "hunt").rglob("*"))
        totals = json.loads((folder / "hunt/rounds.ndjson").read_text().splitlines()[-1])
        print(f"folder: {size / 1e6:.1f} MB; {totals}")


if __name__ == "__main__":
    main()
