#!/usr/bin/env python3
"""The model client's throughput, with 256 calls in flight to a server that takes 200 ms each."""

import resource
import statistics
import subprocess
import tempfile
import time

from common import ROOT

JOBS, DELAY, CALLS, TRIALS = 256, 0.2, 256 * 25, 3


def trial(port: int, options: list[str]) -> tuple[float, float]:
    """The share of the ideal throughput, and the client's CPU milliseconds for a call."""
    records = "".join(f'{{"code":"f({n});"}}\n' for n in range(CALLS))
    command = [f"{ROOT}/bin/fz-label", "-m", "local:m", "-j", str(JOBS), *options]
    command += ["--base-url", f"http://127.0.0.1:{port}/v1"]
    with tempfile.TemporaryDirectory() as folder:
        before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.monotonic()
        labelled = subprocess.check_output(command, input=records, text=True, cwd=folder)
        seconds, after = time.monotonic() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
    assert labelled.count('"topic"') == CALLS
    cpu = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    return CALLS / JOBS * DELAY / seconds, 1000 * cpu / CALLS


def main() -> None:
    script = [f"{ROOT}/tests/servers/model.py", "--delay", str(DELAY), "f"]
    accounts = ["--ledger", "ledger", "--budget", "1000", "--price", "1,1", "--cache", "cache"]
    with subprocess.Popen(script, stdout=subprocess.PIPE) as server:
        try:
            assert server.stdout
            port = int(server.stdout.readline())
            for name, options in (("plain", []), ("with budget, ledger and cache", accounts)):
                shares, costs = zip(*(trial(port, options) for _ in range(TRIALS)), strict=True)
                print(
                    f"{name}: {statistics.median(shares):.1%} of the ideal "
                    f"({min(shares):.1%} to {max(shares):.1%}), "
                    f"{statistics.median(costs):.2f} ms of CPU a call"
                )
        finally:
            server.terminate()


if __name__ == "__main__":
    main()
