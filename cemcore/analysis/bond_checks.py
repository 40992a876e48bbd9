"""The checks that an interpreter makes on a bond log before reading it. They change nothing."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from cemcore.analysis.amplitude_steps import check_steps
from cemcore.analysis.checks import Check, Outcome
from cemcore.analysis.file_bond_index import compare_with_file
from cemcore.domain import units
from cemcore.domain.cases import Case, CaseSummary, Source
from cemcore.domain.intervals import Interval
from cemcore.domain.settings import Reference
from cemcore.domain.units import format_length, format_range
from cemcore.signals import faults
from cemcore.signals.amplitude import bond_curve
from cemcore.signals.calibration import HEADER_SPREAD
from cemcore.signals.casing import (
    CHART_SPREAD,
    FREE_DB_FT,
    FREE_PIPE_MV_BY_OD_IN,
    od_from_time_in,
    usual_free_pipe_mv,
    usual_time_us,
)
from cemcore.signals.sections import stated

BOND_CHECKS = FREE_PIPE, TRANSIT_TIME, VALID_READINGS, FILE_INDEX, STEPS = (
    "Free pipe",
    "Transit time",
    "First and last reading",
    "File's bond index",
    "Amplitude steps",
)
ON_THE_SCALE = (FREE_PIPE, TRANSIT_TIME)
"""The checks whose failure puts the references, and so every grade, in doubt."""
NO_SIZE = "no casing size"

# Rules of thumb. A wide tool shortens the path through the fluid. Slow mud and a pick at the peak each add about 15 µs.
_MOST_EARLY_US, _MOST_LATE_US = 20.0, 30.0
_RINGING_SHARE = 0.5  # of free pipe. A tool that is out of the fluid reads next to nothing
_UNREFERENCED = [faults.UNCALIBRATED, faults.MISFIT]


@dataclass(frozen=True, eq=False)
class BondLog:
    """A case with its curves and settings, and what the physics found on it. Its arrays are not needed."""

    case: Case
    summary: CaseSummary
    features: Mapping[Source, pl.DataFrame]
    references: Sequence[Reference]

    def sections(self, *keys: str) -> Iterator[tuple[Reference, Interval]]:
        """Yield the references of these keys, each with the logged depths of its casing section."""
        tops_m = self.features["sonic"]["top_m"]
        for each in self.references:
            if each.key in keys:
                yield each, Interval(max(each.top_m, tops_m[0]), min(each.bottom_m, tops_m[-1] + 1))


def check_bond_log(log: BondLog) -> list[Check]:
    """Make each of `BOND_CHECKS`, or say why it cannot be made."""
    ends = _joined(VALID_READINGS, (_valid_ends(log, each) for each in log.features), "no cement log")
    if "sonic" not in log.features:
        unmade = {name: _lacking(name, "no sonic log") for name in BOND_CHECKS}
        return list((unmade | {VALID_READINGS: ends}).values())
    levels = (_free_pipe(log.case, *each) for each in log.sections("free_pipe_mv", "free_pipe_db_ft"))
    times = (_transit_time(log.case, *each) for each in log.sections("casing_time"))
    return [
        _joined(FREE_PIPE, levels, "no free pipe"),
        _joined(TRANSIT_TIME, times, "no transit time"),
        ends,
        compare_with_file(FILE_INDEX, log.case, log.features["sonic"]),
        check_steps(STEPS, log.case, log.features["sonic"]),
    ]


def _lacking(name: str, lack: str) -> Check:
    return Check(name, "not_made", lack, f"There is {lack}.")


def _joined(name: str, parts: Iterable[Check], otherwise: str) -> Check:
    """Make one check of those of several sections or sources. It passes only if they all do."""
    checks = list(parts)
    if not checks:
        return _lacking(name, otherwise)
    worst = min(checks, key=lambda each: each.rank)
    finding = " ".join(each.finding for each in checks)
    return Check(name, worst.outcome, worst.brief, finding, tuple(place for each in checks for place in each.places))


def _of_section(name: str, outcome: Outcome, brief: str, finding: str, where: Interval) -> Check:
    return Check(name, outcome, brief, finding, (where,) if outcome == "failed" else ())


def _stated_at(case: Case, key: str, where: Interval) -> float:
    """The value of a setting in the middle of a section, or NaN."""
    return float(case.setting_at(key, np.array([(where.top_m + where.bottom_m) / 2]))[0])


def _place(case: Case, reference: Reference, where: Interval) -> str:
    whole = np.isinf([reference.top_m, reference.bottom_m]).all()
    return "" if whole else f"{format_range(where.top_m, where.bottom_m, case.depth_unit)}: "


def _usual_free_pipe(case: Case, free: Reference, where: Interval) -> tuple[float, float, str] | None:
    """The lowest and the highest usual reading of free pipe, and their origin. It is None if nothing gives them."""
    if free.key == "free_pipe_db_ft":
        return min(FREE_DB_FT), max(FREE_DB_FT), "an attenuation tool"
    if free.unit == "%":
        return 100 / HEADER_SPREAD, 100 * HEADER_SPREAD, "a log in per cent of free pipe"
    if np.isfinite(size_in := _stated_at(case, "casing_od_in", where)):
        usual = usual_free_pipe_mv(size_in)
        return usual / CHART_SPREAD, usual * CHART_SPREAD, f"{size_in:g} in casing ({usual:.0f} mV)"
    if np.isfinite(header := _stated_at(stated(case, "free_pipe_mv", "header"), "free_pipe_mv", where)):
        return header / CHART_SPREAD, header * CHART_SPREAD, f"the file's own {header:g} mV"
    return None


def _free_pipe(case: Case, free: Reference, where: Interval) -> Check:
    def check(outcome: Outcome, brief: str, finding: str) -> Check:
        return _of_section(FREE_PIPE, outcome, brief, _place(case, free, where) + finding, where)

    curve, unit = bond_curve(case), free.unit if units.is_stated(free.unit) else "mV"
    value, kind = f"{free.value:.3g} {unit}", curve.gauge.kind if curve else "waveform"
    # Beside a curve that says it is in mV, a gain of its own is the very fault that is looked for.
    if free.key == "free_pipe_mv" and (kind == "waveform" or (kind == "unknown" and free.unit != "mV")):
        return check("not_made", "not in mV", "The log has a gain of its own, so no value is usual for its free pipe.")
    usual, sizes = _usual_free_pipe(case, free, where), FREE_PIPE_MV_BY_OD_IN.values()
    low, high, basis = usual or (min(sizes) / CHART_SPREAD, max(sizes) * CHART_SPREAD, "casing of any size")
    against = f"{low:.3g}–{high:.3g} {unit} is usual for {basis}"
    doubt = "The tool's calibration or the casing size may be wrong."
    if free.origin != "measured":
        # The assumed level is raised to what the casing sustains, and no cement makes a casing ring louder.
        if free.key == "free_pipe_mv" and free.value > high:
            return check("failed", f"{value} or more", f"The casing sustains {value} or more, and {against}. {doubt}")
        return check("not_made", "no free pipe", "The log shows no free pipe.")
    if not low <= free.value <= high:
        return check("failed", f"{value}, not {low:.3g}–{high:.3g}", f"Free pipe reads {value}, and {against}. {doubt}")
    if usual is None:
        finding = f"Free pipe reads {value}, but the casing size is not stated."
        return check("not_made", NO_SIZE, finding)
    return check("passed", value, f"Free pipe reads {value}, and {against}.")


def _transit_time(case: Case, time: Reference, where: Interval) -> Check:
    reads = f"{_place(case, time, where)}The casing arrives at {time.value:.0f} µs"
    suggests = f"casing of about {od_from_time_in(time.value):.1f} in"
    if np.isnan(size_in := _stated_at(case, "casing_od_in", where)):
        finding = f"{reads}, as in {suggests}, but the size is not stated."
        return Check(TRANSIT_TIME, "not_made", NO_SIZE, finding)
    usual = usual_time_us(size_in)
    late_us, finding = time.value - usual, f"{reads}, and {usual:.0f} µs is usual for {size_in:g} in casing in water."
    if -_MOST_EARLY_US <= late_us <= _MOST_LATE_US:
        return Check(TRANSIT_TIME, "passed", f"{time.value:.0f} µs", finding)
    way, other = ("late", "a slow fluid or a later peak") if late_us > 0 else ("early", "a tool far off centre")
    finding += f" That means {suggests}, or {other}."
    return _of_section(TRANSIT_TIME, "failed", f"{abs(late_us):.0f} µs {way}", finding, where)


def _valid_ends(log: BondLog, source: Source) -> Check:
    """Check that a log has no invalid readings above or below its valid ones, as those can look like good cement."""
    unit, logged = log.case.depth_unit, log.features[source].filter(pl.col("reason").ne_missing(faults.NO_DATA))
    valid, title = logged.filter(pl.col("reason").is_null()), source.capitalize()
    if valid.is_empty():
        reasons = logged["reason"].unique(maintain_order=True)
        finding = f"{title}: no metre can be graded ({'; '.join(reasons) or faults.NO_DATA})."
        if reasons.is_in(_UNREFERENCED).any():
            return Check(VALID_READINGS, "not_made", "no references", finding)
        return Check(VALID_READINGS, "failed", "none is valid", finding)

    first_m, last_m = max(valid["top_m"][0], log.summary.top_m), min(valid["top_m"][-1] + 1, log.summary.bottom_m)
    finding = f"{title} readings are valid from {format_length(first_m, unit)} to {format_length(last_m, unit)}."
    places = []
    for side, beyond in (
        ("above", pl.col("top_m") < valid["top_m"][0]),
        ("below", pl.col("top_m") > valid["top_m"][-1]),
    ):
        if not (rows := logged.filter(beyond)).is_empty():
            places.append(Interval(float(rows["top_m"][0]), float(rows["top_m"][-1] + 1)))
            reasons = rows["reason"].unique(maintain_order=True)
            finding += f" The {format_length(rows.height, unit)} {side} cannot be used ({'; '.join(reasons)})."
    if places:
        brief = f"{format_length(sum(each.length_m for each in places), unit)} invalid"
        return Check(VALID_READINGS, "doubtful", brief, finding, tuple(places))  # they are never graded
    has_waveform = any(each.role == "waveform" for each in log.summary.channels)
    is_timed = has_waveform or any(each.key == "casing_time" for each in log.references)
    if source == "sonic" and not is_timed and not valid["free_pipe_share"][0] > _RINGING_SHARE:
        finding = "The log starts quiet, and with no transit time or waveform nothing shows that the tool was in fluid."
        return Check(VALID_READINGS, "not_made", "no transit time", finding)
    return Check(VALID_READINGS, "passed", format_range(first_m, last_m, unit), finding)
