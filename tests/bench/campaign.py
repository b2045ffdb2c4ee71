#!/usr/bin/env python3
"""Many narrow topics against one broad one, and what a campaign's coordination costs, on tcc."""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

from common import ROOT, build_target, install_packages

Record = dict[str, Any]


def shell(command: str, folder: Path) -> str:
    return subprocess.check_output(["sh", "-ec", command], cwd=folder, text=True)


def read(path: Path) -> list[Record]:
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def write(path: Path, records: list[Record]) -> None:
    path.write_text("".join(json.dumps(record) + "\n" for record in records))


def prepare(folder: Path) -> None:
    target = json.loads((ROOT / "examples/tcc/tcc.json").read_text())
    target["command"][0] = str(build_target("tcc", "afl"))
    write(folder / "tcc.json", [target])
    (folder / "tests").symlink_to(ROOT / "examples/tcc/history")
    shell("fz-mine tests/ | fz-label -m builtin >history.ndjson", folder)


def trial(folder: Path, runs: list[list[Record]], programs: int, seed: int) -> tuple[int, int]:
    """The distinct crashes and edges of separate runs that share out the programs."""
    shell("rm -f crashes kept all.map all.stats", folder)
    for number, history in enumerate(runs):
        write(folder / "parents", history)
        share = len(range(number, programs, len(runs)))
        shell(
            "rm -f map corpus; "
            f"fz-gen -q -s splice --echo --seed {1000 * seed + number} -n {share} "
            "--follow corpus parents | "
            "fz-run -q --target tcc.json --cover map --keep corpus --only crash >>crashes; "
            "cat corpus >>kept",
            folder,
        )
    shell("fz-run -q --target tcc.json --cover all.map --stats all.stats --only claim kept", folder)
    signatures = {record["run"]["signature"] for record in read(folder / "crashes")}
    return len(signatures), read(folder / "all.stats")[-1]["edges"]


def spread(values: tuple[int, ...]) -> str:
    return f"{statistics.median(values):g} ({min(values)}-{max(values)})"


def compare_topics(folder: Path, programs: int, trials: int) -> None:
    history = read(folder / "history.ndjson")
    topics = sorted({record["topic"] for record in history})
    arms = {
        "one broad topic": [[{**record, "topic": "C"} for record in history]],
        f"{len(topics)} topics, one corpus": [history],
        f"{len(topics)} topics, each alone": [
            [record for record in history if record["topic"] == topic] for topic in topics
        ],
    }
    for name, runs in arms.items():
        results = [trial(folder, runs, programs, seed) for seed in range(1, trials + 1)]
        crashes, edges = zip(*results, strict=True)
        print(f"{name:24} crashes {spread(crashes)} {crashes}, edges {spread(edges)}", flush=True)


def cpu_seconds(processes: list[int]) -> float:
    """Of the children that these have waited for."""
    stats = (Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split() for pid in processes)
    return sum(int(stat[13]) + int(stat[14]) for stat in stats) / os.sysconf("SC_CLK_TCK")


def seconds_a_round(folder: Path, hosts: str, rounds: int, processes: list[int]) -> str:
    """With one program to run, all of a round is coordination."""
    shutil.rmtree(folder / "hunt", ignore_errors=True)
    shutil.copytree(folder / "warm", folder / "hunt")
    start, used = time.monotonic(), cpu_seconds(processes)
    shell(
        "fz-campaign -q -m builtin --target tcc.json --cover -j 1 -o hunt --round-programs 1 "
        f"--rounds {1 + rounds} {hosts}",
        folder,
    )
    wall, cpu = time.monotonic() - start, cpu_seconds(processes) - used
    return f"{wall / rounds:.2f} s and {cpu / rounds:.2f} CPU s a round"


def measure_coordination(folder: Path, rounds: int) -> None:
    install_packages("openssh-server", "openssh-client", "parallel")
    shell(
        "fz-campaign -q -m builtin --target tcc.json --cover -j 1 -o warm --round-programs 10000 "
        "--rounds 1 --seed 1 history.ndjson",
        folder,
    )
    corpus = folder / "warm/corpus.ndjson"
    print(f"corpus: {len(read(corpus))} programs, {corpus.stat().st_size / 1e6:.1f} MB")
    os.environ.update(PARALLEL_SSH=f"ssh -F {folder}/ssh.config", PARALLEL_HOME=str(folder))
    servers = []
    try:
        for name in "ab":
            command = [str(ROOT / "tests/servers/sshd"), name]
            servers.append(server := subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE))
            assert server.stdout and server.stdout.readline()
        shell("cat a.config b.config >ssh.config", folder)
        processes = [os.getpid(), *(server.pid for server in servers)]
        for name, hosts in {"no ssh": "", "one host": "-S a", "two hosts": "-S a,b"}.items():
            print(f"{name:10} {seconds_a_round(folder, hosts, rounds, processes)}", flush=True)
    finally:
        for server in servers:
            server.terminate()
            server.wait()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--programs", type=int, default=20000, help="in one trial")
    parser.add_argument("--trials", type=int, default=5, help="0 leaves out the topics")
    parser.add_argument("--rounds", type=int, default=8, help="0 leaves out coordination")
    args = parser.parse_args()

    os.environ["PATH"] = f"{ROOT / 'bin'}:{os.environ['PATH']}"
    with tempfile.TemporaryDirectory() as name:
        prepare(Path(name))
        if args.trials:
            compare_topics(Path(name), args.programs, args.trials)
        if args.rounds:
            measure_coordination(Path(name), args.rounds)


if __name__ == "__main__":
    main()
