"""Linear regression by gradient descent on J = mean((w x + b - y)²) / 2 from w = b = 0, and by least squares."""

from dataclasses import dataclass

import numpy as np

from cemcore.domain.arrays import Floats
from cemcore.domain.errors import InputError

MOST_STEPS = 100_000
_FIRST_STEPS, _LATER_STEPS = 10, 60  # kept to show
_AGREES = 1e-3  # of the target's standard deviation


@dataclass(frozen=True)
class Line:
    weights: list[float]
    intercept: float

    def __call__(self, inputs: Floats) -> Floats:
        return inputs @ np.array(self.weights) + self.intercept


@dataclass(frozen=True)
class Step:
    """The line after so many steps, in the curves' own units, and its cost."""

    number: int
    cost: float
    line: Line


@dataclass(frozen=True)
class Descent:
    """The first steps, and then ever fewer up to the last. It `agrees` if it has reached the least-squares line."""

    rate: float
    standardised: bool
    steps: list[Step]
    least_cost: float
    agrees: bool

    @property
    def sentence(self) -> str:
        last = self.steps[-1]
        done = f"After {last.number:,} steps at a rate of {self.rate:.3g}, gradient descent"
        if self.agrees:
            return f"{done} agrees with least squares."
        return f"{done} has not yet reached least squares: its cost is {last.cost:.4g}, against {self.least_cost:.4g}."


def least_squares(inputs: Floats, target: Floats) -> Line:
    centre, spread = _standard(inputs)
    weights = np.linalg.lstsq((inputs - centre) / spread, target - target.mean())[0] / spread
    return Line(weights.tolist(), float(target.mean() - weights @ centre))


def descend(inputs: Floats, target: Floats, rate: float | None, steps: int) -> Descent:
    """Fit a line by gradient descent.

    With a `rate`, it works on the inputs as they are. With none, it standardises them, takes a safe rate, and stops
    once it has settled.
    """
    centre, spread = _standard(inputs) if rate is None else (np.zeros(inputs.shape[1]), np.ones(inputs.shape[1]))
    design = np.column_stack([(inputs - centre) / spread, np.ones(len(inputs))])
    # The gradient needs only these sums, so a step costs the same however many rows there are.
    curvature, pull = design.T @ design / len(design), design.T @ target / len(design)
    highest_rate = 2 / np.linalg.eigvalsh(curvature)[-1]
    if rate is not None and rate >= highest_rate:
        raise InputError(
            f"Gradient descent diverges at a learning rate of {rate:g}: each step overshoots, and the cost grows "
            f"without end. On these curves the rate must be under {highest_rate:.3g}. Lower it, or leave it out."
        )

    def step(number: int, parameters: Floats) -> Step:
        weights = parameters[:-1] / spread
        line = Line(weights.tolist(), float(parameters[-1] - weights @ centre))
        return Step(number, _cost(line, inputs, target), line)

    used_rate, parameters = rate or float(highest_rate / 4), np.zeros(len(pull))
    shown, path = {*range(_FIRST_STEPS), *np.geomspace(1, MOST_STEPS, _LATER_STEPS).astype(int).tolist()}, []
    for number in range(steps + 1):
        gradient = curvature @ parameters - pull
        last = number == steps or (rate is None and gradient @ gradient <= 1e-20 * (pull @ pull))
        if last or number in shown:
            path.append(step(number, parameters))
        if last:
            break
        parameters = parameters - used_rate * gradient
    best = least_squares(inputs, target)
    agrees = np.sqrt(np.mean((path[-1].line(inputs) - best(inputs)) ** 2)) <= _AGREES * target.std()
    return Descent(used_rate, rate is None, path, _cost(best, inputs, target), bool(agrees))


def _cost(line: Line, inputs: Floats, target: Floats) -> float:
    return float(np.mean((line(inputs) - target) ** 2) / 2)


def _standard(inputs: Floats) -> tuple[Floats, Floats]:
    spread = inputs.std(axis=0)
    return inputs.mean(axis=0), np.where(spread > 0, spread, 1)
