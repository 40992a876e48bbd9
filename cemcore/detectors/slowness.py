"""Checks detections of fast formation against a formation slowness curve.

Slow rock lowers the confidence of a detection or removes it. Fast rock never adds a detection.
"""

from dataclasses import replace

import numpy as np

from cemcore.domain.cases import SYNTHESISED, Case, Channel
from cemcore.domain.causes import Detection
from cemcore.domain.kinds import KINDS, factor, of_kind
from cemcore.signals.casing import STEEL_US_FT
from cemcore.signals.depth import BED_M, SPAN_M, quantile, resample, step_m

_NEAR_CASING_US_FT = 62  # a slowness log averages over about a metre, and so reads a thin fast bed too slow
_SURELY_SLOW_US_FT = 70
# Our own choices.
_LEAST_LOGGED = 0.8  # the curve must cover this share of a detection
_FASTEST = 0.1  # the quantile that stands for a bed's fastest rock
_WEIGHT = 0.5  # how far a measured curve moves a confidence towards its own verdict, and twice a synthesised one


def formation_slowness(case: Case) -> Channel | None:
    """Find the formation's slowness in µs/ft, taking a measured curve before a synthesised one.

    A curve with the right name is passed over if no rock has its values.
    """
    low, high = KINDS["slowness"].limits
    curves = (
        replace(each, unit="µs/ft", values=each.values * scale)
        for each in of_kind(case.channels, "slowness")
        if (scale := factor("slowness", each.unit))
    )
    return next((each for each in curves if low <= quantile(each.values) <= high), None)


def check_against_slowness(detections: list[Detection], slowness: Channel | None) -> list[Detection]:
    """Fast rock raises the confidence and slow rock lowers it. Only a measured curve can rule a detection out."""
    if slowness is None:
        return detections
    return [kept for each in detections if (kept := _checked(each, slowness))]


def _checked(detection: Detection, slowness: Channel) -> Detection | None:
    # The depths of an open-hole and a cased-hole log may differ by a bed.
    depth_m = np.arange(detection.top_m - BED_M, detection.bottom_m + BED_M, min(SPAN_M, step_m(slowness.depth_m)))
    values = resample(slowness.depth_m, slowness.values, depth_m)
    if np.isfinite(values).mean() < _LEAST_LOGGED:
        return detection
    fastest, measured = quantile(values, _FASTEST), not slowness.name.endswith(SYNTHESISED)
    if measured and fastest > _SURELY_SLOW_US_FT:
        return None
    agrees, weight = fastest <= _NEAR_CASING_US_FT, _WEIGHT if measured else _WEIGHT / 2
    return replace(
        detection,
        confidence=detection.confidence + weight * (agrees - detection.confidence),
        evidence=f"{detection.evidence} {slowness.name} {'agrees' if agrees else 'casts doubt on that'}: "
        f"it reads {fastest:.0f} µs/ft, and the casing {STEEL_US_FT}.",
    )
