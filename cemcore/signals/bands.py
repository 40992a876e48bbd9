"""What an interpreter sees on a VDL, at any gain: whether its bands wander, and whether the casing's are faint."""

import numpy as np

from cemcore.domain.arrays import Floats
from cemcore.signals.depth import LONGEST_JOINT_M, SHORTEST_JOINT_M, nearest, resample, rows_in, running_median
from cemcore.signals.gate import Gate, filled

# Set on the two field waveforms and the three prints.
ROCK_WANDER = 0.15  # their bands wander by 0.2 to 1 where they show the rock, and mostly by 0.05 to 0.15 elsewhere
FAINT_CASING = 0.55  # their openings have over 0.6 of a trace's strength in free pipe, and under 0.5 in the best bond
_APART_M = 5.0  # formation bands have moved over this length, and those of the casing and the fluid have not


def read_bands(depth_m: Floats, traces: Floats, gate: Gate, to_m: Floats) -> tuple[Floats, Floats]:
    """Give how far the bands wander, and the strength of the opening over that of the whole trace, at `to_m`.

    The wander is the likeness that a trace has with the next and lacks with one further down, so noise adds nothing.
    """
    metres = np.arange(depth_m[0], depth_m[-1] + 1)
    rows = nearest(depth_m, metres)

    def upright(lag: int) -> Floats:
        beside = np.where(rows + lag < len(depth_m), rows + lag, rows - lag).clip(0)
        picked = filled(traces[beside, gate.opening.start :])
        picked -= picked.mean(axis=1, keepdims=True)
        norms = np.linalg.norm(picked, axis=1, keepdims=True)
        return picked / np.where(norms > 0, norms, np.nan)

    own, apart = upright(0), rows_in(depth_m, _APART_M)
    near, far = (np.einsum("ij,ij->i", own, upright(lag)) for lag in (max(1, apart // 25), apart))
    opening = np.sqrt((own[:, : gate.opening.stop - gate.opening.start] ** 2).mean(axis=1) * own.shape[1])
    wander = running_median(near - far if apart > _APART_M + 2 else near * np.nan, rows_in(metres, LONGEST_JOINT_M))
    opening = running_median(opening, rows_in(metres, SHORTEST_JOINT_M))
    return resample(metres, wander, to_m), resample(metres, opening, to_m)
