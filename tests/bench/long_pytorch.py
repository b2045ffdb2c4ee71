#!/usr/bin/env python3
"""The PyTorch harness: false alarms, planted wrong gradients, and warm against cold."""

import json
import os
import statistics
import subprocess
import time
from typing import Any

from common import ROOT

EXAMPLE = ROOT / "examples/pytorch"
FZ_RUN = os.path.join(os.environ.get("FZ_BIN", ROOT / "bin"), "fz-run")
TRIALS = 3
COLD_PROGRAMS = 2  # in each trial

INPUTS = [
    "torch.randn(3, 3, dtype=torch.float64)",
    "torch.tensor([[0.0, 0.0, 0.0], [1.0, 1.0, -1.0], [0.5, -0.5, 2.0]])",  # kinks and ties
    "torch.randn(3, 3, dtype=torch.bfloat16)",
    "(torch.randn(3, 3) * 100).half()",
]
SMOOTH = """x.sin(); x.tanh(); x.exp(); x.sigmoid(); x.erf(); x * x; x @ x; x.softmax(1);
    x.logsumexp(0); x.cumsum(1); x.var(1); x.prod(0); F.gelu(x); F.layer_norm(x, (3,)); x.T.flip(0);
    F.mse_loss(x, x.T); F.avg_pool1d(x, 2); F.cross_entropy(x, torch.arange(3))"""
NOT_SMOOTH = """x.abs(); x.relu(); x.sign(); x.floor(); x.round(); x.frac(); x.clamp(0, 1); x.max();
    x.amin(1); x.median(); x.median(1); x.sort(); x.topk(2); x.cummax(1); x.maximum(x.T); x.sqrt();
    x.log(); x.norm(dim=1); x.fmod(0.5); x.atan2(x.T); F.hardtanh(x); F.max_pool1d(x, 2);
    F.normalize(x); F.l1_loss(x, x.T); x.detach() * x; x.half().float()"""
RANDOM = """F.dropout(x); F.alpha_dropout(x, training=True); F.gumbel_softmax(x, hard=True);
    torch.normal(x); x.sigmoid().bernoulli(); x + torch.rand_like(x)"""

# Each replaces the kernel of a real operator's derivative.
PLANTS = {
    "tanh": ("tanh_backward", "lambda g, y: g * (1 - y * y) * 1.01", "x.tanh()"),
    "sigmoid": ("sigmoid_backward", "lambda g, y: g * y", "x.sigmoid()"),
    "softmax": ("_softmax_backward_data", "lambda g, y, dim, dtype: g * y", "x.softmax(1)"),
}


def correct_programs() -> list[str]:
    expressions = [text.strip() for text in ";".join([SMOOTH, NOT_SMOOTH, RANDOM]).split(";")]
    return [f"x = {x}\ny = {expression}\n" for expression in expressions for x in INPUTS]


def planted_programs() -> list[str]:
    library = "library = torch.library.Library('aten', 'IMPL')"
    return [
        f"{library}\nlibrary.impl('{kernel}', {wrong}, 'CPU')\nx = {INPUTS[0]}\ny = {expression}\n"
        for kernel, wrong, expression in PLANTS.values()
    ]


def run(programs: list[str], *options: str) -> tuple[list[Any], float]:
    """The records, and the seconds of all of fz-run."""
    lines = "".join(json.dumps({"code": code}) + "\n" for code in programs)
    command = [FZ_RUN, "-k", "--target", str(EXAMPLE / "target.json"), "--patience", "100"]
    start = time.monotonic()
    output = subprocess.check_output([*command, *options], input=lines, text=True)
    return [json.loads(line) for line in output.splitlines()], time.monotonic() - start


def mean_ms(records: list[Any]) -> float:
    return statistics.mean(float(record["run"]["ms"]) for record in records)


def main() -> None:
    python = subprocess.check_output([ROOT / "examples/common/python-env", "pytorch"], text=True)
    os.environ["PATH"] = f"{python.strip()}:{os.environ['PATH']}"
    programs = correct_programs()

    for name, record in zip(PLANTS, run(planted_programs())[0], strict=True):
        print(f"planted in {name}: {record['verdict']}: {record['run'].get('signature')}")

    ratios = []
    for trial in range(TRIALS):
        warm, wall = run(programs)
        sample = programs[trial :: len(programs) // COLD_PROGRAMS]
        cold = run(sample, "--no-fork-server")[0]
        verdicts = [record["verdict"] for record in warm]
        compared = sum("numerical" in record["run"]["stdout"] for record in warm)
        ratios.append(mean_ms(cold) / mean_ms(warm))
        print(
            f"{len(warm)} correct programs: {verdicts.count('ok')} ok, {compared} with gradients "
            f"compared; warm {mean_ms(warm):.1f} ms each ({wall:.1f} s in all, with the start), "
            f"cold {mean_ms(cold):.0f} ms: {ratios[-1]:.0f} times"
        )
    print(f"warm is {statistics.median(ratios):.0f} times faster (median; the target is 100)")


if __name__ == "__main__":
    main()
