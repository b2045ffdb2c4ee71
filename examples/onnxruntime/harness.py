"""Run a model in ONNX Runtime with and without optimization. For fz-python --harness."""

import math
import re
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnx.parser
import onnxruntime as ort

VIOLATION = 3  # the exit status that target.json looks for
HEADER = '<ir_version: 10, opset_import: ["" : 21]>\n'  # for a program that has none
RTOL, ATOL = 1e-2, 1e-3
NUDGE = 16  # units in the last place
TRIALS = 3  # sets of inputs that must all show a difference
MOST_ELEMENTS = 1 << 16
RANDOM = re.compile(r"Random|Bernoulli|Multinomial")

# The passes that a finding can be blamed on. Those that prepare the way for others come last.
PASSES = """
    CastChainElimination CastElimination ConvActivationFusion ConvAddFusion ConvBNFusion
    ConvMulFusion DivMulFusion DoubleQDQPairsRemover EliminateDropout EliminateIdentity
    EliminateSlice ExpandElimination FuseReluClip GatherSliceToSplitFusion GatherToSliceFusion
    BiasGeluFusion GeluFusionL1 GeluFusionL2 GemmActivationFusion GemmSumFusion GemmTransposeFusion
    SkipLayerNormFusion LayerNormFusionL1 LayerNormFusionL2 SimplifiedLayerNormFusion
    MatMulAddFusion MatMulScaleFusion MatMul_BatchNormalizationFusion MatmulTransposeFusion
    NchwcTransformer NoopElimination NotWhereFusion Pad_Fusion QuickGeluFusion ClipQuantRewrite
    ReluQuantRewrite QDQPropagationTransformer QDQSelectorActionTransformer ReshapeFusion
    TransposeOptimizer UnsqueezeElimination CommonSubexpressionElimination ConstantFolding
    ConstantSharing
""".split()  # noqa: SIM905

Array = Any
Inputs = dict[str, Array]


def load(model: bytes, optimize: bool, without: Sequence[str] = ()) -> Any:
    options = ort.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 4
    if not optimize:
        options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_DISABLE_ALL
    return ort.InferenceSession(
        model, options, ["CPUExecutionProvider"], disabled_optimizers=without, enable_fallback=False
    )


def make_inputs(graph: Any, random: Any) -> Inputs:
    inputs = {}
    for value in graph.input:
        tensor = value.type.tensor_type
        shape = [dim.dim_value if dim.HasField("dim_value") else 2 for dim in tensor.shape.dim]
        if math.prod(shape) > MOST_ELEMENTS:
            raise ValueError(f"the input {value.name} is too large")
        dtype = onnx.helper.tensor_dtype_to_np_dtype(tensor.elem_type)
        if dtype.kind == "f":
            numbers = random.normal(0, 2, shape)
        else:  # no zeros to divide by
            numbers = random.integers(*((0, 2) if dtype.kind == "b" else (1, 8)), shape)
        inputs[value.name] = np.asarray(numbers).astype(dtype)
    return inputs


def nudged(array: Array, random: Any) -> Array:
    if array.dtype.kind != "f":
        return array
    noise = random.normal(0, NUDGE * np.finfo(array.dtype).eps, array.shape)
    return np.asarray(array * (1 + noise)).astype(array.dtype)


class Trial:
    """Inputs, and what the unoptimized model makes of them."""

    def __init__(self, graph: Any, plain: Any, seed: int) -> None:
        random = np.random.default_rng(seed)
        self.inputs = make_inputs(graph, random)
        self.expected = plain.run(None, self.inputs)
        self.nearby = [
            plain.run(None, {name: nudged(array, random) for name, array in self.inputs.items()})
            for _ in range(4)
        ]

    def difference(self, optimized: Any) -> tuple[str, str] | None:
        outputs = optimized.run(None, self.inputs)
        for i, (expected, actual) in enumerate(zip(self.expected, outputs, strict=True)):
            nearby = [outputs[i] for outputs in self.nearby]
            if not isinstance(expected, np.ndarray) or expected.dtype.kind not in "biuf":
                continue
            if any(other.shape != expected.shape for other in nearby):
                continue
            if (expected.shape, expected.dtype) != (actual.shape, actual.dtype):
                shapes = [f"{array.dtype}{list(array.shape)}" for array in (expected, actual)]
                return "wrong shape or type", "plain: {}\noptimized: {}".format(*shapes)
            # What a nudge of the inputs can change, a different order of rounding can change too.
            exact = expected.astype(float)
            spread = sum(abs(other - exact) for other in nearby)
            error = abs(actual - exact)
            wrong = np.isfinite(actual) & (error > ATOL + RTOL * abs(exact) + 4 * spread)
            if wrong.any():
                return "wrong values", f"plain: {expected[wrong]}\noptimized: {actual[wrong]}"
        return None


def fault(model: bytes, trials: list[Trial], without: Sequence[str] = ()) -> tuple[str, str] | None:
    """The kind of fault that optimization brings, and its details."""
    try:
        optimized = load(model, True, without)
        differences = [trial.difference(optimized) for trial in trials]
    except Exception as error:
        return "fails only when optimized", str(error)
    return differences[0] if all(differences) else None


def run(path: str) -> int:
    text = Path(path).read_text(encoding="utf-8-sig")
    if RANDOM.search(text):
        raise ValueError("random operators cannot be compared")
    parsed = onnx.parser.parse_model(text if "opset_import" in text else HEADER + text)
    onnx.checker.check_model(parsed, full_check=True)
    model = parsed.SerializeToString()
    plain = load(model, False)
    trials = [Trial(parsed.graph, plain, seed) for seed in range(TRIALS)]

    if not (found := fault(model, trials)):
        return 0
    kind, details = found
    culprit = next((name for name in PASSES if not fault(model, trials, [name])), "unknown pass")
    print(details)
    print(f"fz-signature: {culprit}: {kind}", file=sys.stderr)
    return VIOLATION


np.seterr(all="ignore")
