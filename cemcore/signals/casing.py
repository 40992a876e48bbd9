"""What the size and the wall of a casing say about its sonic log. All but the weight of steel are rules of thumb."""

from typing import TypeVar

import numpy as np

from cemcore.domain.arrays import Floats

_Size = TypeVar("_Size", float, Floats)

FREE_PIPE_MV_BY_OD_IN = {4.5: 81, 5.5: 72, 7: 62, 7.625: 59, 9.625: 51, 10.75: 48, 13.375: 42}
CHART_SPREAD = 1.2  # a calibrated tool reads free pipe within this factor of its usual level, drift and all
FREE_DB_FT = (1.0, 2.0, 0.3)  # the attenuation of free pipe: usual, most and least
COMMON_OD_IN = 9.625
US_PER_INCH = 16.7  # sound crosses the water to the wall and back, at 200 µs/ft
STEEL_US_FT = 57
USUAL_WALL_IN = 0.4
STEEL_LB_FT_PER_IN2 = 10.69  # a pipe weighs this times its wall times its mean diameter, both in inches


def usual_free_pipe_mv(od_in: float) -> float:
    return float(np.interp(od_in, list(FREE_PIPE_MV_BY_OD_IN), list(FREE_PIPE_MV_BY_OD_IN.values())))


def usual_time_us(od_in: _Size) -> _Size:
    """When the 3 ft arrival of this casing comes, in water."""
    return 3 * STEEL_US_FT + US_PER_INCH * (od_in - 2 * USUAL_WALL_IN)


def od_from_time_in(transit_us: float) -> float:
    """The outer diameter of the casing whose 3 ft arrival comes at this time, in water."""
    return (transit_us - 3 * STEEL_US_FT) / US_PER_INCH + 2 * USUAL_WALL_IN
