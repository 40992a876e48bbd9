"""Eccentering: off centre, the sonic arrival is early and weak, which imitates good bond."""

import numpy as np

from cemcore.diagnosis.early import EarlyStretch
from cemcore.diagnosis.fast_formation import is_fast
from cemcore.diagnosis.spans import detection
from cemcore.domain.arrays import Floats
from cemcore.domain.cases import Case
from cemcore.domain.causes import Detection
from cemcore.signals.depth import quantile, rows_in, running_median, stretches
from cemcore.signals.sonic import SonicLog

_TOLERATED_SHARE_OF_OD = 0.02


def detect_eccentering(log: SonicLog, early: list[EarlyStretch]) -> list[Detection]:
    """Every early stretch that fast formation does not explain."""
    return [
        detection(
            log.depth_m,
            each.rows,
            "eccentering",
            0.5 + min(each.lead_us / 40, 0.25) + 0.2 * (each.rise < -0.1),
            f"The casing arrival is {each.lead_us:.0f} µs early"
            + (f" and {1 - np.exp(each.rise):.0%} weaker than beside it." if each.rise < -0.1 else "."),
        )
        for each in early
        if not is_fast(log, each)
    ]


def detect_recorded_eccentering(case: Case, depth_m: Floats, eccentering_in: Floats) -> list[Detection]:
    """Where the tool's own eccentering curve is over the limit."""
    limit = (_TOLERATED_SHARE_OF_OD * case.setting_at("casing_od_in", depth_m, 9.0)).clip(0.12, 0.22)
    offset = running_median(eccentering_in, rows_in(depth_m, 1.5))
    return [
        detection(depth_m, rows, "eccentering", 0.9, f"The tool records {quantile(offset[rows]):.2f} in off centre.")
        for rows in stretches(depth_m, offset > limit, 2, gap_m=2)
    ]
