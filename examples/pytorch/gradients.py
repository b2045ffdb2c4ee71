"""Reverse against forward against numerical differentiation, for one call.

Each mode gives one number: the slope, along a random direction, of a random weighted sum of the
outputs. That takes a few evaluations, where the whole Jacobian would take two for each element.
"""

import math
import re

import torch
from calls import Call, is_double, is_inexact
from torch import Tensor
from torch.autograd import forward_ad

STEP = 1e-6
ROUNDS = 8  # directions that must all show the error
MARGIN = 100  # an error must be this many times the doubt about the numerical slope
RTOL, ATOL = 1e-4, 1e-6
SMALLEST, LARGEST = 1e-12, 1e4  # beside other numbers, a step is too coarse or is rounded away

# By design, the gradients of these are not the slopes of what they compute in every direction.
BY_CONVENTION = re.compile(
    r"embedding.*|fake_quantize.*|as_strided.*|cholesky_(solve|inverse)|gaussian_nll_loss"
)
# Given a cutoff after this many matrices, these have the gradients of a matrix that needs none.
TRUNCATING = {"pinv": 1, "pinverse": 1, "lstsq": 2}
# These read one triangle of a matrix, and have gradients for symmetric matrices only.
SYMMETRIC = re.compile(r"(linalg_)?(cholesky|cholesky_ex|eigh|eigvalsh|matrix_sqrth)")

Point = dict[int, Tensor]  # values for some of a call's leaves


def dot(these: list[Tensor], those: list[Tensor]) -> float:
    products = (torch.vdot(a.flatten(), b.flatten()) for a, b in zip(these, those, strict=True))
    return float(sum(product.item().real for product in products))


class Slopes:
    def __init__(self, call: Call, point: Point) -> None:
        self.call = call
        self.symmetric = SYMMETRIC.fullmatch(call.name) or call.kwargs.get("hermitian")
        self.point = self.in_domain(point)
        inputs = {i: value.detach().requires_grad_() for i, value in self.point.items()}
        outputs = call(inputs)
        self.kept = [i for i, out in enumerate(outputs) if out.requires_grad and is_double(out)]
        outputs = [outputs[i] for i in self.kept]
        self.weights = [torch.randn_like(output) for output in outputs]
        self.values = [output.detach() for output in outputs]
        if self.kept:
            self.gradients = torch.autograd.grad(
                outputs, list(inputs.values()), self.weights, materialize_grads=True
            )

    def in_domain(self, point: Point) -> Point:
        return {i: (x + x.mH) / 2 for i, x in point.items()} if self.symmetric else point

    def direction(self) -> Point:
        return self.in_domain({i: torch.randn_like(value) for i, value in self.point.items()})

    def reverse(self, along: Point) -> float:
        return dot([gradient.to_dense() for gradient in self.gradients], list(along.values()))

    def forward(self, along: Point) -> float:
        with forward_ad.dual_level():
            duals = {i: forward_ad.make_dual(self.point[i], v) for i, v in along.items()}
            try:
                outputs = self.call(duals)
            except NotImplementedError:
                return math.nan
            tangents = [forward_ad.unpack_dual(outputs[i]).tangent for i in self.kept]
        return math.nan if any(t is None for t in tangents) else dot(self.weights, tangents)

    def one_sided(self, along: Point, step: float) -> float:
        outputs = self.call({i: self.point[i].add(v, alpha=step) for i, v in along.items()})
        moves = [outputs[i] - value for i, value in zip(self.kept, self.values, strict=True)]
        return dot(self.weights, moves) / step

    def doubt(self, along: Point, slope: float) -> float:
        """How far the numerical slope may be off. At a kink or a jump, as far as it is large."""
        part = self.direction()
        rest = {i: along[i] - part[i] for i in along}
        estimates = [self.one_sided(along, step) for step in (-STEP, STEP / 10, STEP * 10)]
        # The median of equal numbers is smooth along each line, yet its slopes do not add up.
        estimates.append(self.one_sided(part, STEP) + self.one_sided(rest, STEP))
        rounding = math.sqrt(dot(self.values, self.values)) * math.ulp(1) / STEP
        return rounding + sum(abs(estimate - slope) for estimate in estimates)

    def wrong_modes(self) -> tuple[set[str], str]:
        along = self.direction()
        slope = self.one_sided(along, STEP)
        modes = {"reverse": self.reverse(along), "forward": self.forward(along)}
        # A gradient that is not finite says "undefined here", which no comparison can refute.
        errors = {mode: abs(value - slope) for mode, value in modes.items() if math.isfinite(value)}
        wrong = {mode for mode, error in errors.items() if error > ATOL + RTOL * abs(slope)}
        if wrong:
            limit = MARGIN * self.doubt(along, slope)
            wrong = {mode for mode in wrong if limit < min(errors[mode], abs(slope) + 1)}
        figures = {**modes, "numerical": slope}
        return wrong, ", ".join(f"{mode} {value:.9g}" for mode, value in figures.items())


def is_moderate(leaf: object) -> bool:
    if isinstance(leaf, Tensor):
        return not is_inexact(leaf) or bool(leaf.abs().le(LARGEST).all())
    if isinstance(leaf, (int, float)):
        return abs(leaf) in (0, math.inf) or SMALLEST <= abs(leaf) <= LARGEST
    return True


def check_gradients(call: Call) -> str | None:
    """Returns the fault, if any, and prints the slopes that it compared."""
    point = {i: leaf.clone() for i, leaf in enumerate(call.leaves) if is_inexact(leaf)}
    if not point or BY_CONVENTION.fullmatch(call.name) or not all(map(is_moderate, call.leaves)):
        return None
    if any(leaf is not None for leaf in call.leaves[TRUNCATING.get(call.name, len(call.leaves)) :]):
        return None
    try:
        slopes = Slopes(call, point)
    except RuntimeError:  # class weights and running means, for example, take no gradient
        slopes = Slopes(call, {min(point): point[min(point)]})
    if not slopes.kept:
        return None

    wrong, figures = slopes.wrong_modes()
    print(f"{call.name}: {figures}")
    for _ in range(ROUNDS - 1):
        wrong = wrong and wrong & slopes.wrong_modes()[0]
    return f"wrong {' and '.join(sorted(wrong, reverse=True))} gradient" if wrong else None
