#!/usr/bin/env python3
"""fz-ci with no model, against Hypothesis and fast-check, on ten bugs of released packages.

Both run the same test from packages/, on a release with the bug and on one without. fz-ci has to
find out the types; its peer is given the values that the function is meant for.
"""

import argparse
import json
import os
import resource
import shutil
import subprocess
from pathlib import Path
from typing import NamedTuple

from common import CACHE, ROOT, install_packages

HERE = Path(__file__).resolve().parent / "packages"
WORK = CACHE / "bench/packages"
FZ_CI = Path(os.environ.get("FZ_BIN", ROOT / "bin"), "fz-ci")


class Bug(NamedTuple):
    test: str
    package: str
    buggy: str
    fixed: str
    domain: str  # for the peer


NUMBER = "value=integers() | floats(allow_nan=False, allow_infinity=False)"
DOUBLE = "fc.oneof(fc.integer(), fc.double())"
BUGS = [
    # 999999 is "1000.0 kB".
    Bug("test_naturalsize.py", "humanize", "4.9.0", "4.17.0", NUMBER),
    # -1.3 is "-1 -3/10".
    Bug("test_fractional.py", "humanize", "4.9.0", "4.17.0", NUMBER),
    # 999.9 is "1000 V".
    Bug("test_metric.py", "humanize", "4.9.0", "4.17.0", NUMBER),
    # 345 ms are written as 344.
    Bug("test_timedelta.py", "marshmallow", "3.13.0", "3.14.0", "span=timedeltas()"),
    # Leading zero bytes are lost.
    Bug("test_base62.py", "pybase62", "0.4.3", "1.0.0", "data=binary()"),
    # Decimal("1") is written as an integer.
    Bug("test_toml.py", "tomli-w", "1.0.0", "1.2.0", "table=dictionaries(text(), decimals())"),
    # 119999 is "1m 60s". Releases 7 to 9 mend that, but 719999.999999999 is still "11m 60s".
    Bug("pretty-ms.test.js", "pretty-ms", "5.0.0", "10.0.0", f"time: {DOUBLE}"),
    # "1.0,015MB".
    Bug("bytes.test.js", "bytes", "3.1.0", "3.1.2", f"size: {DOUBLE}"),
    # An invalid date throws.
    Bug("devalue.test.js", "devalue", "4.3.0", "5.1.1", "dates: fc.map(fc.string(), fc.date())"),
    # Empty strings are lost.
    Bug("query-string.test.js", "query-string", "6.13.1", "9.5.1", "list: fc.array(fc.string())"),
]


def install(*command: str | Path) -> None:
    subprocess.run(command, cwd=WORK, check=True, stdout=subprocess.DEVNULL)


def install_tools() -> None:
    install_packages("python3-venv")
    WORK.mkdir(parents=True, exist_ok=True)
    install("/usr/bin/python3", "-m", "venv", ".venv")
    install(".venv/bin/pip", "install", "hypothesis==6.179.0", ROOT / "tools/pytest-fz")
    install("npm", "pack", "--silent", ROOT / "tools/vitest-fz")
    (WORK / "package.json").write_text('{"type": "module"}')
    shutil.rmtree(WORK / "node_modules/vitest-fz", ignore_errors=True)
    (WORK / "package-lock.json").unlink(missing_ok=True)
    install("npm", "install", "vitest@4.1.12", "fast-check@4.11.1", *WORK.glob("vitest-fz-*.tgz"))


def project(bug: Bug, version: str) -> Path:
    """A folder with only this test, in which the package is installed as a library."""
    folder = WORK / f"{bug.package}-{version}"
    if not folder.exists() and bug.test.endswith(".py"):
        target = folder / "site-packages"
        install(".venv/bin/pip", "install", "-t", target, f"{bug.package}=={version}")
        (folder / "pytest.ini").write_text("[pytest]\npythonpath = site-packages\n")
    elif not folder.exists():
        install("npm", "install", "--prefix", folder, f"{bug.package}@{version}")
    shutil.rmtree(folder / ".llm-fuzz", ignore_errors=True)
    shutil.copy(HERE / bug.test, folder)
    return folder


def cpu_seconds() -> float:
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def run_fz(bug: Bug, folder: Path, seed: int) -> tuple[int, int]:
    """How many bugs it reports, and how many failures it shows apart."""
    adapter = ".venv/bin/pytest-fz" if bug.test.endswith(".py") else "node_modules/.bin/vitest-fz"
    command = [FZ_CI, "-q", "-m", "builtin", f"--seed={seed}", "--adapter", WORK / adapter]
    command += ["--count=3000", "--keep=0"]  # a count, unlike a time, does not depend on the load
    with open(folder / f"{bug.test}.{seed}.log", "w") as log:
        done = subprocess.run([*command, "--fail=never", bug.test], cwd=folder, stdout=log)
    done.check_returncode()
    reports = folder / ".llm-fuzz/reports/fz"
    bugs = json.loads((reports / "report.json").read_text())["unique"]
    return bugs, len((reports / "doubts.ndjson").read_text().splitlines())


def run_peer(bug: Bug, folder: Path, seed: int, seconds: float) -> bool:
    """Whether the test fails within that many CPU-seconds, not counting the peer's start."""
    if bug.test.endswith(".py"):
        script = [HERE / "peer.py", Path(bug.test).stem, bug.domain, str(seconds), str(seed)]
        command, failed = [WORK / ".venv/bin/python", *script], "Failing test case|Falsifying"
        env = {"PYTHONPATH": f"{folder}:{folder}/site-packages"}
    else:
        shutil.copy(HERE / "peer.js", folder)
        alias = {"vitest-fz": str(folder / "peer.js")}
        (folder / "peer.mjs").write_text(f"export default {{resolve: {{alias: {alias}}}}};")
        command = [WORK / "node_modules/.bin/vitest", "run", "-c", "peer.mjs", bug.test]
        failed = "Counterexample"
        env = {"ARBITRARIES": bug.domain, "SECONDS": str(seconds), "SEED": str(seed)}
    done = subprocess.run(command, cwd=folder, env=os.environ | env, capture_output=True, text=True)
    said = done.stdout + done.stderr
    (folder / f"{bug.test}.{seed}.peer.log").write_text(said)
    if done.returncode and not any(word in said for word in failed.split("|")):
        raise RuntimeError(said)
    return done.returncode != 0


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=2)
    parser.add_argument("tests", nargs="*", help="only these files of packages/")
    args = parser.parse_args()
    install_tools()
    print("Test, release: trials in which fz-ci reports a bug, its peer does, fz-ci has a doubt")
    for bug in (bug for bug in BUGS if bug.test in (args.tests or [bug.test])):
        for version in bug.buggy, bug.fixed:
            trials = []
            for seed in range(1, args.seeds + 1):
                folder, start = project(bug, version), cpu_seconds()
                bugs, doubts = run_fz(bug, folder, seed)
                seconds = cpu_seconds() - start
                trials.append((bugs > 0, run_peer(bug, folder, seed, seconds), doubts > 0, seconds))
            *counts, seconds = map(sum, zip(*trials, strict=True))
            print(f"{bug.test:22}{version:8}", *counts, f"{seconds / args.seeds:.1f} s", flush=True)


if __name__ == "__main__":
    main()
