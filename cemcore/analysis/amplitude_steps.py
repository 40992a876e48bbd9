"""Sudden steps in the amplitude, as a change of gain or a splice of two runs leaves."""

import numpy as np
import polars as pl

from cemcore.analysis.checks import Check
from cemcore.analysis.curves import marked_spans
from cemcore.domain.cases import Case
from cemcore.domain.units import format_length
from cemcore.readers.names import listing
from cemcore.signals.amplitude import bond_curve
from cemcore.signals.depth import rows_in, running_median, step_m

_LEAST_STEP = 2.5  # times. Noise takes a little off a threefold step
_SUDDEN_M = 0.35  # the tool spans 3 ft, so it spreads a change in the cement over about three times this
_HELD_M = 10.0  # on either side, which is longer than a collar or a thin bed


def check_steps(name: str, case: Case, sonic: pl.DataFrame) -> Check:
    """Look for an amplitude that changes faster than cement can make it, and then keeps its new level."""
    if (curve := bond_curve(case)) is None:
        return Check(name, "not_made", "no amplitude curve", "The case has no amplitude curve.")
    depth_m = curve.depth_m
    is_valid = np.isin(np.floor(depth_m), sonic.filter(pl.col("reason").is_null())["top_m"].to_numpy())
    level = np.log(np.where(curve.amplitude > 0, curve.amplitude, np.nan))
    window, apart = rows_in(depth_m, _HELD_M), max(1, round(_SUDDEN_M / step_m(depth_m)))
    held, reach = running_median(np.where(is_valid, level, np.nan), window), window // 2 + apart
    rows = np.arange(reach, len(level) - reach)
    if not np.isfinite(lasting := held[rows + reach] - held[rows - reach]).any():
        return Check(name, "not_made", "too few readings", "The log has too few valid readings to show a step.")
    sudden = (level[rows + apart] - level[rows]) * np.sign(lasting)
    places = marked_spans(depth_m[rows], np.minimum(sudden, np.abs(lasting)) > np.log(_LEAST_STEP))
    if not places:
        return Check(name, "passed", "", "The amplitude has no sudden, lasting step.")
    depths = listing(list(dict.fromkeys(format_length(each.bottom_m, case.depth_unit) for each in places)), 3)
    finding = (
        f"The amplitude steps by {_LEAST_STEP:g} times or more at {depths}, and stays there. "
        "That is sharper than cement usually reads, and may be a change of gain or a splice."
    )
    return Check(name, "doubtful", f"at {depths}", finding, tuple(places))
