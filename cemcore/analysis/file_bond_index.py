"""The bond index that the logging company put in the file, set against cemcore's."""

import re

import numpy as np
import polars as pl

from cemcore.analysis.checks import Check
from cemcore.domain.arrays import Floats, Ints, Mask
from cemcore.domain.cases import Case, Channel, ChannelSummary
from cemcore.domain.intervals import Interval, runs
from cemcore.domain.units import format_length
from cemcore.signals import faults
from cemcore.signals.depth import Metres, quantile, resample

_NAMES = re.compile(r"(bi|bidx|bndi|bndx|bond[ _-]?(i|ix|idx|index))(:\d+)?", re.IGNORECASE)
_PER_CENT_ABOVE = 2.0  # an index that is usually higher than this is in per cent
_DIFFERS, _MOST_DIFFERING = 0.1, 0.05  # half the width of a default class, on this share of the metres
_GOOD = 0.8  # the usual cut-off
_UNCLIPPED = (0.05, 0.85)  # the index of one field log is cut off at 0.9
_FEWEST_ROWS, _FITS_WITHIN = 20, 0.01


def is_bond_index(channel: Channel | ChannelSummary) -> bool:
    """Tell by its name whether a curve is a file's own bond index."""
    return channel.width == 1 and not channel.role and bool(_NAMES.fullmatch(channel.name))


def compare_with_file(name: str, case: Case, sonic: pl.DataFrame) -> Check:
    """Compare the two indices by the metre. It also marks where the file calls an invalid reading good."""
    if (channel := next(filter(is_bond_index, case.channels), None)) is None:
        return Check(name, "not_made", "none in the file", "The file has no bond index of its own.")
    in_per_cent = channel.unit.strip() == "%" or quantile(channel.values, 0.9) > _PER_CENT_ABOVE
    logged = channel.values.astype(float) / (100 if in_per_cent else 1)
    tops_m, unit = sonic["top_m"].to_numpy(), case.depth_unit
    theirs, ours = Metres(channel.depth_m, tops_m).mean_of_rows(logged.clip(0, 1)), sonic["bond_index"].to_numpy()
    shared = np.isfinite(theirs - ours)
    if not shared.any():
        return Check(name, "not_made", "no depth in common", f"{channel.name} has no value where the log is graded.")

    differs = np.abs(theirs - ours) > _DIFFERS
    share = differs.sum() / shared.sum()
    finding = f"{channel.name} differs from cemcore's bond index by over {_DIFFERS:g} on {share:.0%} of the log"
    places, brief = [], f"differs on {share:.0%}"
    if share > _MOST_DIFFERING:
        typical = quantile((theirs - ours)[differs])
        finding += f", where it is typically {abs(typical):.2f} {'higher' if typical > 0 else 'lower'}"
        places.append(_longest(tops_m, differs))
    finding += f". {_formula(case, channel.depth_m, logged)}"
    unmeasured = ~sonic["reason"].is_in([faults.NO_DATA, faults.UNCALIBRATED, faults.MISFIT]).fill_null(True).to_numpy()
    if (flattered := unmeasured & (theirs >= _GOOD)).any():
        length = format_length(int(flattered.sum()), unit)
        finding = f"{finding.strip()} It shows good bond over {length} that is no measurement."
        brief = brief if places else f"good on {length} invalid"
        places.append(_longest(tops_m, flattered))
    if places:
        return Check(name, "doubtful", brief, finding.strip(), tuple(places))
    return Check(name, "passed", f"agrees on {1 - share:.0%}", finding.strip())


def _longest(tops_m: Ints, metres: Mask) -> Interval:
    starts, stops = runs(metres)
    longest = (stops - starts).argmax()
    return Interval(float(tops_m[starts[longest]]), float(tops_m[stops[longest] - 1] + 1))


def _formula(case: Case, depth_m: Floats, index: Floats) -> str:
    """Say how the file's index follows from the amplitude, if one pair of references explains it."""
    if (channel := case.channel("amplitude")) is None or channel.width > 1:
        return ""
    amplitude = resample(channel.depth_m, channel.values, depth_m)
    rows = (amplitude > 0) & (index > _UNCLIPPED[0]) & (index < _UNCLIPPED[1])
    if rows.sum() < _FEWEST_ROWS or np.ptp(index[rows]) < _DIFFERS:
        return ""
    for form, logarithmic in (("logarithmic", True), ("linear, which overstates the bond,", False)):
        level = np.log(amplitude[rows]) if logarithmic else amplitude[rows]
        slope, at_zero = np.polyfit(index[rows], level, 1)
        if quantile(np.abs(level - at_zero - slope * index[rows]), 0.9) < -slope * _FITS_WITHIN:
            ends = np.array([at_zero, at_zero + slope])
            free, full = np.exp(ends) if logarithmic else ends.round(1) + 0
            references = f"a free pipe of {free:.4g} and a full bond of {full:.3g} {channel.unit}".strip()
            return f"It is {form} between {references}."
    return ""
