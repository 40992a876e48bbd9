"""Setting the free-pipe and full-bond references by eye: the readings, and the sections that have their own."""

import math
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

from cemcore import store
from cemcore.diagnosis.diagnosis import Diagnosis
from cemcore.domain.cases import CaseSummary
from cemcore.domain.intervals import Interval
from cemcore.domain.strings import is_for_logged
from cemcore.figures.histogram import Readings
from cemcore.signals.amplitude import bond_curve
from cemcore.signals.sections import casing_sections
from cemcore.signals.sonic import read_sonic
from cemcore.workspace.cache import cached
from cemcore.workspace.calibrating import BOND_REFERENCES

if TYPE_CHECKING:
    from cemcore.workspace import Workspace


@cached(most=4)
def bond_readings(self: "Workspace", summary: CaseSummary) -> Readings:
    """Return the amplitudes of a case that has a sonic log: those of its curve, or else those read on its waveform.

    Args:
        summary: The case, as `summary` returns it.
    """
    case, channels = summary.name, summary.channels
    with self._lease.snapshot() as db:
        arrays = [each.name for each in channels if each.width > 1 and each.role != "attenuation_sectors"]
        curve = bond_curve(store.cases.read_case(db, case, without=arrays))
        if curve and np.isfinite(curve.amplitude).any():
            gauge, depth_m, amplitude = curve.gauge, curve.depth_m, curve.amplitude
        else:
            stored = store.cases.read_case(
                db, case, [each.name for each in channels if each.role not in (None, "impedance")]
            )
            logs = [read_sonic(each) for each in casing_sections(stored) if "sonic" in each.sources]
            gauge, depth_m = logs[0].gauge, np.concatenate([log.depth_m for log in logs])
            amplitude = np.concatenate([log.amplitude for log in logs])
    return Readings(gauge, depth_m[amplitude > 0], amplitude[amplitude > 0])


def reference_sections(diagnosis: Diagnosis) -> list[Interval]:
    """Cut a log wherever its references or its slurries change, or a section is suggested."""
    own = (each for each in diagnosis.references if each.key in BOND_REFERENCES)
    edges = {edge for each in own for edge in (each.top_m, each.bottom_m)}
    edges |= {edge for each in diagnosis.sections for edge in (each.top_m, each.bottom_m)}
    slurries = [x for x in diagnosis.context.all("slurry") if is_for_logged(x, diagnosis.cased, diagnosis.case.extent)]
    edges |= {each.span.top_m for each in slurries[1:]}  # the first keeps the free pipe above it
    inner = sorted(edge for edge in edges if diagnosis.case.top_m + 1 < edge < diagnosis.case.bottom_m - 1)
    # An end is kept within the stored section there, since a longer section would not hold over it.
    top_m = max((edge for edge in edges if edge <= diagnosis.case.top_m + 1), default=-math.inf)
    bottom_m = min((edge for edge in edges if edge >= diagnosis.case.bottom_m - 1), default=math.inf)
    return [Interval(*pair) for pair in pairwise([top_m, *inner, bottom_m])]
