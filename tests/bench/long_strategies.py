#!/usr/bin/env python3
"""The model strategies on tcc at equal tokens, and what splicing makes of their programs.

It uses $FZ_MODEL, or else starts a local model. What a strategy wrote is saved under the model's
name and the number of tokens, so an interrupted run resumes; --fresh asks again.
"""

import argparse
import concurrent.futures
import json
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from common import CACHE, ROOT, build_target

STRATEGIES = "few-shot retrieve complete retrieve-complete edit instruct docs evolve".split()  # noqa: SIM905
Command = list[str | Path]


@dataclass(frozen=True)
class Outcome:
    programs: int
    valid: int
    edges: int
    crashes: frozenset[str]


def records(path: Path) -> list[dict[str, Any]]:
    lines = path.read_bytes().split(b"\n")[:-1] if path.exists() else []
    return [json.loads(line) for line in lines]


def tokens(ledger: Path) -> int:
    return sum(
        call.get("input_tokens", 0) + call.get("output_tokens", 0) for call in records(ledger)
    )


def fz_run(*options: str | Path) -> Command:
    tcc: Command = [build_target("tcc", "afl"), "-c", "@@", "-o", "out.o"]
    return ["fz-run", "-q", "--target", ROOT / "examples/tcc/tcc.json", *options, "--", *tcc]


def measure(source: Command, after: Path | None = None) -> Outcome:
    """With `after`, only the edges that its programs did not reach are counted."""
    with tempfile.TemporaryDirectory() as name:
        stats, cover = Path(name, "stats"), Path(name, "map")
        known = 0
        if after:
            subprocess.check_output(fz_run("--stats", stats, "--cover", cover, after))
            known = records(stats)[-1]["edges"]
        with subprocess.Popen(source, stdout=subprocess.PIPE) as maker:
            run = fz_run("--stats", stats, "--cover", cover, "--only", "crash")
            found = subprocess.check_output(run, stdin=maker.stdout).splitlines()
        total = records(stats)[-1]
    crashes = frozenset(json.loads(line)["run"]["signature"] for line in found)
    return Outcome(
        total["programs"], total["verdicts"].get("ok", 0), total["edges"] - known, crashes
    )


def write_inputs(history: Path, manual: Path) -> None:
    """The starting programs, and the sections of tcc's manual about its C and its assembler."""
    mined = subprocess.check_output(["fz-mine", ROOT / "examples/tcc/history"])
    history.write_bytes(subprocess.check_output(["fz-label", "-m", "builtin"], input=mined))
    build_target("tcc", "afl")
    text = (CACHE / "tcc-source/tcc-doc.texi").read_text()
    text = text[text.index("@chapter C language support") : text.index("@chapter TinyCC Linker")]
    parts = re.split(r"^@section (.*)\n", text, flags=re.MULTILINE)
    sections = zip(parts[1::2], parts[2::2], strict=True)
    manual.write_text("".join(json.dumps({"title": t, "text": s}) + "\n" for t, s in sections))


def write_programs(strategy: str, source: Path, folder: Path, budget: int) -> None:
    """One call at a time, until the ledger shows that the tokens are used."""
    if folder.exists():
        return
    with tempfile.TemporaryDirectory(dir=folder.parent) as name:
        work = Path(name, "work")
        work.mkdir()
        ledger, corpus = work / "ledger", work / "corpus"
        gen: Command = ["fz-gen", "-q", "-s", strategy, "-j", "1", "--time", "1e6", "--seed", "1"]
        gen += ["--about", "tcc, a small C compiler", "--lang", "c", "--max-tokens", "256"]
        gen += ["--ledger", ledger, source] + (["--follow", corpus] if strategy == "evolve" else [])
        run = fz_run("--cover", work / "map", "--keep", corpus)
        with (
            (work / "programs").open("wb") as programs,
            subprocess.Popen(gen, stdout=subprocess.PIPE) as maker,
            subprocess.Popen(run, stdin=maker.stdout, stdout=programs),
        ):
            while tokens(ledger) < budget or records(ledger)[-1]["state"] != "pending":
                if maker.poll() is not None:
                    raise RuntimeError(f"{strategy} ended after {tokens(ledger)} tokens")
                time.sleep(0.05)
            maker.terminate()
        work.rename(folder)


def compare_strategies(folder: Path, history: Path) -> None:
    start = measure(["cat", history])
    print(f"history: {start.programs} programs, {start.edges} edges, {len(start.crashes)} crashes")
    print("strategy           tokens calls programs valid edges beyond-history crashes")
    for strategy in STRATEGIES:
        ledger, programs = folder / strategy / "ledger", folder / strategy / "programs"
        calls = sum(call["state"] != "pending" for call in records(ledger))
        alone, added = measure(["cat", programs]), measure(["cat", programs], after=history)
        print(
            f"{strategy:18} {tokens(ledger):6} {calls:5} {alone.programs:8} "
            f"{alone.valid / alone.programs:5.0%} {alone.edges:5} {added.edges:14} "
            f"{len(alone.crashes):7}",
            flush=True,
        )


def compare_splicing(folder: Path, history: Path, count: int, trials: int) -> None:
    written = [folder / strategy / "programs" for strategy in STRATEGIES]
    alone = measure(["cat", *written])
    spent = sum(tokens(folder / strategy / "ledger") for strategy in STRATEGIES)
    print(f"model alone: {spent} tokens, {alone.programs} programs, {len(alone.crashes)} crashes")
    for name, sources in {
        "splice of the history": [history],
        "splice of the model's programs": written,
        "splice of both": [history, *written],
    }.items():
        splice: Command = ["fz-gen", "-s", "splice", "--echo", "-n", str(count), *sources]
        results = [measure([*splice, "--seed", str(seed)]) for seed in range(1, trials + 1)]
        crashes = [len(result.crashes) for result in results]
        gain = statistics.median(crashes) / max(len(alone.crashes), 1)
        print(
            f"{name}: distinct crashes {crashes}, edges {[result.edges for result in results]}"
            + (
                f"; {gain:.1f} times the model's crashes per token" if written[0] in sources else ""
            ),
            flush=True,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tokens", type=int, default=16000, help="prompts and replies, a strategy")
    parser.add_argument("--spliced", type=int, default=20000, help="programs in one trial")
    parser.add_argument("--trials", type=int, default=3)
    parser.add_argument("--fresh", action="store_true")
    args = parser.parse_args()

    if "FZ_MODEL" not in os.environ:
        serve = ROOT / "examples/local-model/serve"
        os.execv(serve, [serve, sys.executable, *sys.argv])
    os.environ["PATH"] = f"{ROOT / 'bin'}:{os.environ['PATH']}"
    os.environ.pop("FZ_CACHE", None)
    name = re.sub(r"[^\w.]+", "-", f"{os.environ['FZ_MODEL']} {args.tokens}")
    folder = CACHE / "bench/strategies" / name
    if args.fresh:
        shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True, exist_ok=True)
    history, manual = folder / "history", folder / "manual"
    write_inputs(history, manual)

    def write(strategy: str) -> None:
        source = manual if strategy == "docs" else history
        write_programs(strategy, source, folder / strategy, args.tokens)

    with concurrent.futures.ThreadPoolExecutor(4) as pool:
        list(pool.map(write, STRATEGIES))
    print(os.environ["FZ_MODEL"])
    compare_strategies(folder, history)
    compare_splicing(folder, history, args.spliced, args.trials)


if __name__ == "__main__":
    main()
