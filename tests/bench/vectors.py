"""What the benchmarks of triage share. Importing it restarts the program where the peers are."""

import base64
import json
import os
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from common import CACHE, ROOT, install_packages

PEERS = CACHE / "cluster-peers"
TITANIUM = ROOT.parent / "shared/data/titanium-reports.ndjson.gz"
TIME = ["/usr/bin/time", "-f", "%e %U %S %M", "-o"]

if Path(sys.prefix) != PEERS:
    install_packages("python3-venv", "time", "libopenblas0-pthread")
    subprocess.run(["/usr/bin/python3", "-m", "venv", PEERS], check=True)
    wanted = ["scikit-learn==1.9.1", "hdbscan==0.8.44"]
    subprocess.run([PEERS / "bin/pip", "install", "-q", *wanted], check=True)
    os.execv(PEERS / "bin/python", [PEERS / "bin/python", "-u", *sys.argv])

import numpy as np  # noqa: E402


@dataclass(frozen=True)
class Cost:
    wall: float
    cpu: float
    megabytes: float

    @staticmethod
    def read(path: Path) -> "Cost":
        wall, user, system, kibibytes = map(float, path.read_text().split())
        return Cost(wall, user + system, kibibytes * 1024 / 1e6)

    def __str__(self) -> str:
        return f"{self.wall:.1f} s, {self.cpu:.1f} CPU s, {self.megabytes:.0f} MB"


def tool(name: str) -> Path:
    return ROOT / "bin" / name


def measure(command: list[str | Path], output: Path) -> Cost:
    with tempfile.NamedTemporaryFile() as cost, output.open("w") as out:
        subprocess.run([*TIME, cost.name, *command], stdout=out, check=True)
        return Cost.read(Path(cost.name))


def encode(vector: np.ndarray) -> str:
    return base64.b64encode(vector.astype("<f4").tobytes()).decode()


def matrix_of(path: Path) -> np.ndarray:
    with path.open() as file:
        packed = (base64.b64decode(json.loads(line)["embedding"]) for line in file)
        return np.array([np.frombuffer(vector, "<f4") for vector in packed])
