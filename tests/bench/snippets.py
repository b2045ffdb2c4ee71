#!/usr/bin/env python3
"""How many of the snippets that fz-mine cuts from long test files does the target still accept?"""

import json
import subprocess
from pathlib import Path

from common import CACHE, ROOT, build_target


def measure(name: str, tests: Path, suffix: str, command: list[str]) -> None:
    mined = subprocess.check_output([ROOT / "bin/fz-mine", "-q", "--lang", suffix, tests])
    run = [str(ROOT / "bin/fz-run"), "-q", "--ext", f".{suffix}", "--", *command, "@@"]
    records = [json.loads(line) for line in subprocess.check_output(run, input=mined).splitlines()]
    verdicts = [record["verdict"] for record in records if "#L" in record["url"]]
    print(f"{name}: {verdicts.count('ok')} of {len(verdicts)} snippets accepted")


def main() -> None:
    tcc, mruby = build_target("tcc", "plain"), build_target("mruby", "plain")
    folders = [f"-I{CACHE / 'tcc-plain' / folder}" for folder in ("", "include", "tests")]
    measure("tcc", CACHE / "tcc-source/tests", "c", [str(tcc), "-c"])
    measure("tcc, with its headers", CACHE / "tcc-source/tests", "c", [str(tcc), *folders, "-c"])
    measure("mruby", CACHE / "mruby-source/test", "rb", [str(mruby), "-c"])


if __name__ == "__main__":
    main()
