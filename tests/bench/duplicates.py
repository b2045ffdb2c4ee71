#!/usr/bin/env python3
"""Recall, and the bugs that fz-dedup loses, on the Titanium reports.

The tools never see `group`: it is taken off here, and looked up by id afterwards.
"""

import argparse
import gzip
import json
import random
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from vectors import TITANIUM, matrix_of, measure, tool

# isort: split
import numpy as np


def write_reports(path: Path, sample: int | None, first: int | None) -> dict[str, str]:
    """Gives each id's group. A sample is of whole groups, half of them with duplicates."""
    with gzip.open(TITANIUM, "rt") as file:
        reports = [json.loads(line) for line in file]
    if sample:
        sizes, pick = Counter(report["group"] for report in reports), random.Random(1).sample
        chosen = pick([group for group in sizes if sizes[group] > 1], sample // 2)
        chosen += pick([group for group in sizes if sizes[group] == 1], sample - sample // 2)
        reports = [report for report in reports if report["group"] in chosen]
    reports = reports[:first]
    groups = {report["id"]: report.pop("group") for report in reports}
    path.write_text("".join(json.dumps(report) + "\n" for report in reports))
    return groups


def recall(embedded: Path, groups: dict[str, str]) -> str:
    vectors, group = matrix_of(embedded), np.array(list(groups.values()))
    ranks = []
    for row in range(len(group)):
        if (same := group[:row] == group[row]).any():
            cosines = vectors[:row] @ vectors[row]
            ranks.append(np.sum(cosines[~same] >= cosines[same].max()))
    shares = (f"@{k} {np.mean(np.array(ranks) < k):.1%}" for k in (1, 10))
    return f"recall of {len(ranks)} duplicates: {', '.join(shares)}"


def losses(path: Path, groups: dict[str, str], *options: str) -> str:
    output = subprocess.check_output([tool("fz-dedup"), "--unique", *options, path])
    kept = [json.loads(line) for line in output.splitlines()]
    bugs, removed = len(set(groups.values())), len(groups) - len(kept)
    lost = bugs - len({groups[record["id"]] for record in kept})
    unsure = sum(record["dedup"]["duplicate"] == "unsure" for record in kept)
    return (
        f"fz-dedup {' '.join(options)}: removes {removed} of {len(groups)} reports, "
        f"{removed - lost} of {len(groups) - bugs} duplicates; "
        f"loses {lost} of {bugs} bugs ({lost / bugs:.2%}); {unsure} unsure"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--embed", default="builtin", metavar="MODEL", help="and its options")
    parser.add_argument("--judge", metavar="MODEL", help="and its options")
    parser.add_argument("--sample", type=int, metavar="BUGS")
    parser.add_argument("--first", type=int, metavar="REPORTS")
    parser.add_argument("--thresholds", nargs="*", default=["0.9", "0.8", "0.75", "0.7"])
    options = parser.parse_args()
    if not TITANIUM.exists():
        print(f"skipped: there is no {TITANIUM}", file=sys.stderr)
        return
    with tempfile.TemporaryDirectory() as folder:
        reports, embedded, clustered = (Path(folder, name) for name in "abc")
        groups = write_reports(reports, options.sample, options.first)
        measure([tool("fz-embed"), "-m", *options.embed.split(), reports], embedded)
        print(f"{options.embed}: {recall(embedded, groups)}")
        print(losses(embedded, groups, "-m", "builtin"))
        if options.judge:
            print(losses(embedded, groups, "-m", *options.judge.split()))
            return
        for threshold in options.thresholds:
            print(losses(embedded, groups, "-m", "builtin", "--threshold", threshold))
        measure([tool("fz-cluster"), embedded], clustered)
        print(losses(clustered, groups, "-m", "builtin", "--trust-clusters"))


main()
