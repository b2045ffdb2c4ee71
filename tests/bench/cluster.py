#!/usr/bin/env python3
"""fz-cluster against scikit-learn and hdbscan: time, memory and agreement.

The peers get their vectors ready in memory, and only their fit is timed. fz-cluster's time is that
of the whole process, from NDJSON to NDJSON.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from vectors import TITANIUM, encode, matrix_of, measure, tool

# isort: split
import hdbscan
import numpy as np
from sklearn.cluster import HDBSCAN
from sklearn.metrics import adjusted_rand_score
from threadpoolctl import threadpool_info


def distances(vectors: np.ndarray) -> np.ndarray:
    squares = vectors @ vectors.T
    squares *= -2
    squares += 2
    np.fill_diagonal(squares, 0)
    return np.sqrt(np.maximum(squares, 0, out=squares), out=squares)


# Their tree-based defaults take minutes. hdbscan does not count the point itself in min_samples.
PEERS = {
    "scikit-learn brute": lambda x: HDBSCAN(2, 2, algorithm="brute", copy=False).fit(x),
    "scikit-learn precomputed": lambda x: HDBSCAN(2, 2, metric="precomputed", copy=False).fit(
        distances(x)
    ),
    "hdbscan generic": lambda x: hdbscan.HDBSCAN(2, 1, algorithm="generic").fit(x.astype(float)),
    "hdbscan precomputed": lambda x: hdbscan.HDBSCAN(2, 1, metric="precomputed").fit(
        distances(x).astype(float)
    ),
}


def synthetic(count: int, dimensions: int, spread: float, copies: float = 0) -> np.ndarray:
    """Bugs of very unequal frequency within a few topics, and a share of exact copies."""
    random = np.random.default_rng(1)

    def normal(rows: int) -> np.ndarray:
        return random.standard_normal((rows, dimensions), dtype=np.float32)

    bugs = normal(30)[random.integers(30, size=count // 4)] + normal(count // 4)
    vectors = bugs[(len(bugs) * random.random(count) ** 3).astype(int)]
    vectors += spread * random.uniform(0.5, 1.5, (count, 1)) * normal(count)
    copied = int(copies * count)
    vectors[count - copied :] = vectors[random.integers(count - copied, size=copied)]
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def write_records(vectors: np.ndarray, path: Path) -> None:
    with path.open("w") as file:
        for number, vector in enumerate(vectors):
            print(json.dumps({"id": number, "embedding": encode(vector)}), file=file)


def labels_in(path: Path) -> np.ndarray:
    with path.open() as file:
        ids = [json.loads(line[line.rindex('{"id"') : -2])["id"] for line in file]
    return np.array([-1 if number is None else number for number in ids])


def agreement(ours: np.ndarray, theirs: np.ndarray) -> str:
    def apart(labels: np.ndarray) -> np.ndarray:
        return np.where(labels < 0, -1 - np.arange(len(labels)), labels)

    plain = adjusted_rand_score(ours, theirs)
    strict = adjusted_rand_score(apart(ours), apart(theirs))
    return f"ARI {plain:.4f} ({strict:.4f} with each noise point on its own)"


def time_peer(name: str, folder: Path) -> None:
    vectors = np.load(folder / "vectors.npy")
    start = time.monotonic()
    labels = PEERS[name](vectors).labels_
    seconds = time.monotonic() - start
    np.save(folder / "labels.npy", labels)
    kernels = {pool["architecture"] for pool in threadpool_info() if "architecture" in pool}
    print(json.dumps([seconds, ", ".join(sorted(kernels))]))


def race(folder: Path, peers: list[str], rounds: int) -> None:
    vectors = synthetic(12607, 3072, 0.7)
    np.save(folder / "vectors.npy", vectors)
    write_records(vectors, folder / "in")
    runs = [measure([tool("fz-cluster"), folder / "in"], folder / "out") for _ in range(rounds)]
    ours = min(runs, key=lambda run: run.wall)
    print(f"12,607 x 3,072, best of {rounds}\nfz-cluster: {ours}")
    # These two would hold numpy's newer OpenBLAS to an old kernel.
    free = {
        k: v for k, v in os.environ.items() if k not in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")
    }
    for name in peers:
        command = [sys.executable, __file__, "--time-peer", name, str(folder)]
        seconds, kernel = min(
            json.loads(subprocess.check_output(command, env=free)) for _ in range(rounds)
        )
        same = agreement(labels_in(folder / "out"), np.load(folder / "labels.npy"))
        print(
            f"{name} ({kernel}): {seconds:.1f} s, {seconds / ours.wall:.1f} times as long; {same}"
        )


def agree(folder: Path) -> None:
    cases = {
        "separated": synthetic(2500, 384, 0.3),
        "diffuse": synthetic(2500, 384, 2),
        "diffuse with copies": synthetic(2500, 384, 2, 0.2),
    }
    if TITANIUM.exists():
        measure([tool("fz-embed"), "-m", "builtin", TITANIUM], folder / "out")
        cases["Titanium, builtin vectors"] = matrix_of(folder / "out")
    for name, vectors in cases.items():
        write_records(vectors, folder / "in")
        measure([tool("fz-cluster"), folder / "in"], folder / "out")
        theirs = PEERS["scikit-learn brute"](vectors).labels_
        print(f"{name}: {agreement(labels_in(folder / 'out'), theirs)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=["agreement", "speed"])
    parser.add_argument("--peer", choices=PEERS, action="append")
    parser.add_argument("--rounds", type=int, default=2)
    parser.add_argument("--time-peer", nargs=2, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.time_peer:
        time_peer(options.time_peer[0], Path(options.time_peer[1]))
        return
    with tempfile.TemporaryDirectory() as folder:
        if options.only != "speed":
            agree(Path(folder))
        if options.only != "agreement":
            race(Path(folder), options.peer or list(PEERS), options.rounds)


main()
