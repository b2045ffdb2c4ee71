#!/usr/bin/env python3
"""How long does the HTML report of 1,000 bugs take to write, open and filter?"""

import json
import os
import resource
import shutil
import subprocess
import tempfile

from common import CACHE, ROOT, install_packages


def finding(n: int) -> dict[str, object]:
    """About as large as a reduced crash of g++ with its backtrace."""
    frames = [f"f{n}", *(f"cp_parser_declaration_{depth}" for depth in range(15))]
    run = {
        "signature": f"internal compiler error: Segmentation fault in f{n}",
        "failure": "internal compiler error: Segmentation fault",
        "frames": frames,
        "stderr": "".join(f"0x{n:x} {frame}\n\t../../gcc/cp/parser.cc:{n}\n" for frame in frames),
        "flaky": n % 10 == 0,
        "after_error": n % 3 == 0,
        "command": ["/opt/gcc/bin/g++", "-w", "-std=c++26", "-S", "-o", "out.s", "@@"],
        "file": "prog.cpp",
        "target": {"path": "/opt/gcc/bin/g++", "tracker": "g++", "about": "--enable-this " * 100},
    }
    return {"code": f"template <class T> T v{n} = T();\n" * 8, "verdict": "crash", "run": run}


def main() -> None:
    modules = CACHE / "report-tests"
    if not shutil.which("npm"):
        install_packages("nodejs", "npm")
    install_packages("chromium")
    if not (modules / "node_modules/playwright-core").exists():
        npm = ["npm", "install", "--silent", "--ignore-scripts", "--prefix", str(modules)]
        subprocess.run([*npm, "playwright-core@1.56.1"], check=True)
    records = "".join(json.dumps(finding(n)) + "\n" for n in range(1000)).encode()
    with tempfile.NamedTemporaryFile(suffix=".html") as page:
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        command = [str(ROOT / "bin/fz-report"), "--format", "html"]
        subprocess.run(command, input=records, stdout=page, check=True)
        seconds = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
        print(f"write: {1000 * seconds:.0f} ms, {page.tell() / 1e6:.1f} MB", flush=True)
        env = {"NODE_PATH": str(modules / "node_modules"), "CHROMIUM": "/usr/bin/chromium"}
        script = str(ROOT / "tests/bench/page.mjs")
        subprocess.run(["node", script, page.name], env=os.environ | env, check=True)


if __name__ == "__main__":
    main()
