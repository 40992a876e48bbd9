"""Whether the overlap of two runs ties the gain of one to that of the other."""

import math

import numpy as np

from cemcore.domain.cases import Case, Channel, Finding
from cemcore.domain.intervals import runs
from cemcore.domain.settings import Setting
from cemcore.signals.calibration import HEADER_SPREAD
from cemcore.signals.depth import SHORTEST_JOINT_M, quantile, resample, step_m


def own_run(case: Case, old: Channel, new: Channel) -> tuple[list[Setting], list[Finding]]:
    """Number the depths that a new amplitude adds as a run of their own, unless it reads as the old one where both do.

    Each run is calibrated alone, so one at a lower gain cannot borrow the other's free pipe.
    """
    before = resample(old.depth_m, old.values.ravel(), new.depth_m)
    values = new.values.ravel()
    shared = (before > 0) & (values > 0)
    factor = quantile(before[shared]) / quantile(values[shared])
    factor = max(factor, 1 / factor)
    overlaps = shared.sum() * step_m(new.depth_m) >= SHORTEST_JOINT_M / 2
    if (shared.any() and np.allclose(before[shared], values[shared])) or (overlaps and factor <= HEADER_SPREAD):
        return [], []

    number = 1 + max((each.value for each in case.settings if each.key == "run_number"), default=1)
    edges_m = np.r_[-math.inf, (new.depth_m[1:] + new.depth_m[:-1]) / 2, math.inf]
    if old.depth_m[0] < new.depth_m[0]:
        edges_m[0] = new.depth_m[0]
    if old.depth_m[-1] > new.depth_m[-1]:
        edges_m[-1] = new.depth_m[-1]
    settings = [
        Setting("run_number", number, "header", float(edges_m[start]), float(edges_m[stop]))
        for start, stop in zip(*runs(np.isnan(before)), strict=True)
        if np.isfinite(values[start:stop]).sum() * step_m(new.depth_m) >= SHORTEST_JOINT_M / 2
    ]
    what = f"The runs differ {factor:.1f}-fold where they overlap" if overlaps else "No overlap ties the runs' gains"
    return settings, [Finding(new.name, what, "Each run is calibrated on its own")] if settings else []
